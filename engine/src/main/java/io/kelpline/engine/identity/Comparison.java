package io.kelpline.engine.identity;

import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.Reason;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What a delivery that comes again is.
 *
 * @param loaded beside the last delivery that was loaded there
 * @param held beside a held one from which it is not apart, if there is one
 */
public record Comparison(Overlap loaded, @Nullable Overlap held) {
  /** What becomes of its rows. */
  public enum Result {
    /** It holds every earlier row, and each is to be in the table once. */
    EXTENDS,
    ADDED,
    HELD
  }

  public Result result() {
    if (loaded.holdsEveryEarlierRow()) {
      return Result.EXTENDS;
    }
    return loaded.isApart() && held == null ? Result.ADDED : Result.HELD;
  }

  /** Why a file is held. */
  public Reason reasonForFile() {
    return reason("it", "under this name");
  }

  /** Why each part of a folder is held. */
  public Reason reasonForFolder() {
    return reason("its folder was delivered again, and", "there");
  }

  private Reason reason(String subject, String where) {
    Overlap overlap = loaded.isApart() && held != null ? held : loaded;
    return new Reason(
        Cause.OVERLAPS,
        String.format(
            Locale.ROOT,
            "%s repeats %,d of the %,d rows that %s %s, with %,d more. If it takes their place, run `kelpline retry --as replace`; to add all of its rows, `kelpline retry --as append`.",
            subject,
            overlap.shared(),
            overlap.earlierRows(),
            overlap.equals(held) && loaded.isApart() ? "are held" : "were last loaded",
            where,
            overlap.rows() - overlap.shared()));
  }
}
