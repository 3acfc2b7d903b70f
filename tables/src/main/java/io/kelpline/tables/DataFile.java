package io.kelpline.tables;

import io.kelpline.core.store.Location;
import java.io.Serializable;
import java.util.Map;
import org.apache.hadoop.fs.Path;

/**
 * A Parquet file of the table, which readers see once a commit adds it.
 *
 * @param path relative to the table, as named; absolute only if another writer made it so
 * @param partition values by physical column name, with "" for null
 * @param stats in the JSON of Delta's log; empty if unknown
 */
public record DataFile(String path, Map<String, String> partition, long size, String stats)
    implements Serializable {
  /** Starts the name of every data file that Kelpline writes. Upkeep leaves all others alone. */
  static final String OWN_PREFIX = "kelpline-";

  static boolean isOwn(String path) {
    return path.startsWith(OWN_PREFIX, path.lastIndexOf('/') + 1) && path.endsWith(".parquet");
  }

  Path in(Location table) {
    return path.startsWith("/")
        ? new Location(table.scheme(), table.authority(), path).toHadoop()
        : table.child(path).toHadoop();
  }
}
