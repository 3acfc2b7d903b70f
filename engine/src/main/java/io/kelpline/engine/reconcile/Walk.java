package io.kelpline.engine.reconcile;

import io.kelpline.core.Outages;
import io.kelpline.core.store.Bin;
import io.kelpline.core.store.Entry;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.notifier.MarkerPaths;
import io.kelpline.notifier.PathFilter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lists a source depth first with folders in order of name, so a folder marks how far it has come.
 * It keeps no file, and a bounded number of one folder's folders.
 */
public final class Walk {
  private static final Logger LOG = LoggerFactory.getLogger(Walk.class);
  private static final int MOST_FOLDERS_KEPT = 100_000;

  /** Sees each file, perhaps again after an outage. */
  public interface Visitor {
    void file(StoredFile file) throws IOException;

    /** Before the first file of each folder. */
    default void entering(String folder) {}

    /** A folder has a {@code _SUCCESS}. */
    default void marked(String folder) {}

    /** A folder has a {@link Bin}. */
    default void sawBinIn(String folder) throws IOException {}

    /** The store is up, but did not list this folder whole. The walk goes on. */
    default void unlistable(String folder, IOException cause) {}
  }

  /**
   * A folder to list.
   *
   * @param after set if it is listed once more, for the folders in it that follow this one
   */
  private record Step(String folder, @Nullable String after) {}

  private final FileStore store;
  private final PathFilter filter;
  private final Outages outages;
  private final Visitor visitor;
  private final int mostFoldersKept;
  private final Set<String> doneFirst = new HashSet<>();

  public Walk(FileStore store, PathFilter filter, Outages outages, Visitor visitor) {
    this(store, filter, outages, visitor, MOST_FOLDERS_KEPT);
  }

  Walk(FileStore store, PathFilter filter, Outages outages, Visitor visitor, int mostFoldersKept) {
    this.store = store;
    this.filter = filter;
    this.outages = outages;
    this.visitor = visitor;
    this.mostFoldersKept = mostFoldersKept;
  }

  public void all() {
    all(List.of(), store.source().path());
  }

  /**
   * Visits every file once.
   *
   * @param urgent folders whose own files go first
   * @param from the folder to go on from; those before it come last
   */
  void all(List<String> urgent, String from) {
    for (String folder : urgent) {
      list(new Step(folder, null), visitor);
      doneFirst.add(folder);
    }
    descend(
        folder -> !isBefore(folder, from),
        folder -> !isBefore(folder, from) || isAbove(folder, from));
    descend(folder -> isBefore(folder, from), folder -> isBefore(folder, from));
  }

  private void descend(Predicate<String> visits, Predicate<String> enters) {
    Deque<Step> stack = new ArrayDeque<>(List.of(new Step(store.source().path(), null)));
    while (!stack.isEmpty()) {
      Step step = stack.pop();
      if (enters.test(step.folder)) {
        boolean wanted =
            step.after == null && visits.test(step.folder) && !doneFirst.contains(step.folder);
        NavigableSet<String> folders = list(step, wanted ? visitor : file -> {});
        if (folders.size() == mostFoldersKept) {
          stack.push(new Step(step.folder, folders.last()));
        }
        folders.descendingSet().forEach(folder -> stack.push(new Step(folder, null)));
      }
    }
  }

  private NavigableSet<String> list(Step step, Visitor files) {
    NavigableSet<String> folders = new TreeSet<>();
    outages.run(
        "list the folder",
        step.folder,
        () -> {
          IOException failure = listOnce(step, files, folders);
          if (failure != null && Outages.retryCanHelp(failure)) {
            // The store may have been down for just that moment.
            store.check();
            failure = listOnce(step, files, folders);
          }
          if (failure != null) {
            store.check();
            report(step.folder, failure);
          }
        });
    return folders;
  }

  /** Returns the listing's own failure, and throws the visitor's. */
  private @Nullable IOException listOnce(Step step, Visitor files, NavigableSet<String> folders)
      throws IOException {
    files.entering(step.folder);
    boolean visiting = false;
    try (FileStore.Listing listing = store.list(step.folder)) {
      for (Entry entry = listing.next(); entry != null; entry = listing.next()) {
        if (Thread.currentThread().isInterrupted()) {
          throw new CancellationException("Stopped while listing");
        }
        if (entry instanceof StoredFile file) {
          if (filter.accepts(file)) {
            visiting = true;
            files.file(file);
            visiting = false;
          } else if (MarkerPaths.isMarker(file.path())) {
            files.marked(MarkerPaths.folderOf(file.path()));
          }
        } else if (Bin.isBin(entry.path())) {
          visiting = true;
          files.sawBinIn(Bin.folderOf(entry.path()));
          visiting = false;
        } else if (filter.enters(entry.path())
            && (step.after == null || entry.path().compareTo(step.after) > 0)
            && folders.add(entry.path())
            && folders.size() > mostFoldersKept) {
          folders.pollLast();
        }
      }
      return null;
    } catch (IOException e) {
      if (visiting) {
        throw e;
      }
      return e;
    }
  }

  private void report(String folder, IOException cause) {
    // Every ext4 volume has one that only root may enter.
    if (!folder.endsWith("/lost+found")) {
      LOG.warn("Files in {} may not be loaded: {}.", folder, Outages.describe(cause));
      visitor.unlistable(folder, cause);
    }
  }

  // With the slash sorting first, the order of paths is the order of the walk.
  private static boolean isBefore(String folder, String other) {
    return folder.replace('/', '\0').compareTo(other.replace('/', '\0')) < 0;
  }

  private static boolean isAbove(String folder, String other) {
    return folder.equals("/") || other.startsWith(folder + "/");
  }
}
