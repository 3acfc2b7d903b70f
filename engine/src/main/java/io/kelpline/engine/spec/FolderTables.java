package io.kelpline.engine.spec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kelpline.core.UsageException;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Entry;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.StoredFile;
import io.kelpline.notifier.NotifierOptions;
import io.kelpline.notifier.PathFilter;
import io.kelpline.tables.TableOptions;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** The rules of {@code tablePerFolder}: which folders get a table, and the pipeline of each. */
public final class FolderTables {
  private static final Pattern NAME =
      Pattern.compile("[\\p{L}\\p{N}]([\\p{L}\\p{M}\\p{N}_. -]*[\\p{L}\\p{M}\\p{N}_-])?");
  private static final int MOST_NAME_BYTES = 128;

  /**
   * What is directly in SOURCE.
   *
   * @param folders those that are not left out, whether or not they can have a table
   * @param strayFiles a sentence on the files that are in no folder, if there are any
   */
  public record Listing(SortedSet<String> folders, Optional<String> strayFiles) {}

  private final PipelineSpec whole;
  private final PathFilter filter;

  public FolderTables(PipelineSpec whole) {
    this.whole = whole;
    this.filter = whole.filter();
  }

  /** Empty for the pipeline of one table. */
  public static Optional<FolderTables> of(PipelineSpec spec) {
    return spec.options().get(NotifierOptions.TABLE_PER_FOLDER)
        ? Optional.of(new FolderTables(spec))
        : Optional.empty();
  }

  /** Why a text cannot name a table or a pipeline, as the end of a sentence. */
  public static Optional<String> flawIn(String name) {
    if (name.getBytes(UTF_8).length > MOST_NAME_BYTES) {
      return Optional.of("a name has at most %d bytes".formatted(MOST_NAME_BYTES));
    }
    return NAME.matcher(name).matches()
        ? Optional.empty()
        : Optional.of(
            "a name starts with a letter or digit, and has only those, _, - and inner dots or spaces");
  }

  /** Whether a folder is passed over in silence: it is hidden, excluded or Kelpline's own. */
  public boolean leavesOut(String name) {
    return !filter.enters(whole.source().prefix() + name);
  }

  /** The folder directly below SOURCE that holds a path, unless that is left out. */
  public Optional<String> folderOf(String path) {
    if (!whole.source().contains(path)) {
      return Optional.empty();
    }
    String relative = whole.source().relative(path);
    int slash = relative.indexOf('/');
    return slash < 0
        ? Optional.empty()
        : Optional.of(relative.substring(0, slash)).filter(name -> !leavesOut(name));
  }

  /** Lists SOURCE itself, and nothing below it. */
  public Listing list(FileStore store) throws IOException {
    SortedSet<String> folders = new TreeSet<>();
    Optional<String> stray = Optional.empty();
    try (FileStore.Listing listing = store.list(whole.source().path())) {
      for (Entry entry = listing.next(); entry != null; entry = listing.next()) {
        if (entry instanceof StoredFile file) {
          stray = stray.isEmpty() && filter.accepts(file) ? Optional.of(file.path()) : stray;
        } else if (filter.enters(entry.path())) {
          folders.add(whole.source().relative(entry.path()));
        }
      }
    }
    return new Listing(folders, stray.map(FolderTables::aboutStrayFile));
  }

  public static String aboutStrayFile(String path) {
    return "Files directly in SOURCE, such as %s, belong to no table under tablePerFolder. Move them into a folder."
        .formatted(path);
  }

  /**
   * The pipeline from SOURCE/NAME to TABLE/NAME.
   *
   * @throws UsageException if the folder can have no table, with the reason and the way out
   */
  public PipelineSpec pipeline(String name) {
    Optional<String> flaw = flawIn(name);
    if (flaw.isPresent()) {
      throw refusal(
          name,
          name.indexOf('=') > 0
              ? "it is named like a partition. If SOURCE is one table's, start without tablePerFolder and with a new TABLE; if not, move it into its table's folder"
              : flaw.get() + ". Rename it, or leave it out with exclude");
    }
    if (whole.table().isInCatalog() && name.contains(".")) {
      throw refusal(
          name, "a table's name in a catalog has no dot. Rename it, or leave it out with exclude");
    }
    if (leavesOut(name)) {
      throw refusal(name, "it is hidden, matches exclude, or holds Kelpline's own files");
    }
    Location table = whole.table().child(name);
    Location checkpoint =
        whole.checkpoint().equals(PipelineSpec.defaultCheckpoint(whole.table()))
            ? PipelineSpec.defaultCheckpoint(table)
            : whole.checkpoint().child(name);
    if (name.equals("pipeline") && !checkpoint.equals(PipelineSpec.defaultCheckpoint(table))) {
      throw refusal(name, "the checkpoint has a folder of that name for itself. Rename it");
    }
    var spec =
        new PipelineSpec(whole.source().child(name), table, checkpoint, optionsOf(name))
            .archivingBelow(name);
    for (Location own : List.of(whole.table(), whole.checkpoint())) {
      if (own.possiblePathIn(spec.source()).filter(spec.filter()::enters).isPresent()) {
        throw refusal(
            name, "it holds %s, where the other tables are written. Move that".formatted(own));
      }
    }
    return spec;
  }

  private Options optionsOf(String name) {
    Options options =
        whole
            .options()
            .without(NotifierOptions.TABLE_PER_FOLDER)
            .with(TableOptions.IN_FOLDER_OF_TABLES.name(), "true");
    if (options.isSet(NotifierOptions.COMPLETION)) {
      String completion = options.get(NotifierOptions.COMPLETION).within(name).toString();
      options = options.with(NotifierOptions.COMPLETION.name(), completion);
    }

    return options;
  }

  private UsageException refusal(String name, String why) {
    return new UsageException(
        "The folder %s gets no table: %s.".formatted(whole.source().child(name), why));
  }
}
