package io.kelpline.core.store;

import java.io.Serializable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * One version of a file. An event, a lookup and a listing give it the same version and origin.
 *
 * @param version a {@link Fingerprint} that changes with the content and survives a rename
 * @param origin a {@link Fingerprint} that survives a rename and growth, but may be reused
 * @param md5 in hex, if the store has one; it can be stale
 * @param createdAt if the store reuses origins, and knows it; never after {@code changedAt}
 * @param modifiedAt as the writer set it, which proves nothing
 * @param changedAt when the store last saw the file change, as far as it knows
 */
public record StoredFile(
    String path,
    long size,
    String version,
    String origin,
    @Nullable String md5,
    @Nullable Instant createdAt,
    Instant modifiedAt,
    Instant changedAt,
    Completeness completeness)
    implements Entry, Serializable {

  /** The same version, as it is known from elsewhere to have been completed. */
  public StoredFile completedAt(Instant at, Completeness known) {
    return new StoredFile(path, size, version, origin, md5, createdAt, modifiedAt, at, known);
  }

  /**
   * Whether it can be the file that had an origin at a time, and is not one that was given that
   * origin later. Notices and the ledger keep only milliseconds.
   */
  public boolean mayHaveHad(String earlierOrigin, Instant at) {
    return origin.equals(earlierOrigin)
        && (createdAt == null || !createdAt.truncatedTo(ChronoUnit.MILLIS).isAfter(at));
  }

  /** What the store can tell of whether the writer is done. */
  public enum Completeness {
    /** Written in one piece, or renamed into place. */
    PROVEN,
    /** Only a time without changes can suggest it. */
    UNKNOWN,
    /** Some bytes are not there yet. */
    PARTIAL
  }
}
