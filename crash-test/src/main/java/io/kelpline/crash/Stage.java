package io.kelpline.crash;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** What all scenarios act on and look at. */
final class Stage {
  private static final Duration HISTORY_STANDS = Duration.ofSeconds(1);

  private final Product product;
  private final Zone zone;
  private final Operator operator;
  private final Supplier<TableRows> latest;
  private final BooleanSupplier faultsGoOn;
  private History history = new History(List.of(), List.of());
  private Instant historyDue = Instant.MIN;

  Stage(Product product, Zone zone, Supplier<TableRows> latest, BooleanSupplier faultsGoOn) {
    this.product = product;
    this.zone = zone;
    this.latest = latest;
    this.faultsGoOn = faultsGoOn;
    operator = new Operator(product.commands(), product.tables());
  }

  Zone zone() {
    return zone;
  }

  Lines lines() {
    return product.plan().mode().linesOfScenarios();
  }

  Cleaning cleaning() {
    return product.plan().deployment().cleaning();
  }

  Operator operator() {
    return operator;
  }

  Commands commands() {
    return product.commands();
  }

  Report report() {
    return product.report();
  }

  BooleanSupplier faultsGoOn() {
    return faultsGoOn;
  }

  /** The last version that the reader has seen. */
  TableRows latest() {
    return latest.get();
  }

  /** A recent one, as a copy of the ledger is costly. It is empty until the table has rows. */
  synchronized History history() throws IOException {
    Instant began = Instant.now();
    if (began.isAfter(historyDue) && !latest().files().isEmpty()) {
      try {
        history = product.history();
      } catch (IOException | RuntimeException e) {
        if (!product.mayHaveBeenCutOffSince(began)) {
          throw e;
        }
      }
      // Longer on a busy machine, whose cores the pipeline needs.
      Instant now = Instant.now();
      historyDue = now.plus(HISTORY_STANDS).plus(Duration.between(began, now).multipliedBy(2));
    }
    return history;
  }
}
