package io.kelpline.benchmarks;

import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/** Writes small files into a folder as fast as one thread can, until it is closed. */
final class Flood implements AutoCloseable {
  private final CompletableFuture<Long> written = new CompletableFuture<>();
  private final long began = System.nanoTime();
  private volatile boolean closed;
  private double seconds;

  Flood(Landing landing) {
    new Thread(() -> write(landing), "flood").start();
  }

  private void write(Landing landing) {
    try {
      long files = 0;
      while (!closed) {
        landing.send(files++);
      }
      written.complete(files);
    } catch (Exception e) {
      written.completeExceptionally(e);
    }
  }

  @Override
  public void close() {
    closed = true;
    seconds = Lab.secondsSince(began);
  }

  double filesPerSecond() {
    return written.join() / seconds;
  }

  /** Waits until a table has all of its rows, and no more. */
  void awaitIn(Path table) throws Exception {
    long rows = written.join() * Events.ROWS_PER_SMALL_FILE;
    Lab.await(
        "the flood's files",
        () -> {
          // Counting competes with the load for the cores.
          Thread.sleep(2_000);
          return Outputs.rows(Outputs.live(table)) >= rows;
        });
    Outputs.requireRows(rows, Outputs.live(table));
  }
}
