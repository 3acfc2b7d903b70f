package io.kelpline.tables;

import io.kelpline.core.store.Entry;
import io.kelpline.core.store.FileStore;
import io.kelpline.tables.TableOptions.TableFormat;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Tells from its files whether a folder holds a table, and of which format. */
public final class TableFolders {
  public static final String DELTA_LOG = "_delta_log";
  public static final String METADATA = "metadata";

  // A catalog's table has no hint, and a look at some of the names may find only manifests.
  private static final Predicate<String> IS_OF_ICEBERG =
      Pattern.compile(
              "version-hint\\.text|(v\\d+|.*[0-9a-f-]{36})(\\.gz)?\\.metadata\\.json(\\.gz)?"
                  + "|[0-9a-f-]{36}-m\\d+\\.avro|snap-\\d+-.*[0-9a-f-]{36}\\.avro")
          .asMatchPredicate();

  // A SOURCE may have a large folder of its own that is called metadata.
  private static final int MOST_NAMES = 1_000;

  private TableFolders() {}

  public static Optional<TableFormat> formatIn(Path folder, FileSystem files) throws IOException {
    if (files.exists(new Path(folder, DELTA_LOG))) {
      return Optional.of(TableFormat.DELTA);
    }
    var metadata = new Path(folder, METADATA);
    return files.exists(metadata)
            && files.listStatus(metadata, file -> IS_OF_ICEBERG.test(file.getName())).length > 0
        ? Optional.of(TableFormat.ICEBERG)
        : Optional.empty();
  }

  /** In a store's SOURCE. */
  public static Optional<TableFormat> formatIn(FileStore store) throws IOException {
    if (has(store, DELTA_LOG, any -> true)) {
      return Optional.of(TableFormat.DELTA);
    }
    return has(store, METADATA, IS_OF_ICEBERG)
        ? Optional.of(TableFormat.ICEBERG)
        : Optional.empty();
  }

  private static boolean has(FileStore store, String subfolder, Predicate<String> name)
      throws IOException {
    String folder = store.source().prefix() + subfolder;
    try (FileStore.Listing listing = store.list(folder)) {
      Entry entry = listing.next();
      for (int seen = 0; entry != null && seen < MOST_NAMES; seen++, entry = listing.next()) {
        if (name.test(entry.path().substring(folder.length() + 1))) {
          return true;
        }
      }
    } catch (IOException unlistable) {
      // Unless the whole store is down, a scan reports such a folder and loads the others.
      store.check();
    }
    return false;
  }
}
