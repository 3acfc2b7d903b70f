package io.kelpline.notifier;

import com.google.common.collect.Comparators;
import io.kelpline.core.Outages;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Entry;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.StoredFile;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the {@code _SUCCESS} that completes a file. Age is the modification time, the only time on
 * which an event and a listing agree. For one thread.
 */
final class Markers {
  private static final Logger LOG = LoggerFactory.getLogger(Markers.class);
  private static final Duration MEMORY = Duration.ofSeconds(1);

  private final FileStore store;
  private final PathFilter filter;
  private final CompletionModes modes;
  private final List<String> tableFolders;
  private final Clock clock;

  // The files of a folder come together, and would each look up the same markers.
  private final Map<String, Optional<StoredFile>> recent = new HashMap<>();
  private Instant recentSince = Instant.EPOCH;

  Markers(FileStore store, PathFilter filter, Options options, Clock clock) {
    this.store = store;
    this.filter = filter;
    modes = options.get(NotifierOptions.COMPLETION);
    tableFolders =
        options
            .find(NotifierOptions.TABLE_FOLDERS)
            .orElse(options.get(NotifierOptions.TABLE_PER_FOLDER) ? List.of("*") : List.of());
    this.clock = clock;
  }

  boolean isMarker(String path) {
    return MarkerPaths.isMarker(path) && modes.usesMarkers() && filter.enters(folderOf(path));
  }

  boolean areNeededBy(String path) {
    return modes.needsMarker(store.source().relative(path));
  }

  /** The file with its completion time, if a marker completes it. */
  Optional<StoredFile> complete(StoredFile file) throws IOException {
    for (String folder : MarkerPaths.upFrom(MarkerPaths.folderOf(file.path()), sourceOf(file))) {
      Optional<StoredFile> completed =
          lookUp(MarkerPaths.in(folder)).flatMap(marker -> completeBy(marker, file));
      if (completed.isPresent()) {
        return completed;
      }
    }
    return Optional.empty();
  }

  /**
   * Lists every file that the marker at a path completes, also beside a folder that fails.
   *
   * @throws IOException if another try may find more
   */
  void sweep(String markerPath, Consumer<StoredFile> completed) throws IOException {
    recent.remove(markerPath);
    Optional<StoredFile> marker = lookUp(markerPath);
    if (marker.isEmpty()) {
      return;
    }
    IOException failure = null;
    Deque<String> folders = new ArrayDeque<>(List.of(folderOf(markerPath)));
    while (!folders.isEmpty()) {
      try {
        sweep(folders.remove(), marker.get(), completed, folders);
      } catch (IOException e) {
        if (Outages.retryCanHelp(e)) {
          store.check();
          failure = e;
        } else {
          LOG.warn("Some files are left for a later scan: {}.", Outages.describe(e));
        }
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  private void sweep(
      String folder, StoredFile marker, Consumer<StoredFile> completed, Deque<String> subfolders)
      throws IOException {
    try (FileStore.Listing listing = store.list(folder)) {
      for (Entry entry = listing.next(); entry != null; entry = listing.next()) {
        if (entry instanceof StoredFile file) {
          if (filter.accepts(file)
              && areNeededBy(file.path())
              && sourceOf(file).contains(marker.path())) {
            completeBy(marker, file).ifPresent(completed);
          }
        } else if (filter.enters(entry.path())) {
          subfolders.add(entry.path());
        }
      }
    }
  }

  /** The folder of the file's table. A marker above it is another job's, and no scan sees it. */
  private Location sourceOf(StoredFile file) {
    String relative = store.source().relative(file.path());
    int longest = 0;
    for (String folder : tableFolders) {
      boolean isEach = folder.endsWith("*");
      String prefix = isEach ? folder.substring(0, folder.length() - 1) : folder + "/";
      if (relative.startsWith(prefix)) {
        longest =
            Math.max(longest, isEach ? relative.indexOf('/', prefix.length()) : folder.length());
      }
    }
    return longest == 0 ? store.source() : store.source().child(relative.substring(0, longest));
  }

  private Optional<StoredFile> lookUp(String markerPath) throws IOException {
    Instant now = clock.instant();
    if (Duration.between(recentSince, now).abs().compareTo(MEMORY) >= 0) {
      recent.clear();
      recentSince = now;
    }
    Optional<StoredFile> marker =
        recent.containsKey(markerPath) ? recent.get(markerPath) : store.stat(markerPath);
    recent.put(markerPath, marker);
    return marker;
  }

  private static Optional<StoredFile> completeBy(StoredFile marker, StoredFile file) {
    if (file.completeness() == StoredFile.Completeness.PARTIAL
        || marker.modifiedAt().isBefore(file.modifiedAt())) {
      return Optional.empty();
    }
    return Optional.of(
        file.completedAt(
            Comparators.max(file.changedAt(), marker.changedAt()), StoredFile.Completeness.PROVEN));
  }

  private static String folderOf(String path) {
    return path.substring(0, Math.max(1, path.lastIndexOf('/')));
  }
}
