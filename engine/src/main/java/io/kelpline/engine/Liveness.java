package io.kelpline.engine;

import io.kelpline.core.Outages;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.commit.Settings;
import io.kelpline.engine.read.Watchdog;
import io.kelpline.engine.schedule.Scheduler;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Tells a driver that is stuck, which a restart would help, from one that waits out an outage. */
final class Liveness {
  private final Committer committer;
  private final Scheduler scheduler;
  private final Outages outages;
  private final Duration limit;
  private volatile long answeredNanos = System.nanoTime();
  private volatile long excusedNanos = System.nanoTime();

  Liveness(Committer committer, Scheduler scheduler, Outages outages, Duration limit) {
    this.committer = committer;
    this.scheduler = scheduler;
    this.outages = outages;
    this.limit = limit;
  }

  /** Does what every commit must: takes the lock and reads the ledger. It may hang with them. */
  void probe() throws InterruptedException {
    if (committer.lock().tryLock(1, TimeUnit.SECONDS)) {
      try {
        var unused = committer.ledger().setting(Settings.FORMAT);
        answeredNanos = System.nanoTime();
      } finally {
        committer.lock().unlock();
      }
    }
    if (outages.ongoing().isPresent()) {
      excusedNanos = System.nanoTime();
    }
  }

  boolean isStuck() {
    if (Watchdog.runaways() >= Runtime.getRuntime().availableProcessors()) {
      return true;
    }
    return isPastLimit(excusedNanos)
        && (isPastLimit(answeredNanos) || scheduler.busyFor().compareTo(limit) > 0);
  }

  private boolean isPastLimit(long nanos) {
    return System.nanoTime() - nanos > limit.plus(Engine.BETWEEN_PROBES).toNanos();
  }
}
