package io.kelpline.core.notice;

import io.kelpline.core.store.StoredFile;
import java.io.Serializable;
import java.time.Instant;

/** A message on the topic. Notices are keyed by path and delivered at least once. */
public sealed interface Notice extends Serializable {
  /** See {@link io.kelpline.core.store.Location#store()}. */
  String store();

  String path();

  /** How a change came to light. */
  enum FoundBy {
    EVENT,
    SCAN
  }

  /**
   * A version is ready to load. {@code file.changedAt()} is its completion time.
   *
   * @param growing it never rested, so it may be longer by the time it is read
   */
  record File(String store, StoredFile file, FoundBy foundBy, boolean growing, Instant publishedAt)
      implements Notice {
    @Override
    public String path() {
      return file.path();
    }

    /** The same news, of another version. */
    public File about(StoredFile other) {
      return new File(store, other, foundBy, growing, publishedAt);
    }
  }

  /** The file at a path is gone. */
  record Deleted(String store, String path, Instant publishedAt) implements Notice {}

  /** Events below a folder may have been lost between two times. */
  record Gap(String store, String path, Instant from, Instant to) implements Notice {}
}
