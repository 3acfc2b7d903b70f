package io.kelpline.source;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.checkpoint.Status;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.engine.HeldGauge;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.identity.Landed;
import io.kelpline.engine.operate.History;
import io.kelpline.engine.schedule.Workers;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts the files that are failed or held now, and names new ones in the log. */
final class Troubles implements CommitListener {
  private static final Logger LOG = LoggerFactory.getLogger(Troubles.class);
  private static final int MOST_FAILED = 100_000;
  private static final int MOST_LOOKED_UP = 1_000;
  private static final int MOST_NAMED_A_MINUTE = 20;
  private static final Set<Status> WORTH_A_WARNING =
      Set.of(Status.FAILED, Status.HELD, Status.SKIPPED, Status.MISSING);

  private final LedgerView ledger;
  private final HeldGauge held;
  private final Set<String> failed = new HashSet<>();
  private boolean anyCommit;
  private Instant minuteEnds = Instant.MIN;
  private int named;

  Troubles(LedgerView ledger, Metrics metrics, Workers workers) {
    this.ledger = ledger;
    held = new HeldGauge(ledger, metrics, workers);
  }

  /** The ledger has no index of them, so this reads all of it. */
  void countEarlierFailures() throws InterruptedException {
    try (var records = ledger.latestUnder("/", "")) {
      while (records.hasNext()) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        FileRecord record = records.next();
        if (record.status() == Status.FAILED) {
          addIfFailed(record.path());
        }
      }
    }
  }

  private synchronized void addIfFailed(String path) {
    if (failed.size() < MOST_FAILED && isFailed(path)) {
      failed.add(path);
    }
  }

  private boolean isFailed(String path) {
    return ledger
        .latest(path)
        .filter(latest -> latest.status() == Status.FAILED && latest.goneAt() == null)
        .isPresent();
  }

  @Override
  public synchronized void committed(List<Landed> files, Instant at) {
    held.committed(files, at);
    anyCommit = true;
    for (Landed file : files) {
      FileRecord record = file.record();
      if (record.status() == Status.FAILED) {
        addIfFailed(record.path());
      } else {
        failed.remove(record.path());
      }
      if (WORTH_A_WARNING.contains(record.status())) {
        warnOf(record, at);
      }
    }
  }

  private void warnOf(FileRecord record, Instant at) {
    if (at.isAfter(minuteEnds)) {
      minuteEnds = at.plusSeconds(60);
      named = 0;
    }
    if (++named <= MOST_NAMED_A_MINUTE) {
      ObjectNode json = History.json(record);
      // As JSON, so that a file's name or content cannot pass for a line of the log.
      LOG.warn("{} {}: {}", json.path("status").asText(), json.path("path"), json.path("reason"));
    } else if (named == MOST_NAMED_A_MINUTE + 1) {
      LOG.warn("More files have not loaded. `kelpline files CHECKPOINT` lists them.");
    }
  }

  synchronized int failed() {
    // Listeners do not hear of deletions.
    if (anyCommit && failed.size() <= MOST_LOOKED_UP) {
      failed.removeIf(path -> !isFailed(path));
    }
    anyCommit = false;
    return failed.size();
  }

  int held() {
    return held.held();
  }
}
