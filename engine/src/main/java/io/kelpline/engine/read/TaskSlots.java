package io.kelpline.engine.read;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kelpline.core.Outages;
import io.kelpline.tables.storage.IoCounters;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiFunction;

/**
 * Shares the runner's slots among all batches, in the order in which they ask, one task at a time.
 * No task waits inside the runner, where nothing could pass it.
 */
public final class TaskSlots implements AutoCloseable {
  /** What a batch's tasks do about a slot. */
  public enum Placement {
    /** They are so short that sending them anywhere costs more than running them here. */
    DRIVER,
    /** They take a slot that is free, and otherwise run here. So they never wait. */
    ANYWHERE,
    /** They wait for a slot. */
    EXECUTORS
  }

  private final TaskRunner runner;
  private final Outages outages;
  private final IoCounters input;
  private final IoCounters output;
  private final ExecutorService senders =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("kelpline-task-%d").build());
  private final Lock line = new ReentrantLock(/* fair= */ true);
  private volatile int lastCount = 1;
  private int taken;

  public TaskSlots(TaskRunner runner, Outages outages, IoCounters input, IoCounters output) {
    this.runner = runner;
    this.outages = outages;
    this.input = input;
    this.output = output;
  }

  /** It may wait for the runner to start. */
  public int count() {
    int count = runner.slots();
    lastCount = count;
    return count;
  }

  /** As {@link #count} last gave it, or 1. It never waits. */
  public int lastCount() {
    return lastCount;
  }

  /**
   * Runs tasks, each through any outage, and gives their results in order.
   *
   * @param what completes "Cannot ..."
   * @param ifCrashed stands in for the result of a task that crashed
   */
  <R extends Task.Result, T extends Task<R>> List<R> run(
      String what,
      List<T> tasks,
      Placement placement,
      BiFunction<T, TaskCrashedException, R> ifCrashed)
      throws InterruptedException {
    List<Future<R>> results = new ArrayList<>();
    for (T task : tasks) {
      boolean sent = takeSlot(placement);
      Outages.Call<R> once = sent ? () -> runner.run(task) : task::run;
      var run =
          new FutureTask<>(
              () -> {
                try {
                  return counted(outages.get(what, once));
                } catch (TaskCrashedException e) {
                  return ifCrashed.apply(task, e);
                } finally {
                  if (sent) {
                    freeSlot();
                  }
                }
              });
      results.add(run);
      if (sent) {
        senders.execute(run);
      } else {
        run.run();
      }
    }
    List<R> inOrder = new ArrayList<>();
    for (Future<R> result : results) {
      try {
        inOrder.add(result.get());
      } catch (ExecutionException e) {
        throw unchecked(e);
      }
    }
    return inOrder;
  }

  private <R extends Task.Result> R counted(R result) {
    input.add(result.input());
    output.add(result.output());
    return result;
  }

  private boolean takeSlot(Placement placement) throws InterruptedException {
    if (placement == Placement.DRIVER) {
      return false;
    }
    boolean waits = placement == Placement.EXECUTORS;
    if (waits) {
      line.lockInterruptibly();
    } else if (!line.tryLock(0, TimeUnit.SECONDS)) {
      return false;
    }
    try {
      while (true) {
        int slots = count();
        synchronized (this) {
          if (taken < slots) {
            taken++;
            return true;
          }
          if (!waits) {
            return false;
          }
          // Executors may join meanwhile.
          wait(1_000);
        }
      }
    } finally {
      line.unlock();
    }
  }

  private synchronized void freeSlot() {
    taken--;
    notifyAll();
  }

  /** The value of a future that is done, or what its work threw. */
  static <T> T result(Future<T> done) throws IOException {
    try {
      return requireNonNull(Futures.getDone(done));
    } catch (ExecutionException e) {
      Throwables.throwIfInstanceOf(requireNonNull(e.getCause()), IOException.class);
      throw unchecked(e);
    }
  }

  private static RuntimeException unchecked(ExecutionException e) {
    Throwable cause = requireNonNull(e.getCause());
    Throwables.throwIfUnchecked(cause);
    return new IllegalStateException(cause);
  }

  @Override
  public void close() {
    senders.shutdownNow();
  }
}
