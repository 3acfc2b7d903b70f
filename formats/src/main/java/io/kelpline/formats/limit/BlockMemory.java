package io.kelpline.formats.limit;

/**
 * Counts what a reader holds for all columns at once: pages, dictionaries and buffers. Each may be
 * within its own limit while together they would fill the heap.
 */
public final class BlockMemory {
  private final String what;
  private final long most;
  private long held;

  /**
   * @param what the thing being read, such as "a row group"
   */
  public BlockMemory(String what, Limits limits) {
    this.what = what;
    // A sound file of a thousand columns needs much, and gets it where there is much.
    most = Math.max(2L * limits.blockSize(), Runtime.getRuntime().maxMemory() / 2);
  }

  /** Call it before the memory is taken. */
  public void take(long bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException(what + " declares a negative size");
    } else if (bytes > most - held) {
      throw new BrokenFileException(
          "%s needs over %d MB of memory at once, which is more than eight times maxRecordSize and half the heap. Write smaller ones, or raise either and run `kelpline retry`.",
          what, most >> 20);
    }
    held += bytes;
  }

  public void release(long bytes) {
    held -= bytes;
  }
}
