package io.kelpline.tables.versioned;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** When a file that no version needs may be deleted. */
public final class Orphans {

  /** Allows for a store whose clock is behind the driver's. */
  public static final Duration CLOCK_ALLOWANCE = Duration.ofHours(1);

  private Orphans() {}

  /** The time before which it must have been written. */
  public static Instant writtenBefore(Instant now, Duration retention, Instant inFlightSince) {
    return Collections.min(
        List.of(
            now.minus(retention),
            now.minus(CLOCK_ALLOWANCE),
            inFlightSince.minus(CLOCK_ALLOWANCE)));
  }
}
