package io.kelpline.tables.parquet;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import org.apache.parquet.column.page.PageWriter;

/**
 * Compresses one row group's pages on another thread, in order. So a file that cannot be split
 * still uses two cores.
 */
final class PageQueue {
  private static final Executor THREADS =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("kelpline-compress-%d").build());

  /** Gives a page to its writer, which compresses it and keeps it in memory. */
  interface Write {
    void run() throws IOException;
  }

  private record Waiting(long bytes, FutureTask<Long> storedBytes) {}

  private final Executor inOrder = MoreExecutors.newSequentialExecutor(THREADS);
  private final Queue<Waiting> waiting = new ArrayDeque<>();
  private long room;
  private long waitingBytes;
  private long storedBytes;

  /** So many bytes may wait. With 0, the caller compresses each page itself. */
  PageQueue(long room) {
    this.room = room;
  }

  void add(PageWriter writer, long bytes, Write write) throws IOException {
    var task =
        new FutureTask<>(
            () -> {
              long before = writer.getMemSize();
              write.run();
              return writer.getMemSize() - before;
            });
    waiting.add(new Waiting(bytes, task));
    waitingBytes += bytes;
    if (room == 0) {
      task.run();
    } else {
      inOrder.execute(task);
    }
    while (!waiting.isEmpty() && waitingBytes >= room) {
      awaitNext();
    }
  }

  /** The pages that are known to be compressed. It does not depend on the other thread's pace. */
  long storedBytes() {
    return storedBytes;
  }

  long waitingBytes() {
    return waitingBytes;
  }

  /** Waits for all pages, and leaves later ones to the caller. */
  void drain() throws IOException {
    room = 0;
    while (!waiting.isEmpty()) {
      awaitNext();
    }
  }

  /** After this, no other thread uses the codec. */
  void abandon() {
    while (!waiting.isEmpty()) {
      try {
        Uninterruptibles.getUninterruptibly(waiting.remove().storedBytes);
      } catch (ExecutionException ofNoUse) {
        // The page is dropped in any case.
      }
    }
  }

  private void awaitNext() throws IOException {
    Waiting next = waiting.remove();
    waitingBytes -= next.bytes;
    try {
      storedBytes += Uninterruptibles.getUninterruptibly(next.storedBytes);
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      Throwables.throwIfUnchecked(cause);
      throw new IOException(cause);
    }
  }
}
