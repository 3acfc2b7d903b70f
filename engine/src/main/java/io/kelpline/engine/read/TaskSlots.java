package io.kelpline.engine.read;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kelpline.core.LogName;
import io.kelpline.core.Outages;
import io.kelpline.tables.storage.IoCounters;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's share of a {@link TaskCapacity}. Its batches take slots in the order in which they
 * ask, one task at a time. No task waits inside the runner, where nothing could pass it.
 */
public final class TaskSlots implements AutoCloseable {
  /** What a batch's tasks do about a slot. */
  public enum Placement {
    /** They are so short that sending them anywhere costs more than running them here. */
    DRIVER,
    /** They take a slot that is free, and otherwise run here. So they wait for no large file. */
    ANYWHERE,
    /** They wait for a slot. */
    EXECUTORS
  }

  private final TaskRunner runner;
  private final SlotPool.Member inRunner;
  private final SlotPool.Member bulkOnDriver;
  private final SlotPool.Member smallOnDriver;
  private final Outages outages;
  private final IoCounters input;
  private final IoCounters output;
  private final ExecutorService senders =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("kelpline-task-%d").build());

  private volatile int lastCount = 1;

  /** For a pipeline that has the runner to itself. */
  public TaskSlots(TaskRunner runner, Outages outages, IoCounters input, IoCounters output) {
    this(TaskCapacity.forOne(runner), outages, input, output);
  }

  public TaskSlots(TaskCapacity capacity, Outages outages, IoCounters input, IoCounters output) {
    runner = capacity.runner;
    inRunner = capacity.inRunner.join();
    bulkOnDriver = capacity.bulkOnDriver.join();
    smallOnDriver = capacity.smallOnDriver.join();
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
   * @param what completes "Cannot ...", and names no path
   * @param ifCrashed stands in for the result of a task that crashed
   */
  <R extends Task.Result, T extends Task<R>> List<R> run(
      String what,
      List<T> tasks,
      Placement placement,
      BiFunction<T, TaskCrashedException, R> ifCrashed)
      throws InterruptedException {
    List<Future<R>> results = new ArrayList<>();
    String pipeline = LogName.current();
    for (T task : tasks) {
      Attempts<R> attempts = place(task, placement);
      var run =
          new FutureTask<>(
              () -> {
                try (var unused = LogName.set(pipeline)) {
                  return counted(outages.get(what, attempts));
                } catch (TaskCrashedException e) {
                  return ifCrashed.apply(task, e);
                }
              });
      results.add(run);
      if (attempts.pool.equals(inRunner)) {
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

  private <R extends Task.Result> Attempts<R> place(Task<R> task, Placement placement)
      throws InterruptedException {
    Optional<SlotPool.Slot> free =
        placement == Placement.ANYWHERE ? inRunner.tryTake() : Optional.empty();
    if (free.isPresent()) {
      return new Attempts<>(task, inRunner, free.get());
    }
    SlotPool.Member pool =
        switch (placement) {
          case DRIVER -> smallOnDriver;
          case ANYWHERE -> bulkOnDriver;
          case EXECUTORS -> inRunner;
        };
    return new Attempts<>(task, pool, pool.take(/* takesSpare= */ !outages.anyOngoing()));
  }

  /**
   * Each attempt at a task takes a slot anew, so that none is held while an outage is waited out.
   */
  private final class Attempts<R extends Task.Result> implements Outages.Call<R> {
    private final Task<R> task;
    private final SlotPool.Member pool;
    private SlotPool.@Nullable Slot first;

    Attempts(Task<R> task, SlotPool.Member pool, SlotPool.Slot first) {
      this.task = task;
      this.pool = pool;
      this.first = first;
    }

    @Override
    public R call() throws IOException {
      try (var unused = first != null ? first : pool.take(/* takesSpare= */ false)) {
        first = null;
        return pool.equals(inRunner) ? runner.run(task) : task.run();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new CancellationException("Stopped while waiting for a slot");
      }
    }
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
    List.of(inRunner, bulkOnDriver, smallOnDriver).forEach(SlotPool.Member::leave);
  }
}
