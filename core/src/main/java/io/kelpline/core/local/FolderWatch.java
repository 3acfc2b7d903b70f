package io.kelpline.core.local;

import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;
import static java.nio.file.StandardWatchEventKinds.OVERFLOW;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.kelpline.core.Outages;
import io.kelpline.core.store.Bin;
import io.kelpline.core.store.Entry;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoreEvent;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.UnreadableFileException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One watch of a tree. An event only says where to look: what is reported is what is there. */
final class FolderWatch implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(FolderWatch.class);

  /** How long a removal waits for the other half of a rename. */
  private static final Duration RENAME_WINDOW = Duration.ofMillis(50);

  private static final Duration IDLE_CHECK = Duration.ofMillis(250);
  private static final Duration AFTER_OVERFLOW = Duration.ofMillis(500);
  private static final Duration WHILE_UNWATCHED = Duration.ofSeconds(5);

  private static final int ENTRIES_AT_A_TIME = 256;

  private record Departure(String path, Map<WatchKey, String> folders, long dueNanos) {}

  private final LocalStore store;
  private final String root;
  private final WatchedFolders.Registrar registrar;
  private final Consumer<StoreEvent> listener;
  private final WatchService service;
  private final WatchedFolders folders = new WatchedFolders();
  private final Deque<Departure> departures = new ArrayDeque<>();

  /** Folders whose events were dropped, or that could not be watched. */
  private final Set<String> blind = new HashSet<>();

  private long repairDueNanos;
  private @Nullable Adoption repair;
  private boolean warned;
  private @Nullable StoredFile lastReported;
  private Instant coveredUntil = Instant.now();

  FolderWatch(LocalStore store, WatchedFolders.Registrar registrar, Consumer<StoreEvent> listener)
      throws IOException {
    this.store = store;
    this.root = store.source().path();
    this.registrar = registrar;
    this.listener = listener;
    this.service = Names.resolve(root).getFileSystem().newWatchService();
  }

  void run(Optional<Instant> since) throws IOException, InterruptedException {
    store.check();
    Object identity = rootIdentity();
    adopt(root, false);
    listener.accept(new StoreEvent.Subscribed(Instant.now()));
    since.ifPresent(from -> listener.accept(new StoreEvent.Lost(from, Instant.now())));
    while (true) {
      Duration wait = departures.isEmpty() ? IDLE_CHECK : RENAME_WINDOW;
      Instant polledAt = Instant.now();
      long polledNanos = System.nanoTime();
      WatchKey key = service.poll(repair == null ? wait.toMillis() : 0, MILLISECONDS);
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      // A new folder can get the old one's inode, but not its key.
      if (!Objects.equals(identity, rootIdentity())
          || !(folders.isWatched(root) || blind.contains(root) || repair != null)) {
        throw new IOException("the folder %s was replaced".formatted(root));
      }
      if (key != null) {
        handle(key);
      } else if (blind.isEmpty() && repair == null && departures.isEmpty()) {
        coveredUntil = polledAt;
      }
      settleDepartures(polledNanos);
      repairALittle();
    }
  }

  private @Nullable Object rootIdentity() throws IOException {
    return Files.readAttributes(Names.resolve(root), BasicFileAttributes.class).fileKey();
  }

  private void handle(WatchKey key) throws IOException {
    List<WatchEvent<?>> events = key.pollEvents();
    boolean alive = key.reset();
    String folder = folders.pathOf(key);
    if (folder == null) {
      return;
    }
    Path directory = Names.resolve(folder);
    Set<String> reported = new HashSet<>();
    for (WatchEvent<?> event : events) {
      if (event.kind().equals(OVERFLOW)) {
        markBlind(folder, AFTER_OVERFLOW);
        continue;
      }
      String path = Names.child(folder, directory.resolve((Path) event.context()));
      if (event.kind().equals(ENTRY_DELETE)) {
        long due = System.nanoTime() + RENAME_WINDOW.toNanos();
        departures.add(new Departure(path, folders.subtree(path), due));
      } else if (!reported.contains(path)) {
        Entry entry = find(path);
        if (entry instanceof StoredFile file) {
          reported.add(path);
          // The look at a new file has often seen its first write already.
          if (!(event.kind().equals(ENTRY_MODIFY) && file.equals(lastReported))) {
            lastReported = file;
            listener.accept(new StoreEvent.Changed(file, Instant.now()));
          }
        } else if (entry != null
            && !(event.kind().equals(ENTRY_MODIFY) && folders.isWatched(path))) {
          adopt(path, true);
        }
      }
    }
    if (!alive) {
      folders.remove(key);
    }
  }

  private void adopt(String top, boolean reportFiles) throws IOException {
    try (var adoption = new Adoption(List.of(top), reportFiles)) {
      while (adoption.goesOn()) {
        // Its files are reported before any later event.
      }
    }
  }

  /** Watches trees, each folder before it is listed, so that no file falls between the two. */
  private final class Adoption implements Closeable {
    private final Deque<String> pending;
    private final boolean reportFiles;
    private String folder = "";
    private @Nullable String before;
    private FileStore.@Nullable Listing listing;

    Adoption(Collection<String> tops, boolean reportFiles) {
      pending = new ArrayDeque<>(tops);
      this.reportFiles = reportFiles;
    }

    /** Takes a few entries, and says whether there may be more. */
    boolean goesOn() throws IOException {
      try {
        if (listing == null) {
          folder = pending.pop();
          // It has a folder for each file, and each would cost a watch.
          if (Bin.isBin(folder)) {
            return !pending.isEmpty();
          }
          before = register(folder);
          listing = store.list(folder);
        }
        for (int i = 0; i < ENTRIES_AT_A_TIME && listing != null; i++) {
          take(listing.next());
        }
      } catch (IOException e) {
        close();
        store.check();
        LOG.warn("Some files are not watched: {}.", Outages.describe(e));
        if (Outages.retryCanHelp(e)) {
          markBlind(folder, WHILE_UNWATCHED);
        }
      }
      return listing != null || !pending.isEmpty();
    }

    private void take(@Nullable Entry entry) throws IOException {
      if (entry == null) {
        close();
      } else if (!(entry instanceof StoredFile file)) {
        pending.push(entry.path());
      } else if (reportFiles) {
        listener.accept(new StoreEvent.Changed(file, Instant.now()));
        if (before != null && !before.equals(folder)) {
          reportIfGone(before + file.path().substring(folder.length()));
        }
      }
    }

    @Override
    public void close() throws IOException {
      FileStore.Listing open = listing;
      listing = null;
      if (open != null) {
        open.close();
      }
    }
  }

  /** Returns where the folder was before, if it was being watched. */
  private @Nullable String register(String folder) {
    try {
      return folders.put(registrar.register(Names.resolve(folder), service), folder);
    } catch (IOException e) {
      if (e instanceof NoSuchFileException
          || e instanceof NotDirectoryException
          || e instanceof AccessDeniedException
          || (e instanceof FileSystemException refused && Inodes.isTooLong(refused))) {
        // Its parent reports it when it is back, open to us, or moved.
        return null;
      }
      if (!warned) {
        warned = true;
        LOG.warn(
            "Cannot watch {}: {}. Only scans will find its files; raise fs.inotify.max_user_watches.",
            folder,
            Outages.describe(e));
      }
      markBlind(folder, WHILE_UNWATCHED);
      return null;
    }
  }

  private void markBlind(String folder, Duration repairIn) {
    long due = System.nanoTime() + repairIn.toNanos();
    if (blind.isEmpty() || due - repairDueNanos < 0) {
      repairDueNanos = due;
    }
    blind.add(folder);
  }

  /**
   * In steps, since a flooded folder takes seconds to list. The loss is reported last, so that the
   * scan that it causes starts with the folders watched.
   */
  private void repairALittle() throws IOException {
    if (repair == null && !blind.isEmpty() && System.nanoTime() - repairDueNanos >= 0) {
      repair = new Adoption(blind, /* reportFiles= */ false);
      blind.clear();
    }
    if (repair != null && !repair.goesOn()) {
      repair = null;
      listener.accept(new StoreEvent.Lost(coveredUntil, Instant.now()));
    }
  }

  /** Those due before the last poll: a pause since then must not count as a wait for events. */
  private void settleDepartures(long polledNanos) throws IOException {
    boolean movedOut = false;
    while (!departures.isEmpty() && polledNanos - departures.element().dueNanos() >= 0) {
      Departure departure = departures.remove();
      if (departure.folders().isEmpty()) {
        reportIfGone(departure.path());
      }
      for (Map.Entry<WatchKey, String> was : departure.folders().entrySet()) {
        // A deleted folder's key hands in its last events and goes by itself.
        if (was.getKey().isValid() && was.getValue().equals(folders.pathOf(was.getKey()))) {
          folders.remove(was.getKey());
          movedOut = true;
        }
      }
      // It may have come back, or another may have taken its name.
      if (!departure.folders().isEmpty() && find(departure.path()) instanceof Entry.Folder) {
        adopt(departure.path(), true);
      }
    }
    if (movedOut) {
      // Its files went with it, and we do not know their names.
      listener.accept(new StoreEvent.Lost(coveredUntil, Instant.now()));
    }
  }

  private void reportIfGone(String path) throws IOException {
    try {
      if (store.stat(path).isEmpty()) {
        listener.accept(new StoreEvent.Removed(path, Instant.now()));
      }
    } catch (UnreadableFileException e) {
      LOG.warn("Cannot tell whether {} was deleted: {}", path, e.getMessage());
    }
  }

  private @Nullable Entry find(String path) throws IOException {
    try {
      return store.find(path);
    } catch (UnreadableFileException e) {
      LOG.warn("{} is not loaded: {}", path, e.getMessage());
      return null;
    }
  }

  @Override
  public void close() throws IOException {
    try (service) {
      if (repair != null) {
        repair.close();
      }
    }
  }
}
