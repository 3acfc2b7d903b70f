package io.kelpline.simulation.threads;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The JDK's ways to start, stop and wake a thread. Its locks, queues and pools rest on these. */
public final class ThreadCalls {
  private static final long BETWEEN_LOOKS_AT_A_THREAD = TimeUnit.MILLISECONDS.toNanos(1);

  private ThreadCalls() {}

  @Replaces(Thread.class)
  public static void start(Thread thread) {
    Scheduler scheduler = Scheduler.ofThisThread();
    // A subclass has its own run(), which would not wait for its turn. The JDK's own threads, in
    // the top group, wait for real things such as a child process.
    if (scheduler == null
        || thread.getClass() != Thread.class
        || thread.getThreadGroup().getParent() == null) {
      thread.start();
    } else {
      scheduler.start(thread);
    }
  }

  @Replaces(Thread.class)
  public static void interrupt(Thread thread) {
    Scheduler scheduler = Scheduler.ofThisThread();
    if (scheduler == null || !scheduler.interrupt(thread)) {
      thread.interrupt();
    }
  }

  @Replaces(Thread.class)
  public static boolean isAlive(Thread thread) {
    Scheduler scheduler = Scheduler.ofThisThread();
    return scheduler == null ? thread.isAlive() : scheduler.isAlive(thread);
  }

  @Replaces(Thread.class)
  public static void join(Thread thread) throws InterruptedException {
    join(thread, 0, 0);
  }

  @Replaces(Thread.class)
  public static void join(Thread thread, long millis) throws InterruptedException {
    join(thread, millis, 0);
  }

  @Replaces(Thread.class)
  public static void join(Thread thread, long millis, int nanos) throws InterruptedException {
    Scheduler scheduler = Scheduler.ofThisThread();
    if (scheduler == null) {
      thread.join(millis, nanos);
      return;
    }
    long began = ClockCalls.nanoTime();
    while (scheduler.isAlive(thread) && ClockCalls.nanoTime() - began < limit(millis, nanos)) {
      scheduler.sleep(BETWEEN_LOOKS_AT_A_THREAD);
    }
  }

  /** In nanoseconds, where 0 means none. */
  static long limit(long millis, int nanos) {
    return millis == 0 && nanos == 0 ? Scheduler.FOR_EVER : toNanos(millis, nanos);
  }

  private static long toNanos(long millis, int nanos) {
    return Math.min(TimeUnit.MILLISECONDS.toNanos(millis), Scheduler.FOR_EVER - nanos) + nanos;
  }

  @Replaces(Thread.class)
  public static void sleep(long millis) throws InterruptedException {
    sleep(millis, 0);
  }

  @Replaces(Thread.class)
  public static void sleep(long millis, int nanos) throws InterruptedException {
    Scheduler scheduler = Scheduler.ofThisThread();
    if (scheduler == null) {
      Thread.sleep(millis, nanos);
    } else {
      scheduler.sleep(toNanos(millis, nanos));
    }
  }

  @Replaces(LockSupport.class)
  public static void park() {
    parkNanos(Scheduler.FOR_EVER);
  }

  @Replaces(LockSupport.class)
  public static void park(Object blocker) {
    parkNanos(Scheduler.FOR_EVER);
  }

  @Replaces(LockSupport.class)
  public static void parkNanos(Object blocker, long nanos) {
    parkNanos(nanos);
  }

  @Replaces(LockSupport.class)
  public static void parkNanos(long nanos) {
    Scheduler scheduler = Scheduler.ofThisThread();
    if (scheduler == null) {
      LockSupport.parkNanos(nanos);
    } else if (nanos > 0) {
      scheduler.park(nanos);
    }
  }

  @Replaces(LockSupport.class)
  public static void unpark(@Nullable Thread thread) {
    Scheduler scheduler = Scheduler.ofThisThread();
    if (thread != null && (scheduler == null || !scheduler.unpark(thread))) {
      LockSupport.unpark(thread);
    }
  }
}
