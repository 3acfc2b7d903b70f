package io.kelpline.tables;

import io.kelpline.core.store.Location;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.Serializable;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;

/**
 * A Parquet file of the table, which readers see once a commit adds it.
 *
 * @param path as named: relative to the table, absolute in its store, or with a scheme
 * @param partition as {@link Partitions#spelled}
 * @param stats JSON with numRecords, minValues, maxValues and nullCount; empty if unknown
 */
public record DataFile(String path, Map<String, String> partition, long size, String stats)
    implements Serializable {
  /** Starts the name of every data file that Kelpline writes. Upkeep leaves all others alone. */
  public static final String OWN_PREFIX = "kelpline-";

  private static final Pattern WITH_SCHEME = Pattern.compile("[a-z][a-z0-9]*:/");

  public static boolean isOwn(String path) {
    return path.startsWith(OWN_PREFIX, path.lastIndexOf('/') + 1) && path.endsWith(".parquet");
  }

  public Path in(Location table) {
    if (WITH_SCHEME.matcher(path).lookingAt()) {
      return new Path(path);
    }
    return HadoopSettings.path(path.startsWith("/") ? table.withPath(path) : table.child(path));
  }
}
