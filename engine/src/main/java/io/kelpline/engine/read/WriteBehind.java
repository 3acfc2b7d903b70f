package io.kelpline.engine.read;

import com.google.common.util.concurrent.MoreExecutors;
import io.kelpline.core.Background;
import io.kelpline.tables.parquet.RowWriter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Writes rows on another thread, in order, so that a file which cannot be split uses two cores. */
final class WriteBehind {
  /** One or more rows, which nothing changes any more. */
  interface Rows {
    void writeTo(RowWriter writer) throws IOException;
  }

  private static final int MOST_QUEUED = 8;

  private final RowWriter writer;
  private final Executor inOrder = MoreExecutors.newSequentialExecutor(Background::execute);
  private final Deque<Future<?>> queued = new ArrayDeque<>();
  private volatile boolean isOver;

  WriteBehind(RowWriter writer) {
    this.writer = writer;
  }

  /** {@code isLarge} rows are waited for, since few of their size would fill the heap. */
  void write(List<Rows> rows, boolean isLarge) throws IOException {
    var task = new FutureTask<>(() -> writeNow(rows));
    queued.add(task);
    inOrder.execute(task);
    awaitAllBut(isLarge ? 0 : MOST_QUEUED);
  }

  private boolean writeNow(List<Rows> rows) throws IOException {
    try {
      for (int i = 0; i < rows.size() && !isOver; i++) {
        rows.get(i).writeTo(writer);
      }
      return true;
    } catch (Throwable failure) {
      isOver = true;
      throw failure;
    }
  }

  /** After this the writer is the caller's again. */
  void drain() throws IOException {
    awaitAllBut(0);
  }

  private void awaitAllBut(int count) throws IOException {
    while (queued.size() > count) {
      var unused = Background.await(queued.remove());
    }
  }

  /** Closes the writer once the other thread has left it. */
  void close() {
    isOver = true;
    var closing = new FutureTask<>(writer::close, true);
    inOrder.execute(closing);
    if (!Thread.currentThread().isInterrupted()) {
      Background.dismiss(closing);
    }
  }
}
