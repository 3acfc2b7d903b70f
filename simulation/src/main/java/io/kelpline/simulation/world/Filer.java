package io.kelpline.simulation.world;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.kelpline.core.store.Entry;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.StoreEvent;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.StoredFile.Completeness;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The files and the event log of a filer, as its writers see them. Paths are absolute. */
public final class Filer {
  /** No connection is ever made to it. */
  public static final Location SOURCE = Location.of(List.of("filer.invalid:8888"), "/landing");

  private final Storage storage;
  private final NavigableMap<String, Content> files = new TreeMap<>();
  // Oldest first, since the path was last deleted.
  private final ListMultimap<String, Content> versions = ArrayListMultimap.create();
  private final List<StoreEvent> log = new ArrayList<>();
  private long chunks;

  Filer(Storage storage) {
    this.storage = storage;
  }

  public Storage storage() {
    return storage;
  }

  /** As an upload does. */
  public synchronized void put(String path, byte[] bytes) {
    Instant created =
        content(path)
            .filter(old -> storage != Storage.VERSIONS)
            .map(Content::createdAt)
            .orElse(Instant.now());
    Content content = Content.uploaded(bytes, ++chunks, storage, created);
    if (storage == Storage.VERSIONS) {
      versions.put(path, content);
    }
    store(path, content);
  }

  /** As a mount does. */
  public synchronized void append(String path, byte[] more) {
    Content old = content(path).orElse(Content.uploaded(new byte[0], 0, storage, Instant.now()));
    store(path, old.with(more, ++chunks));
  }

  public synchronized void touch(String path) {
    store(path, content(path).orElseThrow().touched());
  }

  private void store(String path, Content content) {
    Content old = files.put(path, content);
    StoredFile file = content.at(path);
    boolean isNew = file.size() > 0 && (old == null || !old.version().equals(file.version()));
    // Only the event shows that an inline file was written here, and not renamed.
    changed(
        isNew && !file.hasOwnOrigin() ? file.withCreatedAt(Instant.now()) : file,
        file.completeness());
  }

  private void changed(StoredFile file, Completeness completeness) {
    report(new StoreEvent.Changed(file.completedAt(Instant.now(), completeness), Instant.now()));
  }

  /** Of a file or a folder. */
  public synchronized void rename(String from, String to) {
    for (String path : pathsAt(from)) {
      String target = to + path.substring(from.length());
      Content content = requireNonNull(files.get(path));
      files.put(target, content);
      changed(content.at(target), Completeness.PROVEN);
      delete(path);
    }
  }

  /** A file or a folder, if it is there. */
  public synchronized void delete(String name) {
    for (String path : pathsAt(name)) {
      files.remove(path);
      versions.removeAll(path);
      report(new StoreEvent.Removed(path, Instant.now()));
    }
  }

  /** The file at a name, or all below it. */
  public synchronized List<String> pathsAt(String name) {
    return files.containsKey(name) ? List.of(name) : pathsBelow(name);
  }

  private List<String> pathsBelow(String folder) {
    return List.copyOf(files.subMap(folder + "/", folder + (char) ('/' + 1)).keySet());
  }

  public Optional<StoredFile> stat(String path) {
    return content(path).map(content -> content.at(path));
  }

  synchronized Optional<Content> content(String path) {
    return Optional.ofNullable(files.get(path));
  }

  synchronized List<Content> versionsAt(String path) {
    return List.copyOf(versions.get(path));
  }

  synchronized List<Entry> list(String folder) {
    return pathsBelow(folder).stream()
        .<Entry>map(
            path -> {
              int slash = path.indexOf('/', folder.length() + 1);
              return slash < 0
                  ? stat(path).orElseThrow()
                  : new Entry.Folder(path.substring(0, slash));
            })
        .distinct()
        .toList();
  }

  private void report(StoreEvent event) {
    log.add(event);
    notifyAll();
  }

  /** How many events came before a time. */
  synchronized int eventsBefore(Instant time) {
    return (int) log.stream().takeWhile(event -> event.at().isBefore(time)).count();
  }

  synchronized int events() {
    return log.size();
  }

  synchronized StoreEvent awaitEvent(int number) throws InterruptedException {
    while (log.size() <= number) {
      wait();
    }
    return log.get(number);
  }
}
