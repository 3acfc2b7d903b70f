package io.kelpline.engine;

import com.google.common.collect.Iterators;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.identity.Landed;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** How many files are held now. It counts on a thread of its own, so a scrape reads no record. */
public final class HeldGauge implements CommitListener {
  /** Counting takes at most a fiftieth of a core, however many files are held. */
  private static final int REST_FOR_EACH_COUNT = 50;

  /** Listeners do not hear of commits that change the ledger alone. */
  private static final int MOST_SECONDS_STALE = 10;

  private final LedgerView ledger;
  private final Semaphore commits = new Semaphore(0);
  private volatile int held;

  public HeldGauge(LedgerView ledger, Metrics metrics) {
    this.ledger = ledger;
    count();
    metrics.gauge(
        Series.named("held_files", "File versions that are held until someone decides."),
        () -> held);
  }

  @Override
  public void committed(List<Landed> files, Instant at) {
    commits.release();
  }

  /** Runs until the thread is interrupted. */
  public void keepCurrent() throws InterruptedException {
    while (true) {
      var unused = commits.tryAcquire(MOST_SECONDS_STALE, TimeUnit.SECONDS);
      commits.drainPermits();
      long start = System.nanoTime();
      count();
      TimeUnit.NANOSECONDS.sleep((System.nanoTime() - start) * REST_FOR_EACH_COUNT);
    }
  }

  private void count() {
    try (var records = ledger.held()) {
      held = Iterators.size(records);
    }
  }
}
