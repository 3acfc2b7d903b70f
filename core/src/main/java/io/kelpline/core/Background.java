package io.kelpline.core;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Threads for work that a task has done beside its own, and then waits for. */
public final class Background {
  // Each with the thread that it works for in the end.
  private static final Map<Thread, Thread> OWNERS = new ConcurrentHashMap<>();

  private Background() {}

  /** Runs the work on a new thread. */
  public static void execute(Runnable work) {
    newHelper(work).start();
  }

  /** For much brief work, since starting a thread takes long on busy cores. */
  public static ExecutorService newPool(int threads) {
    return Executors.newFixedThreadPool(threads, Background::newHelper);
  }

  private static Thread newHelper(Runnable work) {
    var helper =
        new Thread(
            () -> {
              try {
                work.run();
              } finally {
                OWNERS.remove(Thread.currentThread());
              }
            },
            "kelpline-beside");
    OWNERS.put(helper, OWNERS.getOrDefault(Thread.currentThread(), Thread.currentThread()));
    helper.setDaemon(true);
    return helper;
  }

  public static <T> Future<T> submit(Callable<T> work) {
    var task = new FutureTask<>(work);
    execute(task);
    return task;
  }

  /** A thread, and those that work for it now. */
  public static List<Thread> withHelpers(Thread owner) {
    List<Thread> all = new ArrayList<>(List.of(owner));
    OWNERS.forEach(
        (helper, its) -> {
          if (its.equals(owner)) {
            all.add(helper);
          }
        });
    return all;
  }

  /** The work's result, or what it threw. */
  public static <T> T await(Future<T> work) throws IOException {
    try {
      return work.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Stopped while waiting for another thread");
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      Throwables.throwIfInstanceOf(cause, IOException.class);
      Throwables.throwIfUnchecked(cause);
      throw new IllegalStateException(cause);
    }
  }

  /** Waits for work whose outcome is of no use. A thread that is being stopped stops it instead. */
  public static void dismiss(Future<?> work) {
    try {
      work.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      work.cancel(true);
    } catch (ExecutionException | CancellationException ofNoUse) {
      // It is over, which is all that matters.
    }
  }
}
