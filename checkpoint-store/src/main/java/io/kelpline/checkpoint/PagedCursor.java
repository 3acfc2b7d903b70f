package io.kelpline.checkpoint;

import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** A cursor that holds nothing native, so neither a forgotten one nor a closed ledger can harm. */
final class PagedCursor implements RecordCursor {
  /** The records that follow one, or the first; none at the end. */
  interface Pages {
    List<FileRecord> after(@Nullable FileRecord last);
  }

  private final Pages pages;
  private Iterator<FileRecord> page;
  private @Nullable FileRecord last;
  private boolean ended;

  PagedCursor(Pages pages) {
    this.pages = pages;
    page = pages.after(null).iterator();
    ended = !page.hasNext();
  }

  @Override
  public boolean hasNext() {
    if (!ended && !page.hasNext()) {
      page = pages.after(last).iterator();
      ended = !page.hasNext();
    }
    return !ended;
  }

  @Override
  public FileRecord next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    last = page.next();
    return last;
  }

  @Override
  public void close() {
    ended = true;
  }
}
