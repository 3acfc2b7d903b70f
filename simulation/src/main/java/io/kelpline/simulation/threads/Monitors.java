package io.kelpline.simulation.threads;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** {@code synchronized} and {@code wait} as locks, whose waits the scheduler can see. */
public final class Monitors {
  // Few at a time, and identity hashes are all the same here.
  private static final List<Monitor> IN_USE = new ArrayList<>();

  private static final class Monitor {
    final Object object;
    final ReentrantLock lock = new ReentrantLock();
    final Condition signal = lock.newCondition();
    int users;

    Monitor(Object object) {
      this.object = object;
    }
  }

  private Monitors() {}

  @SuppressWarnings("LockNotBeforeTry") // The rewritten method has the try.
  public static void enter(Object object) {
    Monitor monitor;
    synchronized (IN_USE) {
      monitor = find(object);
      if (monitor == null) {
        monitor = new Monitor(object);
        IN_USE.add(monitor);
      }
      monitor.users++;
    }
    monitor.lock.lock();
  }

  public static void exit(Object object) {
    Monitor monitor = held(object);
    if (monitor == null) {
      throw new IllegalMonitorStateException();
    }
    monitor.lock.unlock();
    synchronized (IN_USE) {
      if (--monitor.users == 0) {
        IN_USE.remove(monitor);
      }
    }
  }

  @Replaces(Object.class)
  public static void wait(Object object) throws InterruptedException {
    wait(object, 0, 0);
  }

  @Replaces(Object.class)
  public static void wait(Object object, long millis) throws InterruptedException {
    wait(object, millis, 0);
  }

  @Replaces(Object.class)
  @SuppressWarnings("WaitNotInLoop") // The caller has the loop.
  public static void wait(Object object, long millis, int nanos) throws InterruptedException {
    Monitor monitor = held(object);
    long limit = ThreadCalls.limit(millis, nanos);
    if (monitor == null) {
      object.wait(millis, nanos);
    } else if (limit == Scheduler.FOR_EVER) {
      monitor.signal.await();
    } else {
      var unused = monitor.signal.awaitNanos(limit);
    }
  }

  @Replaces(Object.class)
  public static void notify(Object object) {
    Monitor monitor = held(object);
    if (monitor == null) {
      object.notify();
    } else {
      monitor.signal.signal();
    }
  }

  @Replaces(Object.class)
  public static void notifyAll(Object object) {
    Monitor monitor = held(object);
    if (monitor == null) {
      object.notifyAll();
    } else {
      monitor.signal.signalAll();
    }
  }

  /** Null if a class that is not rewritten has taken the real one. */
  private static @Nullable Monitor held(Object object) {
    synchronized (IN_USE) {
      Monitor monitor = find(object);
      return monitor != null && monitor.lock.isHeldByCurrentThread() ? monitor : null;
    }
  }

  private static @Nullable Monitor find(Object object) {
    for (Monitor monitor : IN_USE) {
      if (monitor.object == object) {
        return monitor;
      }
    }
    return null;
  }
}
