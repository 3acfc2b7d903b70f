package io.kelpline.tables.iceberg;

import org.apache.hadoop.fs.Path;

/** Paths as any engine may have written them into a table's metadata. */
final class RecordedPaths {
  private RecordedPaths() {}

  /** One without a scheme is local, whatever Hadoop's default file system is. */
  static String withScheme(String recorded) {
    return recorded.startsWith("/") ? "file://" + recorded : recorded;
  }

  /** As Kelpline spells that place, to compare it with a SOURCE or a TABLE. */
  static Path comparable(String recorded) {
    return new Path(withScheme(recorded).replaceFirst("^s3:", "s3a:"));
  }
}
