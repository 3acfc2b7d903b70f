package io.kelpline.engine.read;

import io.kelpline.core.store.Location;
import io.kelpline.engine.identity.Load;

/** The work of reading a file, as the bytes that take as long to parse. */
public final class ReadCost {
  private static final long SMALL_BYTES = 4L << 20;
  private static final long LOCAL_OPEN = 4L << 10;
  private static final long REMOTE_OPEN = 16L << 10;

  private ReadCost() {}

  /** A small file is read in one piece, and may share a task and data files with others. */
  public static boolean isSmall(Load load) {
    return isSmall(load.newBytes());
  }

  public static boolean isSmall(long bytes) {
    return bytes <= SMALL_BYTES;
  }

  public static long of(Load load, Location source) {
    return load.newBytes() + (source.isLocal() ? LOCAL_OPEN : REMOTE_OPEN);
  }
}
