package io.kelpline.tables;

import java.io.IOException;
import java.time.Instant;

/** Keeps a table quick to read and write, beside the commits and not in their way. One thread. */
public interface TableUpkeep {
  /**
   * Reads the table again if another writer has added to it, which tells an idle driver of a fence.
   */
  void noticeOtherWriters() throws IOException;

  /** Whether enough has been committed since the last {@link #compact}. */
  boolean isDue();

  /** Merges small data files and the table's own metadata. */
  void compact() throws IOException;

  /**
   * Deletes metadata past the table's retention, and Kelpline's own data files that no version
   * within it needs.
   *
   * @param inFlightSince data files written from then on may yet be committed, and stay
   */
  void sweep(Instant now, Instant inFlightSince) throws IOException;
}
