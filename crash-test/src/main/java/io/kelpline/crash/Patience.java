package io.kelpline.crash;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;

/** Waiting for something that a sound pipeline does within seconds. */
final class Patience {
  static final Duration LIMIT = Duration.ofMinutes(2);

  /** A scenario's step may come only after a command has started and the table is rewritten. */
  static final Duration LIMIT_FOR_A_SCENARIO = Duration.ofMinutes(5);

  interface Condition {
    boolean holds() throws IOException, InterruptedException;
  }

  private Patience() {}

  /** False if the deadline comes first. */
  static boolean until(Instant deadline, Condition condition)
      throws IOException, InterruptedException {
    while (!condition.holds()) {
      if (Instant.now().isAfter(deadline)) {
        return false;
      }
      Thread.sleep(25);
    }
    return true;
  }

  /** Faults can put it off again and again, so the limit counts from their end. */
  static void awaitPastFaults(String what, BooleanSupplier faultsGoOn, Condition condition)
      throws IOException, InterruptedException {
    while (faultsGoOn.getAsBoolean()) {
      if (until(Instant.now().plusSeconds(1), condition)) {
        return;
      }
    }
    await(what, LIMIT_FOR_A_SCENARIO, condition);
  }

  static void await(String what, Condition condition) throws IOException, InterruptedException {
    await(what, LIMIT, condition);
  }

  static void await(String what, Duration limit, Condition condition)
      throws IOException, InterruptedException {
    if (!until(Instant.now().plus(limit), condition)) {
      throw new IOException("waited %d s in vain for %s".formatted(limit.toSeconds(), what));
    }
  }
}
