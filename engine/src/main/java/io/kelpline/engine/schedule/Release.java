package io.kelpline.engine.schedule;

import org.jspecify.annotations.Nullable;

/**
 * The end of a claim's flight.
 *
 * @param reason the store's error, if it gave one
 */
record Release(Claim claim, Kind kind, @Nullable String reason) {
  enum Kind {
    SETTLED,
    /** What it was decided on has changed, so it is admitted again. */
    OUTDATED,
    /** The store did not give it. */
    PUT_OFF
  }

  static Release settled(Claim claim) {
    return after(claim, /* committed= */ true);
  }

  static Release after(Claim claim, boolean committed) {
    return new Release(claim, committed ? Kind.SETTLED : Kind.OUTDATED, null);
  }

  static Release unavailable(Claim claim, @Nullable String reason) {
    return new Release(claim, Kind.PUT_OFF, reason);
  }
}
