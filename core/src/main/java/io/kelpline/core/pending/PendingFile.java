package io.kelpline.core.pending;

import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.StoredFile;
import java.time.Instant;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A version that a part of the process knows of, and that has not landed.
 *
 * @param since when it came to the place that has it now
 * @param knownSince when it came to the first
 * @param detail the store's error, for {@link Awaited#STORE}
 */
public record PendingFile(
    String path,
    String version,
    Awaited awaited,
    Instant since,
    Instant knownSince,
    @Nullable String detail) {

  /** As the metrics group them. */
  public enum Stage {
    INCOMPLETE,
    UNPUBLISHED,
    QUEUED,
    UNAVAILABLE
  }

  /** What a file waits for, in the order of its way. */
  public enum Awaited {
    QUIET_PERIOD(Stage.INCOMPLETE),
    MISSING_BYTES(Stage.INCOMPLETE),
    MARKER(Stage.INCOMPLETE),
    KAFKA(Stage.UNPUBLISHED),
    FIRST_SCAN(Stage.QUEUED),
    TURN(Stage.QUEUED),
    REST_OF_FOLDER(Stage.QUEUED),
    COMMIT(Stage.QUEUED),
    STORE(Stage.UNAVAILABLE);

    private final Stage stage;

    Awaited(Stage stage) {
      this.stage = stage;
    }

    public Stage stage() {
      return stage;
    }
  }

  public static PendingFile of(StoredFile file, Awaited awaited, Instant since) {
    return new PendingFile(file.path(), file.version(), awaited, since, since, null);
  }

  /** Those of the notices that are of files. */
  public static Stream<PendingFile> among(Stream<? extends Notice> notices, Awaited awaited) {
    return notices
        .filter(Notice.File.class::isInstance)
        .map(Notice.File.class::cast)
        .map(notice -> of(notice.file(), awaited, notice.publishedAt()));
  }

  public PendingFile awaiting(Awaited other, @Nullable String detail) {
    return new PendingFile(path, version, other, since, knownSince, detail);
  }

  /** As it is, but known for as long as the other. */
  PendingFile noLaterThan(PendingFile other) {
    return other.knownSince.isBefore(knownSince)
        ? new PendingFile(path, version, awaited, since, other.knownSince, detail)
        : this;
  }
}
