package io.kelpline.engine.reconcile;

import io.kelpline.core.Outages;
import io.kelpline.core.store.Entry;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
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

/**
 * Lists a source depth first with folders in order of name, so a folder marks how far it has come.
 */
public final class Walk {
  /** Sees each file, perhaps again after an outage. */
  public interface Visitor {
    void file(StoredFile file) throws IOException;

    /** Before the first file of each folder. */
    default void entering(String folder) throws IOException {}
  }

  private final FileStore store;
  private final PathFilter filter;
  private final Outages outages;
  private final Visitor visitor;
  private final Set<String> doneFirst = new HashSet<>();

  public Walk(FileStore store, PathFilter filter, Outages outages, Visitor visitor) {
    this.store = store;
    this.filter = filter;
    this.outages = outages;
    this.visitor = visitor;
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
      list(folder, visitor);
      doneFirst.add(folder);
    }
    String root = store.source().path();
    descend(
        root,
        folder -> !isBefore(folder, from),
        folder -> !isBefore(folder, from) || isAbove(folder, from));
    descend(root, folder -> isBefore(folder, from), folder -> isBefore(folder, from));
  }

  private void descend(String root, Predicate<String> visits, Predicate<String> enters) {
    Deque<String> stack = new ArrayDeque<>(List.of(root));
    while (!stack.isEmpty()) {
      String folder = stack.pop();
      if (enters.test(folder)) {
        boolean wanted = visits.test(folder) && !doneFirst.contains(folder);
        list(folder, wanted ? visitor : file -> {}).descendingSet().forEach(stack::push);
      }
    }
  }

  private NavigableSet<String> list(String folder, Visitor files) {
    return outages.get(
        "list " + folder,
        () -> {
          TreeSet<String> folders = new TreeSet<>();
          files.entering(folder);
          try (FileStore.Listing listing = store.list(folder)) {
            for (Entry entry = listing.next(); entry != null; entry = listing.next()) {
              if (Thread.currentThread().isInterrupted()) {
                throw new CancellationException("Stopped while listing");
              }
              if (entry instanceof StoredFile file) {
                if (filter.accepts(file)) {
                  files.file(file);
                }
              } else if (filter.enters(entry.path())) {
                folders.add(entry.path());
              }
            }
          }
          return folders;
        });
  }

  // With the slash sorting first, the order of paths is the order of the walk.
  private static boolean isBefore(String folder, String other) {
    return folder.replace('/', '\0').compareTo(other.replace('/', '\0')) < 0;
  }

  private static boolean isAbove(String folder, String other) {
    return folder.equals("/") || other.startsWith(folder + "/");
  }
}
