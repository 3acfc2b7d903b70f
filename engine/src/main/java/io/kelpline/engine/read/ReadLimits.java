package io.kelpline.engine.read;

import java.io.Serializable;
import java.time.Duration;

/**
 * How long one file may hold up the task that reads it.
 *
 * @param slice the CPU time after which it is {@link Progress.Slow}
 * @param partitions how many it may have rows for before it is slow too, as each costs a data file
 * @param patience the wait for the store after which it is {@link Progress.Stalled}
 * @param spin the CPU time without a byte read or a row given after which it fails
 */
public record ReadLimits(Duration slice, int partitions, Duration patience, Duration spin)
    implements Serializable {
  /** Longer than any read, and short enough to count in nanoseconds. */
  public static final Duration NONE = Duration.ofDays(36_500);

  /** For files that have to be read together, however long each takes. */
  public static ReadLimits unhurried(Duration spin) {
    return new ReadLimits(NONE, Integer.MAX_VALUE, NONE, spin);
  }
}
