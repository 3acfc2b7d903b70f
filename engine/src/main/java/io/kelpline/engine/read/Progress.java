package io.kelpline.engine.read;

import com.google.common.base.Throwables;
import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.Reason;
import io.kelpline.core.Outages;
import io.kelpline.engine.identity.Outcome;
import io.kelpline.engine.identity.Plan;
import io.kelpline.formats.Part;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** What a task reports of one piece of work. */
public sealed interface Progress extends Serializable {
  static boolean hasRows(@Nullable Progress progress) {
    return progress instanceof Done done
        && done.outcome() instanceof Outcome.Read read
        && read.rows() > 0;
  }

  record Done(Outcome outcome) implements Progress {}

  /** A large file can now be read in these parts. */
  record Surveyed(Plan plan, List<Part> parts) implements Progress {}

  /**
   * Read it again when the table has these schemas.
   *
   * @param resumable it was read to its end, which is the end of a row
   */
  record Drifted(List<StructType> wanted, boolean resumable) implements Progress {}

  /** Its rows were compared and dropped, and it is to be read under this plan instead. */
  record Replanned(Plan plan) implements Progress {}

  /** The store is up but did not give this file. That says nothing about the file: try again. */
  record Unavailable(String reason) implements Progress {}

  /** The store kept it waiting for longer than this task's patience. */
  record Stalled() implements Progress {}

  /** The task ended early, so that stalled files would not hold up those that were read. */
  record NotTried() implements Progress {}

  /** It takes longer than its share of this task. */
  record Slow() implements Progress {}

  /**
   * Reading crashed, which other files or tasks may have caused.
   *
   * @param reason what to record if the file is to blame
   * @param conclusive one such crash alone is enough to blame it
   */
  record Crashed(Reason reason, boolean conclusive) implements Progress {
    public static final Reason KILLS =
        new Reason(
            Cause.EXHAUSTED_RESOURCES,
            "the process that read it died three times while it was read alone. Give that process more memory or split the file, then run `kelpline retry`.");

    static Crashed by(Throwable error) {
      Reason reason =
          Throwables.getCausalChain(error).stream().anyMatch(OutOfMemoryError.class::isInstance)
              ? new Reason(
                  Cause.EXHAUSTED_RESOURCES,
                  "reading it ran out of memory. Give Kelpline a larger heap or make its records smaller, then run `kelpline retry`.")
              : new Reason(
                  Cause.UNREADABLE,
                  "loading it failed with an unexpected %s (%s). Write the file again, or report this as a bug."
                      .formatted(error.getClass().getSimpleName(), Outages.describe(error)));
      return new Crashed(reason, /* conclusive= */ true);
    }
  }
}
