package io.kelpline.engine.identity;

import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Reason;
import io.kelpline.checkpoint.RowSet;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What a delivery that comes again is.
 *
 * @param loaded beside the last delivery that was loaded there
 * @param held beside a held one from which it is not apart, if there is one
 * @param heldAge which of the held ones that is, counting from the newest
 * @param leftOut columns that {@code loaded} was counted without, as no whole rows matched
 * @param blind there was an earlier delivery, but its rows have been handed on
 */
public record Comparison(
    Overlap loaded, @Nullable Overlap held, int heldAge, List<String> leftOut, boolean blind) {
  /** Ends the reason for a held file that has no rows to take the place of, as in a Spark query. */
  public static final String ADD_OR_LEAVE_OUT =
      "To add its rows, run `kelpline retry --as append`; to leave them out, `kelpline retry -o onChange=ignore`.";

  private static final int MOST_COLUMNS_NAMED = 3;

  /** What becomes of its rows. */
  public enum Result {
    /** It holds every earlier row, and each is to be in the table once. */
    EXTENDS,
    ADDED,
    HELD
  }

  public static Comparison of(Overlap loaded) {
    return without(List.of(), loaded);
  }

  public static Comparison without(List<String> columns, Overlap loaded) {
    return new Comparison(loaded, null, 0, columns, /* blind= */ false);
  }

  /** Where no rows are kept to compare with. */
  public static Comparison withoutRows(boolean hasEarlier) {
    return new Comparison(new Overlap(0, 0, 0, 0, 0), null, 0, List.of(), hasEarlier);
  }

  public Comparison withHeld(Overlap overlap, int age) {
    return new Comparison(loaded, overlap, age, leftOut, blind);
  }

  public Result result() {
    if (loaded.holdsEveryEarlierRow() && leftOut.isEmpty()) {
      return Result.EXTENDS;
    }
    return loaded.isApart() && held == null && !blind ? Result.ADDED : Result.HELD;
  }

  /** See {@link Succession#of}. */
  public List<RowSet> succession(List<RowSet> lastLoaded, List<List<FileRecord>> heldThere) {
    return Succession.of(lastLoaded, heldThere, held == null ? null : heldThere.get(heldAge));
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
    if (blind) {
      return new Reason(
          Cause.OVERLAPS,
          "%s has other bytes than came before %s, and the query cannot give those rows back. %s"
              .formatted(subject, where, ADD_OR_LEAVE_OUT));
    }
    Overlap overlap = held != null ? held : loaded;
    return new Reason(
        Cause.OVERLAPS,
        String.format(
            Locale.ROOT,
            "%s repeats %,d of the %,d rows that %s %s%s, with %,d more. If it takes their place, run `kelpline retry --as replace`; to add all of its rows, `kelpline retry --as append`.",
            subject,
            overlap.shared(),
            overlap.earlierRows(),
            held != null ? "are held" : "were last loaded",
            where,
            exception(),
            overlap.rows() - overlap.shared()));
  }

  private String exception() {
    if (leftOut.isEmpty()) {
      return "";
    }
    int named = Math.min(leftOut.size(), MOST_COLUMNS_NAMED);
    return " (in all columns but %s%s)"
        .formatted(
            String.join(", ", leftOut.subList(0, named)),
            named < leftOut.size() ? " and %d others".formatted(leftOut.size() - named) : "");
  }
}
