package io.kelpline.notifier;

import io.kelpline.core.pending.PendingFile;
import io.kelpline.core.store.StoredFile;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Something to look up in the store once it is due. Each kind exists once per path. */
sealed interface PendingLookup {
  String path();

  Instant due();

  /** The store's time of the event behind it, which a notifier must be able to see again. */
  Instant eventAt();

  /** The file that waits for it, if one does. */
  default Optional<PendingFile> pending() {
    return Optional.empty();
  }

  /**
   * A file that has to rest.
   *
   * @param versionSeenAt when this version was first seen, by our clock
   * @param waitingSince when the first version that is still unannounced was seen
   * @param announced a version that was proven and went ahead in the meantime
   */
  record Resting(
      StoredFile file,
      Instant versionSeenAt,
      Instant waitingSince,
      @Nullable String announced,
      Instant due,
      Instant eventAt)
      implements PendingLookup {
    @Override
    public String path() {
      return file.path();
    }

    @Override
    public Optional<PendingFile> pending() {
      return announced == null
          ? Optional.of(PendingFile.of(file, PendingFile.Awaited.QUIET_PERIOD, waitingSince))
          : Optional.empty();
    }
  }

  /** A path that was reported gone. */
  record Deletion(String path, Instant due, Instant eventAt) implements PendingLookup {}

  /** A file that is complete if a marker covers it. */
  record MarkerLookup(StoredFile file, Instant due, Instant eventAt) implements PendingLookup {
    @Override
    public String path() {
      return file.path();
    }

    @Override
    public Optional<PendingFile> pending() {
      return Optional.of(PendingFile.of(file, PendingFile.Awaited.MARKER, due));
    }
  }

  /** A marker that has arrived, and completes the files beside and below it. */
  record MarkerSweep(String path, Instant due, Instant eventAt) implements PendingLookup {}
}
