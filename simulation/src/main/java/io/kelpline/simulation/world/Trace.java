package io.kelpline.simulation.world;

import io.kelpline.simulation.threads.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;

/** All that happens in a run. Two runs with the same digest were the same. */
public final class Trace {
  private final boolean prints;
  private long digest;

  public Trace(boolean prints) {
    this.prints = prints;
  }

  public void add(String event) {
    digest = digest * 31 + event.hashCode();
    if (prints) {
      long micros = Duration.between(Scheduler.BEGINNING, Instant.now()).toNanos() / 1000;
      System.err.printf(Locale.ROOT, "%12.5f  %s%n", micros / 1e6, event);
    }
  }

  public long digest() {
    return digest;
  }
}
