package io.kelpline.checkpoint;

import java.util.Iterator;

/**
 * Records, fetched a page at a time. It may stay open for hours: it holds nothing back, and later
 * pages show later changes.
 */
public interface RecordCursor extends Iterator<FileRecord>, AutoCloseable {
  @Override
  void close();
}
