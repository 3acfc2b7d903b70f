package io.kelpline.notifier;

import com.google.common.collect.Comparators;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.StoredFile.Completeness;
import io.kelpline.notifier.PendingLookup.Resting;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** When a file that nothing proves complete has rested long enough. It does no I/O. */
record QuietRule(Duration quietPeriod, Duration maxWait) {
  /** What a fresh look at a resting file shows. */
  enum Verdict {
    COMPLETE,
    /** Not at rest, but it has waited as long as a file may. */
    GROWING,
    CHANGING,
    /** It has holes, and has stopped changing or has waited as long as a file may. */
    INCOMPLETE,
    ALREADY_ANNOUNCED
  }

  static QuietRule of(Options options) {
    Duration quiet = options.get(NotifierOptions.QUIET_PERIOD);
    return new QuietRule(
        quiet, Comparators.max(quiet, options.get(NotifierOptions.MAX_QUIET_WAIT)));
  }

  boolean needsNoRest(StoredFile file) {
    return file.completeness() == Completeness.PROVEN
        || (file.completeness() == Completeness.UNKNOWN && quietPeriod.isZero());
  }

  Resting begin(StoredFile file, Instant now, Instant eventAt) {
    return resting(file, now, now, null, eventAt);
  }

  /** Another version starts the quiet period again; the same one does not. */
  Resting seen(Resting old, StoredFile file, Instant now, Instant eventAt) {
    boolean same = file.version().equals(old.file().version());
    return resting(
        same && !file.hasChangedSince(old.file().changedAt()) ? old.file() : file,
        same ? old.versionSeenAt() : now,
        old.waitingSince(),
        null,
        Comparators.max(old.eventAt(), eventAt));
  }

  /** The wait goes on, since the proven version may be older than the one that rests. */
  Resting overtaken(Resting old, StoredFile proven) {
    return resting(
        old.file(), old.versionSeenAt(), old.waitingSince(), proven.version(), old.eventAt());
  }

  /** After a notice of a growing file, the longest wait starts again. */
  Resting renewed(Resting old, Instant now) {
    return resting(old.file(), old.versionSeenAt(), now, old.announced(), old.eventAt());
  }

  /** The time is from before {@code current} was looked up. */
  Verdict judge(Resting resting, StoredFile current, Instant now) {
    if (current.version().equals(resting.announced())) {
      return Verdict.ALREADY_ANNOUNCED;
    }
    boolean rested =
        current.version().equals(resting.file().version())
            && !now.isBefore(resting.versionSeenAt().plus(quietPeriod));
    boolean overdue = !now.isBefore(resting.waitingSince().plus(maxWait));
    if (current.completeness() == Completeness.PARTIAL) {
      return rested || overdue ? Verdict.INCOMPLETE : Verdict.CHANGING;
    }
    if (rested || needsNoRest(current)) {
      return Verdict.COMPLETE;
    }
    return overdue ? Verdict.GROWING : Verdict.CHANGING;
  }

  private Resting resting(
      StoredFile file,
      Instant versionSeenAt,
      Instant waitingSince,
      @Nullable String announced,
      Instant eventAt) {
    Instant due = Comparators.min(versionSeenAt.plus(quietPeriod), waitingSince.plus(maxWait));
    return new Resting(file, versionSeenAt, waitingSince, announced, due, eventAt);
  }
}
