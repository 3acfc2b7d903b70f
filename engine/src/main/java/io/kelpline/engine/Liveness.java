package io.kelpline.engine;

import com.google.common.collect.Comparators;
import io.kelpline.core.Outages;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.commit.Settings;
import io.kelpline.engine.read.Watchdog;
import io.kelpline.engine.schedule.Scheduler;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Tells a driver that is stuck, which a restart would help, from one that waits out an outage. */
final class Liveness {
  private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(1);
  private static final int PROBES_WITHIN_THE_LIMIT = 20;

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

  Duration betweenProbes() {
    return Comparators.max(SHORTEST_PAUSE, limit.dividedBy(PROBES_WITHIN_THE_LIMIT));
  }

  /** Does what every commit must: takes the lock and reads the ledger. It may hang with them. */
  void probe() throws InterruptedException {
    if (committer.lock().tryLock(betweenProbes().toMillis(), TimeUnit.MILLISECONDS)) {
      try {
        var unused = committer.ledger().setting(Settings.FORMAT);
        answeredNanos = System.nanoTime();
      } finally {
        committer.lock().unlock();
      }
    }
    if (outages.anyOngoing()) {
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
    return System.nanoTime() - nanos > limit.plus(betweenProbes()).toNanos();
  }
}
