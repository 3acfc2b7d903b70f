package io.kelpline.engine.schedule;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.function.ToLongFunction;

/** A queue of reads, and the job that starts batches of them. Reads of a lower rank go first. */
final class Lane {
  /**
   * How a lane runs.
   *
   * @param width how many batches may run at once
   * @param overdue how long a batch counts against the width, which twice as many more may exceed
   * @param interval the least time between the starts of batches, unless one is full
   */
  record Rules(
      String name,
      IntSupplier width,
      Duration overdue,
      Duration interval,
      ToLongFunction<Lanes.Read> rank,
      Joins joins) {}

  /** Whether a read may join a batch that has some. */
  interface Joins {
    boolean test(List<Lanes.Read> batch, long batchCost, Lanes.Read next);
  }

  /** Reads a batch. */
  interface Job {
    void run(List<Lanes.Read> batch) throws InterruptedException;
  }

  private record Queued(long rank, long order, long cost, Lanes.Read read) {}

  private static final int OVERDUE_FACTOR = 3;

  private final Rules rules;
  private final ToLongFunction<Lanes.Read> cost;
  private final Job job;
  private final Workers.Job awaitRoom;
  private final Workers workers;
  private final OnDemandJob starter;
  private final Queue<Queued> queue =
      new PriorityQueue<>(Comparator.comparingLong(Queued::rank).thenComparingLong(Queued::order));
  private final List<Long> startedNanos = new ArrayList<>();
  private long queuedCost;
  private long added;
  private long dueNanos = System.nanoTime();
  private boolean stopping;

  Lane(
      Rules rules,
      ToLongFunction<Lanes.Read> cost,
      Job job,
      Workers.Job awaitRoom,
      Workers workers) {
    this.awaitRoom = awaitRoom;
    this.rules = rules;
    this.cost = cost;
    this.job = job;
    this.workers = workers;
    starter = workers.onDemand(rules.name + "-lane", this::startBatches);
  }

  synchronized void add(List<Lanes.Read> reads) {
    for (Lanes.Read read : reads) {
      var queued = new Queued(rules.rank.applyAsLong(read), added++, cost.applyAsLong(read), read);
      queuedCost += queued.cost;
      queue.add(queued);
    }
    notifyAll();
    if (!queue.isEmpty()) {
      starter.wake();
    }
  }

  synchronized long queuedCost() {
    return queuedCost;
  }

  private void startBatches() throws InterruptedException {
    while (hasReads()) {
      awaitRoom.run();
      // This may wait for the task runner to start, so not under the lock.
      List<Lanes.Read> batch = takeBatch(rules.width.getAsInt());
      Long started = begin();
      workers.start(
          rules.name,
          () -> {
            try {
              job.run(batch);
            } finally {
              end(started);
            }
          });
    }
  }

  private synchronized boolean hasReads() {
    return !queue.isEmpty();
  }

  private synchronized List<Lanes.Read> takeBatch(int width) throws InterruptedException {
    for (long nanos = nanosUntilStart(width); nanos > 0; nanos = nanosUntilStart(width)) {
      TimeUnit.NANOSECONDS.timedWait(this, nanos);
    }
    List<Lanes.Read> batch = new ArrayList<>();
    long batchCost = 0;
    while (!queue.isEmpty()
        && (batch.isEmpty() || rules.joins.test(batch, batchCost, queue.element().read))) {
      Queued next = queue.remove();
      batch.add(next.read);
      batchCost += next.cost;
    }
    queuedCost -= batchCost;
    dueNanos = System.nanoTime() + (queue.isEmpty() ? rules.interval.toNanos() : 0);
    return batch;
  }

  private long nanosUntilStart(int width) {
    int running = startedNanos.size();
    if (stopping || running >= OVERDUE_FACTOR * width) {
      return Long.MAX_VALUE;
    }
    long now = System.nanoTime();
    long untilRoom =
        running < width ? 0 : startedNanos.get(running - width) - now + rules.overdue.toNanos();
    return Math.max(untilRoom, dueNanos - now);
  }

  private synchronized Long begin() {
    Long now = System.nanoTime();
    startedNanos.add(now);
    return now;
  }

  private synchronized void end(Long started) {
    startedNanos.remove(started);
    notifyAll();
  }

  /** Lets the next batch start without waiting for the interval. */
  synchronized void hurry() {
    dueNanos = System.nanoTime();
    notifyAll();
  }

  synchronized void stopStarting() {
    stopping = true;
  }
}
