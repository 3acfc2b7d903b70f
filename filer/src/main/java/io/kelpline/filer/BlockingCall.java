package io.kelpline.filer;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/**
 * A wait on a socket that can be given up. The JDK's sockets ignore interrupts, so another thread
 * does the waiting, and stays behind until the socket's own timeout.
 */
final class BlockingCall<T> {
  private static final Executor WAITERS =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("kelpline-filer-%d").build());

  private final CompletableFuture<T> result = new CompletableFuture<>();
  private final Runnable release;

  /** Starts the work. If it is given up, {@code release} runs once the work has ended. */
  BlockingCall(Callable<T> work, Runnable release) {
    this.release = release;
    WAITERS.execute(() -> perform(work));
  }

  private void perform(Callable<T> work) {
    try {
      result.complete(work.call());
    } catch (Exception | Error e) {
      result.completeExceptionally(e);
    }
    if (result.isCancelled()) {
      release.run();
    }
  }

  /** Gives up if the thread is interrupted, whose flag stays set. */
  T await() throws IOException {
    try {
      return result.get();
    } catch (InterruptedException e) {
      giveUp();
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("stopped while waiting for the filer");
    } catch (CancellationException e) {
      throw new IOException("closed while waiting for the filer", e);
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      Throwables.throwIfUnchecked(cause);
      throw cause instanceof IOException failure ? failure : new IOException(cause);
    }
  }

  /** For any thread. It never waits. */
  void giveUp() {
    if (!result.cancel(false)) {
      release.run();
    }
  }
}
