package io.kelpline.tables;

import java.io.IOException;

/** How an attempt to commit ended. */
public sealed interface CommitResult {
  /** The change is in the table. */
  record Committed() implements CommitResult {}

  /**
   * Nothing was committed, and the work must be done again on {@link TableSink#current}.
   *
   * @param what completes "another writer changed ..."
   */
  record Conflict(String what) implements CommitResult {}

  /**
   * It may have landed. Commit the same change and record again, and no other, until it is known.
   */
  record Unknown(IOException cause) implements CommitResult {}
}
