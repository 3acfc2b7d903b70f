package io.kelpline.engine;

import com.google.common.collect.Iterators;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.identity.Landed;
import io.kelpline.engine.schedule.OnDemandJob;
import io.kelpline.engine.schedule.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** How many files are held now. It counts in the background, so a scrape reads no record. */
public final class HeldGauge implements CommitListener {
  /** Counting takes at most a fiftieth of a core, however many files are held. */
  private static final int REST_FOR_EACH_COUNT = 50;

  /** Listeners do not hear of commits that change the ledger alone. */
  private static final Duration MOST_STALE = Duration.ofSeconds(10);

  private final LedgerView ledger;
  private final OnDemandJob counter;
  private volatile int held;

  public HeldGauge(LedgerView ledger, Metrics metrics, Workers workers) {
    this.ledger = ledger;
    count();
    counter = workers.onDemand("held", this::countAndRest);
    counter.wakeIn(MOST_STALE);
    metrics.gauge(
        Series.named("held_files", "File versions that are held until someone decides."),
        this::held);
  }

  public int held() {
    return held;
  }

  @Override
  public void committed(List<Landed> files, Instant at) {
    counter.wake();
  }

  private void countAndRest() throws InterruptedException {
    long start = System.nanoTime();
    count();
    TimeUnit.NANOSECONDS.sleep((System.nanoTime() - start) * REST_FOR_EACH_COUNT);
    counter.wakeIn(MOST_STALE);
  }

  private void count() {
    try (var records = ledger.held()) {
      held = Iterators.size(records);
    }
  }
}
