package io.kelpline.filer;

import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The entries of a folder by name, a page at a time: one call would stop silently at 100,000. */
public final class Pages {
  private static final int PAGE_SIZE = 1024;

  private final Filers filers;
  private final String folder;
  private Iterator<FilerEntry> page = Collections.emptyIterator();
  private String lastName;
  private boolean isLastPage;

  Pages(Filers filers, String folder, String afterName) {
    lastName = afterName;
    this.filers = filers;
    this.folder = folder;
  }

  /** The next entry, or null at the end. */
  public @Nullable FilerEntry next() throws IOException {
    if (!page.hasNext() && !isLastPage) {
      Filer.Page fetched = filers.any(filer -> filer.page(folder, lastName, PAGE_SIZE));
      isLastPage = fetched.isLast();
      page = fetched.entries().iterator();
    }
    if (!page.hasNext()) {
      return null;
    }
    FilerEntry entry = page.next();
    lastName = entry.node().getName();
    return entry;
  }
}
