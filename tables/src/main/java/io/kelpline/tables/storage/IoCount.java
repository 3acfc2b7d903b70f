package io.kelpline.tables.storage;

import java.io.Serializable;

/** Bytes moved, and the files or ranges that they were moved in. */
public record IoCount(long bytesRead, long reads, long bytesWritten, long writes)
    implements Serializable {
  public static final IoCount NONE = new IoCount(0, 0, 0, 0);

  public static IoCount read(long bytes) {
    return new IoCount(bytes, 1, 0, 0);
  }

  public static IoCount written(long bytes) {
    return new IoCount(0, 0, bytes, 1);
  }

  public IoCount plus(IoCount other) {
    return new IoCount(
        bytesRead + other.bytesRead,
        reads + other.reads,
        bytesWritten + other.bytesWritten,
        writes + other.writes);
  }
}
