package io.kelpline.checkpoint;

import java.util.Map;

/**
 * Gives causes to the reasons of format 1, which stored only their words. These are the words of
 * release 0.1.0, so they never change.
 */
final class Format1Reasons {
  private static final Map<String, Cause> BY_BEGINNING =
      Map.of(
          "it was there before the first start", Cause.LEFT_OUT,
          "other content was loaded under this name", Cause.CHANGE_IGNORED,
          "the table has rows of another version", Cause.UNEXPLAINED,
          "the same bytes were loaded before", Cause.SAME_BYTES,
          "renamed from ", Cause.RENAMED_FROM,
          "renamed to ", Cause.RENAMED_TO,
          "it grew; these are its new rows", Cause.GREW,
          "it grew, but by no row", Cause.GREW,
          "its rows were found in the table", Cause.ADOPTED,
          "found in the table when the ledger was rebuilt", Cause.STAND_IN);

  private Format1Reasons() {}

  static Reason of(Status status, String text) {
    return new Reason(cause(status, text), text);
  }

  private static Cause cause(Status status, String text) {
    // A failure may quote the file, so its words prove nothing.
    if (status == Status.FAILED) {
      return Cause.UNREADABLE;
    }
    if (status == Status.MISSING) {
      return Cause.DELETED_UNREAD;
    }
    if (status == Status.SUPERSEDED) {
      return Cause.OVERWRITTEN_UNREAD;
    }
    for (Map.Entry<String, Cause> wording : BY_BEGINNING.entrySet()) {
      if (text.startsWith(wording.getKey())) {
        return wording.getValue();
      }
    }
    // What is left: the refusals of a name or format, and "...; its rows were replaced".
    return status == Status.SKIPPED ? Cause.OTHER_FORMAT : Cause.REPLACED;
  }
}
