package io.kelpline.crash;

import java.time.Duration;

/** For how long a run begins new faults: until it reaches either limit. Zero is no limit. */
record Extent(Duration time, int faults) {
  /** Without a limit, each deck is dealt once. */
  static final Extent ONE_DEAL = new Extent(Duration.ZERO, 0);

  boolean isOneDeal() {
    return equals(ONE_DEAL);
  }

  /** How much of it is behind a run: 1 or more at its end. */
  double shareAfter(Duration elapsed, int fired) {
    return Math.max(
        time.isZero() ? 0 : (double) elapsed.toMillis() / time.toMillis(),
        faults == 0 ? 0 : (double) fired / faults);
  }
}
