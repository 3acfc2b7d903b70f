package io.kelpline.checkpoint;

import java.util.Optional;

/**
 * Reads the ledger, from any thread. A lookup never sees part of a journal record. Once the ledger
 * is closed, reads throw {@link IllegalStateException}.
 */
public interface LedgerView {
  /** The path's record with the highest sequence. */
  Optional<FileRecord> latest(String path);

  /** Of the records that have this origin and still have content, the last to get both. */
  Optional<FileRecord> holderOf(String origin);

  /** The path's records, newest first. */
  RecordCursor history(String path);

  /**
   * The latest record of each path that has the prefix and follows {@code after}, in UTF-8 byte
   * order.
   */
  RecordCursor latestUnder(String prefix, String after);

  /** Every record, by path and then sequence. */
  RecordCursor all();

  Optional<String> setting(String key);

  /** The bytes of the local database's files, which leave out the latest changes. */
  long sizeOnDisk();

  long approximateRecords();
}
