package io.kelpline.filer;

import io.kelpline.core.store.Location;
import io.kelpline.core.store.StoreEvent;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.StoredFile.Completeness;
import io.kelpline.filer.wire.Wire;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;

/** Turns the filer's events into those of one source. */
final class Changes {
  private final Location source;
  private final Namespace namespace;
  private final Filer filer;

  Changes(Location source, Namespace namespace, Filer filer) {
    this.source = source;
    this.namespace = namespace;
    this.filer = filer;
  }

  /** The filer matches it as text, so without the slash {@code /in} would match {@code /input}. */
  String pathPrefix() {
    return source.prefix();
  }

  void report(Wire.Event event, Consumer<StoreEvent> listener) throws IOException {
    Wire.Change change = event.getChange();
    Instant at = Instant.ofEpochSecond(0, event.getAtNs());
    FilerEntry before = FilerEntry.in(event.getFolder(), change.getBefore());
    FilerEntry after =
        FilerEntry.in(
            change.getFolderAfter().isEmpty() ? event.getFolder() : change.getFolderAfter(),
            change.getAfter());
    boolean left = change.hasBefore() && !(change.hasAfter() && before.path().equals(after.path()));

    if (change.hasAfter() && source.contains(after.path())) {
      String latest = namespace.latestIn(after);
      if (namespace.isPlainFile(after)) {
        StoredFile file = after.asFile(after.path());
        if (!left && !file.hasOwnOrigin() && isNewContent(file, change, before)) {
          // So it is not an equal file that was renamed, which only the event can tell.
          file = file.withCreatedAt(at);
        }
        listener.accept(changed(file, completeness(file, change, left), at));
      } else if (left ? !latest.isEmpty() : !latest.equals(namespace.latestIn(before))) {
        // Not at the version's own event: until this one, a lookup still finds the version before.
        reportObject(Namespace.keyOf(after), latest, at, listener);
      }
    }
    if (left && source.contains(before.path())) {
      if (namespace.isPlainFile(before)) {
        listener.accept(new StoreEvent.Removed(before.path(), at));
      } else if (!namespace.latestIn(before).isEmpty()) {
        reportObject(Namespace.keyOf(before), "", at, listener);
      } else if (before.path().equals(namespace.bucketOf(before.path()))) {
        // A bucket can be dropped whole, with no event for its files.
        listener.accept(new StoreEvent.Lost(at, at));
      }
    }
  }

  private static boolean isNewContent(StoredFile file, Wire.Change change, FilerEntry before) {
    return file.size() > 0
        && !(change.hasBefore() && before.asFile(file.path()).version().equals(file.version()));
  }

  private void reportObject(String key, String latest, Instant at, Consumer<StoreEvent> listener)
      throws IOException {
    Optional<StoredFile> file = namespace.fileAt(filer, key, latest);
    listener.accept(
        file.isPresent()
            ? changed(file.get(), file.get().completeness(), at)
            : new StoreEvent.Removed(key, at));
  }

  /** An event knows more than its entry: what was there before. */
  private static Completeness completeness(StoredFile file, Wire.Change change, boolean renamed) {
    if (file.completeness() == Completeness.PARTIAL) {
      return Completeness.PARTIAL;
    }
    if (renamed || Writers.isWebDavClose(change.getBefore(), change.getAfter())) {
      return Completeness.PROVEN;
    }
    return Writers.keptStaleMd5(change.getBefore(), change.getAfter())
        ? Completeness.UNKNOWN
        : file.completeness();
  }

  private static StoreEvent changed(StoredFile file, Completeness completeness, Instant at) {
    return new StoreEvent.Changed(file.completedAt(at, completeness), at);
  }
}
