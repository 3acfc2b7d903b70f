package io.kelpline.cli.http;

import io.kelpline.core.metrics.Metrics;
import java.time.Instant;
import java.util.Optional;

/**
 * One of the pipelines of a process, as the HTTP endpoint shows it. Its health is its own, without
 * that of the parts that it shares.
 */
public interface ShownPipeline extends Health {
  /** The value of its metrics' {@code pipeline} label, or {@link Metrics#LONE}. Anyone sees it. */
  String name();

  /** Why it does not run, as a whole sentence with the way out. It may name a file. */
  Optional<String> problem();

  /** While it has a problem: since when it has not run. */
  Instant idleSince();

  /** Whether it was told not to run, which is no problem. */
  default boolean isSuspended() {
    return false;
  }

  /** Empty while it does not run. */
  Optional<FileAnswers> files();
}
