package io.kelpline.tables;

/** How the table's data files are compressed. */
public enum Compression {
  ZSTD,
  SNAPPY,
  GZIP,
  LZ4,
  NONE
}
