package io.kelpline.engine;

import com.codahale.metrics.Counter;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.tables.TableUpkeep;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CancellationException;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** When the table's upkeep runs. A failed round is counted, and tried again later. */
final class UpkeepSchedule {
  private static final Logger LOG = LoggerFactory.getLogger(UpkeepSchedule.class);
  private static final Duration BETWEEN_SWEEPS = Duration.ofHours(1);
  private static final Duration BETWEEN_LOOKS_AT_THE_LOG = Duration.ofSeconds(5);
  private static final Duration AFTER_A_FAILURE = Duration.ofSeconds(30);

  private final TableUpkeep upkeep;
  private final Supplier<Instant> inFlightSince;
  private final Counter failures;
  private final LongSupplier tableVersion;
  private final Instant sweepsRegularlyFrom;
  private volatile long versionAtLastRound = -1;
  private volatile Instant nextRound = Instant.MIN;
  private volatile Instant nextLook = Instant.MIN;
  private Instant nextSweep = Instant.MIN;

  UpkeepSchedule(
      TableUpkeep upkeep,
      boolean merges,
      LongSupplier tableVersion,
      Supplier<Instant> inFlightSince,
      Metrics metrics) {
    // A short run is spared the listing, unless each of its commits may leave a copy of the table.
    sweepsRegularlyFrom = merges ? Instant.MIN : Instant.now().plus(BETWEEN_SWEEPS);
    this.tableVersion = tableVersion;
    this.inFlightSince = inFlightSince;
    this.upkeep = upkeep;
    failures =
        metrics.counter(
            Series.named(
                "table_upkeep_failures_total", "Rounds of compaction and clean-up that failed."));
  }

  /** False if {@link #runWhatIsDue} has certainly nothing to do. It never blocks. */
  boolean mayBeDue() {
    Instant now = Instant.now();
    return !now.isBefore(nextRound)
        && (now.isAfter(nextLook) || tableVersion.getAsLong() != versionAtLastRound);
  }

  synchronized void runWhatIsDue() {
    Instant now = Instant.now();
    if (now.isBefore(nextRound)) {
      return;
    }
    versionAtLastRound = tableVersion.getAsLong();
    try {
      if (now.isAfter(nextLook)) {
        nextLook = now.plus(BETWEEN_LOOKS_AT_THE_LOG);
        upkeep.noticeOtherWriters();
      }
      boolean compacts = upkeep.isDue();
      try {
        if (compacts) {
          upkeep.compact();
        }
      } finally {
        if (now.isAfter(nextSweep) && (compacts || now.isAfter(sweepsRegularlyFrom))) {
          nextSweep = now.plus(BETWEEN_SWEEPS);
          upkeep.sweep(Instant.now(), inFlightSince.get());
        }
      }
    } catch (KelplineException | CancellationException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      if (!Thread.currentThread().isInterrupted()) {
        failures.inc();
        nextRound = Instant.now().plus(AFTER_A_FAILURE);
        LOG.warn("The table's upkeep failed: {}. It will be tried again.", Outages.describe(e));
        LOG.debug("The failure in full", e);
      }
    }
  }
}
