package io.kelpline.notifier;

import io.kelpline.core.store.Entry;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Fingerprint;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.StoreEvent;
import io.kelpline.core.store.StoredFile;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

/**
 * A store whose events come when, and in the order, that a test says, and whose lookups can fail.
 */
final class ScriptedStore implements FileStore {
  static final Location SOURCE = Location.of(List.of("127.0.0.1:1"), "/in");

  final Map<String, StoredFile> files = new ConcurrentSkipListMap<>();
  final Map<String, IOException> faults = new ConcurrentHashMap<>();
  final List<Optional<Instant>> resumedAt = new CopyOnWriteArrayList<>();
  volatile boolean down;
  volatile int checks;

  // An empty element breaks the stream.
  private final BlockingQueue<Optional<StoreEvent>> events = new LinkedBlockingQueue<>();
  private long versions;

  StoredFile write(String name, StoredFile.Completeness completeness, Instant at) {
    String version = Fingerprint.of(++versions);
    var file =
        new StoredFile("/in/" + name, versions, version, version, null, null, at, at, completeness);
    files.put(file.path(), file);
    return file;
  }

  StoredFile rename(String from, String to) {
    StoredFile old = files.remove("/in/" + from);
    var file =
        new StoredFile(
            "/in/" + to,
            old.size(),
            old.version(),
            old.origin(),
            null,
            old.createdAt(),
            old.modifiedAt(),
            old.changedAt(),
            old.completeness());
    files.put(file.path(), file);
    return file;
  }

  void emit(StoreEvent event) {
    events.add(Optional.of(event));
  }

  void emitChange(StoredFile file) {
    emit(new StoreEvent.Changed(file, file.changedAt()));
  }

  void breakStream() {
    events.add(Optional.empty());
  }

  @Override
  public Location source() {
    return SOURCE;
  }

  @Override
  public synchronized void check() throws IOException {
    checks++;
    if (down) {
      throw new IOException("the store is down");
    }
  }

  @Override
  public Optional<StoredFile> stat(String path) throws IOException {
    if (down) {
      throw new IOException("the store is down");
    }
    if (faults.containsKey(path)) {
      throw faults.get(path);
    }
    return Optional.ofNullable(files.get(path));
  }

  @Override
  public Listing list(String folder) throws IOException {
    if (faults.containsKey(folder)) {
      throw faults.get(folder);
    }
    Iterator<Entry> entries =
        files.values().stream()
            .filter(file -> file.path().startsWith(folder + "/"))
            .<Entry>map(
                file -> {
                  int slash = file.path().indexOf('/', folder.length() + 1);
                  return slash < 0 ? file : new Entry.Folder(file.path().substring(0, slash));
                })
            .distinct()
            .iterator();
    return new Listing() {
      @Override
      public Entry next() {
        return entries.hasNext() ? entries.next() : null;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void watch(Optional<Instant> since, Consumer<StoreEvent> listener)
      throws IOException, InterruptedException {
    resumedAt.add(since);
    while (true) {
      listener.accept(events.take().orElseThrow(() -> new IOException("the stream broke")));
    }
  }

  @Override
  public InputStream read(StoredFile file, long from, long to, Pin pin) {
    throw new AssertionError("A notifier reads no content");
  }

  @Override
  public boolean delete(StoredFile file) {
    throw new AssertionError("A notifier changes nothing");
  }

  @Override
  public boolean move(StoredFile file, String target) {
    throw new AssertionError("A notifier changes nothing");
  }

  @Override
  public void close() {}
}
