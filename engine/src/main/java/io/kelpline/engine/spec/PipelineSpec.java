package io.kelpline.engine.spec;

import io.kelpline.core.UsageException;
import io.kelpline.core.local.LocalStore;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.engine.spec.IngestOptions.CleanSource;
import io.kelpline.engine.spec.IngestOptions.OnChange;
import io.kelpline.engine.spec.IngestOptions.OnDelete;
import io.kelpline.filer.FilerStore;
import io.kelpline.notifier.NotifierOptions;
import io.kelpline.notifier.PathFilter;
import io.kelpline.tables.TableOptions;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One pipeline as the user described it. Making one checks that its parts go together. */
public record PipelineSpec(Location source, Location table, Location checkpoint, Options options)
    implements Serializable {

  public PipelineSpec {

    if (table.isInCatalog()
        && table.names().size() < 2
        && !options.get(NotifierOptions.TABLE_PER_FOLDER)) {
      throw new UsageException(
          "%s names a namespace: write iceberg:NAMESPACE.NAME, or set tablePerFolder=true."
              .formatted(table));
    }
    String tablePrefix = table + "/";
    if ((checkpoint + "/").startsWith(tablePrefix)
        && !checkpoint.toString().startsWith(tablePrefix + "_")) {
      throw new UsageException(
          "A clean-up of the table would delete a checkpoint at %s: inside the table, its folder's name must start with _."
              .formatted(checkpoint));
    }
    for (Location own : List.of(table, checkpoint)) {
      if (own.possiblePathIn(source)
          .filter(path -> source.prefix().startsWith(path + "/"))
          .isPresent()) {
        throw new UsageException(
            "SOURCE %s is inside %s, where Kelpline writes: choose another folder for one of them."
                .formatted(source, own));
      }
    }
    ShapingOptions.checkKeys(options);
    CleanSource clean = options.get(IngestOptions.CLEAN_SOURCE);
    if (clean != CleanSource.OFF && options.get(IngestOptions.ON_DELETE) == OnDelete.REMOVE) {
      throw new UsageException(
          "cleanSource with onDelete=remove would take every loaded row out again: drop one of them. If onDelete is remembered, add --reset onDelete.");
    }
    if (clean == CleanSource.MOVE) {
      archive(source, options);
    }
  }

  public static Location defaultCheckpoint(Location table) {
    return table.child("_kelpline");
  }

  /** Where a user has named none. */
  public static Location requireDefaultCheckpoint(Location table) {
    if (table.isInCatalog()) {
      throw new UsageException(
          "%s is in a catalog, which has no room for its checkpoint. Name a folder outside the table's bucket with --checkpoint, or as `checkpoint:` in the YAML file."
              .formatted(table));
    }
    return defaultCheckpoint(table);
  }

  /** Holds held files and deleted keys. A catalog's table has no room for files of other kinds. */
  public Location besideTable() {
    return table.isInCatalog() ? checkpoint : table;
  }

  /** The same pipeline with other options. */
  public PipelineSpec with(Options others) {
    return new PipelineSpec(source, table, checkpoint, others);
  }

  public boolean cleansSource() {
    return options.get(IngestOptions.CLEAN_SOURCE) != CleanSource.OFF;
  }

  public boolean archives() {
    return options.get(IngestOptions.CLEAN_SOURCE) == CleanSource.MOVE;
  }

  /**
   * The same with a folder of its own within the archive, where no other table's file can have the
   * name of one of its own.
   */
  public PipelineSpec archivingBelow(String name) {
    return archives()
        ? with(
            options.with(
                IngestOptions.ARCHIVE_DIR.name(), source.withPath(archive()).child(name).path()))
        : this;
  }

  /** For {@code cleanSource=move}: the archive's path in the source's store. */
  public String archive() {
    return archive(source, options);
  }

  private static String archive(Location source, Options options) {
    String text =
        options
            .find(IngestOptions.ARCHIVE_DIR)
            .orElseThrow(
                () -> new UsageException("cleanSource=move needs -o archiveDir=FOLDER as well."));
    String address =
        !source.isLocal() && text.startsWith("/")
            ? Location.of(source.addresses().subList(0, 1), text).toString()
            : text;
    return Optional.of(Location.parse("archiveDir", address))
        .filter(source::sharesStoreWith)
        .map(Location::path)
        .filter(path -> !(path + "/").startsWith(source.prefix()))
        .orElseThrow(
            () ->
                new UsageException(
                    "archiveDir %s must be in the same store as SOURCE, and outside it. Give it as a path there, such as /archive%s."
                        .formatted(text, source.isLocal() ? "" : " or /buckets/archive")));
  }

  /** Which files are this pipeline's. Its own table and checkpoint never are. */
  public PathFilter filter() {
    List<String> own =
        Stream.of(table, checkpoint)
            .flatMap(folder -> folder.possiblePathIn(source).stream())
            .toList();
    Location globRoot = options.get(TableOptions.IN_FOLDER_OF_TABLES) ? source.parent() : source;
    return new PathFilter(source, globRoot, options, own);
  }

  public FileStore openStore() {
    return openStore(source, options);
  }

  public static FileStore openStore(Location source, Options options) {
    return source.isLocal() ? new LocalStore(source) : new FilerStore(source, options);
  }

  /** With keys, deliveries are not compared: each merges. */
  public OnChange onChange() {
    OnChange given = options.get(IngestOptions.ON_CHANGE);
    return given == OnChange.AUTO && ShapingOptions.keys(options).isPresent()
        ? OnChange.APPEND
        : given;
  }

  public boolean removesDeletedRows() {
    return options.get(IngestOptions.ON_DELETE) == OnDelete.REMOVE;
  }
}
