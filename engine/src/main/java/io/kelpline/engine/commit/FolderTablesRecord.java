package io.kelpline.engine.commit;

import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.engine.spec.FolderTables;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.engine.spec.ShapingOptions;
import io.kelpline.notifier.NotifierOptions;
import io.kelpline.tables.TableOptions;
import io.kelpline.tables.TableSink;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Marks a checkpoint as that of a folder of tables, and names their SOURCE. Beside it are only the
 * remembered options: each table has a checkpoint of its own.
 */
public final class FolderTablesRecord {
  private static final int FORMAT = 1;
  private static final String NAME = "pipeline/folders.json";

  /**
   * The record.
   *
   * @param existing the folders at the first start, if that had {@code includeExistingFiles=false}
   */
  record Json(
      int format, List<String> filers, String root, long firstStart, List<String> existing) {}

  private FolderTablesRecord() {}

  /** Empty unless a start with {@code tablePerFolder} has used this checkpoint. */
  public static Optional<Location> source(CheckpointStorage storage) throws IOException {
    return StoredJson.read(storage, NAME, FORMAT, Json.class)
        .map(json -> Location.of(json.filers(), json.root()));
  }

  /** Refuses a start with {@code tablePerFolder} on what is one table's, or another SOURCE's. */
  public static void check(PipelineSpec whole, TableSink sink, CheckpointStorage storage)
      throws IOException {
    if (sink.latest().isPresent() || CheckpointOwner.read(storage).isPresent()) {
      throw new UsageException(
          "%s or its checkpoint is one table's, and tablePerFolder needs a folder for many. Choose another, or drop tablePerFolder."
              .formatted(whole.table()));
    }
    Optional<Location> other =
        source(storage).filter(known -> !known.path().equals(whole.source().path()));
    if (other.isPresent()) {
      throw new UsageException(
          "The tables in %s are loaded from %s, not from %s. Give that SOURCE, or another TABLE. %s"
              .formatted(whole.table(), other.get(), whole.source(), howToStartOver(whole)));
    }
  }

  private static String howToStartOver(PipelineSpec spec) {
    return "If it has no table yet, you can delete %s and start over.".formatted(spec.checkpoint());
  }

  /** For a start that has passed {@link #check}. It stores the options too. */
  public static void write(PipelineSpec whole, CheckpointStorage storage, Instant startedAt)
      throws IOException {
    StoredOptions.replace(storage, whole.options());
    Optional<Json> known = StoredJson.read(storage, NAME, FORMAT, Json.class);
    StoredJson.write(
        storage,
        NAME,
        new Json(
            FORMAT,
            whole.source().addresses(),
            whole.source().path(),
            known.map(Json::firstStart).orElse(startedAt.toEpochMilli()),
            known.isPresent() ? known.get().existing() : foldersToLeaveOut(whole)));
  }

  private static List<String> foldersToLeaveOut(PipelineSpec whole) throws IOException {
    if (whole.options().get(IngestOptions.INCLUDE_EXISTING_FILES)) {
      return List.of();
    }
    try (FileStore store = whole.openStore()) {
      return List.copyOf(new FolderTables(whole).list(store).folders());
    }
  }

  /**
   * Until when a folder's files count as existing ones. In a folder that came after the first start
   * none does, though its table is younger than they are.
   */
  public static Instant existingBefore(String folder, CheckpointStorage storage)
      throws IOException {
    return StoredJson.read(storage, NAME, FORMAT, Json.class)
        .filter(json -> json.existing() != null && json.existing().contains(folder))
        .map(json -> Instant.ofEpochMilli(json.firstStart()))
        .orElse(Instant.EPOCH);
  }

  /**
   * A folder's pipeline gets the shared options in place of its own. It must not then load the
   * columns or the files that those kept out.
   */
  static void requireNothingLetIn(PipelineSpec spec, CheckpointStorage storage) throws IOException {
    if (!spec.options().get(TableOptions.IN_FOLDER_OF_TABLES)) {
      return;
    }
    Options last = Options.of(StoredOptions.readIfIntact(storage).orElse(Map.of()));
    String ownEntry = "To keep it, exclude this folder and give it an entry under pipelines:.";
    if (ShapingOptions.transform(last).isPresent()
        && !spec.options().isSet(ShapingOptions.TRANSFORM)) {
      throw new UsageException(
          "The table %s was last loaded with a transform, and this start has none. %s To load files as they are, set transform to nothing, as with -o transform=."
              .formatted(spec.table(), ownEntry));
    }
    for (Option<?> filter :
        List.of(
            NotifierOptions.PATH_GLOB_FILTER,
            NotifierOptions.EXCLUDE,
            NotifierOptions.MODIFIED_AFTER)) {
      if (last.isSet(filter)
          && !last.get(TableOptions.IN_FOLDER_OF_TABLES)
          && !spec.options().isSet(filter)) {
        throw new UsageException(
            "The table %s was last loaded by itself with %s, and this start has none. %s To drop it, run it by itself with --once --reset %2$s."
                .formatted(spec.table(), filter.name(), ownEntry));
      }
    }
  }

  /** A table made here would have the others inside it, where a VACUUM deletes their files. */
  static void refuseOneTable(PipelineSpec spec, CheckpointStorage storage) throws IOException {
    if (source(storage).isPresent()) {
      throw new UsageException(
          "%s is a folder of tables: keep tablePerFolder=true, or choose another TABLE. %s"
              .formatted(spec.table(), howToStartOver(spec)));
    }
  }
}
