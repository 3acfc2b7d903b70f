package io.kelpline.simulation.world;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Bytes;
import io.kelpline.core.store.Entry;
import io.kelpline.core.store.Fingerprint;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.StoreEvent;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.StoredFile.Completeness;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The files and the event log of a filer, as its writers see them. Paths are absolute. */
public final class Filer {
  /** No connection is ever made to it. */
  public static final Location SOURCE = Location.of(List.of("filer.invalid:8888"), "/landing");

  /**
   * A version.
   *
   * @param grewFrom the versions that its chunks prove it to begin with, by their length
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Content(
      byte[] bytes,
      long version,
      long origin,
      Map<Long, String> grewFrom,
      Completeness completeness,
      Instant modifiedAt,
      Instant writtenAt) {
    StoredFile at(String path) {
      boolean hasChunks = bytes.length > 0;
      return new StoredFile(
          path,
          bytes.length,
          Fingerprint.of(hasChunks ? version : 0),
          hasChunks
              ? Fingerprint.of(origin)
              : Fingerprint.of(Fingerprint.hasher().putString(path, UTF_8)),
          null,
          null,
          modifiedAt.truncatedTo(ChronoUnit.SECONDS),
          writtenAt,
          completeness);
    }
  }

  private final NavigableMap<String, Content> files = new TreeMap<>();
  private final List<StoreEvent> log = new ArrayList<>();
  private long chunks;

  /** As an upload does. */
  public synchronized void put(String path, byte[] bytes) {
    create(path, bytes, Completeness.PROVEN);
  }

  private void create(String path, byte[] bytes, Completeness completeness) {
    long chunk = ++chunks;
    Instant now = Instant.now();
    store(path, new Content(bytes, chunk, chunk, Map.of(), completeness, now, now));
  }

  /** As a mount does, which never shows that a file is complete. */
  public synchronized void append(String path, byte[] more) {
    Content old = files.get(path);
    if (old == null || old.bytes.length == 0) {
      create(path, more, Completeness.UNKNOWN);
      return;
    }
    Map<Long, String> grewFrom = new HashMap<>(old.grewFrom);
    grewFrom.put((long) old.bytes.length, Fingerprint.of(old.version));
    byte[] all = Bytes.concat(old.bytes, more);
    Instant now = Instant.now();
    store(path, new Content(all, ++chunks, old.origin, grewFrom, Completeness.UNKNOWN, now, now));
  }

  public synchronized void touch(String path) {
    Content old = requireNonNull(files.get(path));
    store(
        path,
        new Content(
            old.bytes,
            old.version,
            old.origin,
            old.grewFrom,
            old.completeness,
            Instant.now(),
            old.writtenAt));
  }

  private void store(String path, Content content) {
    files.put(path, content);
    report(new StoreEvent.Changed(content.at(path), Instant.now()));
  }

  /** Of a file or a folder. */
  public synchronized void rename(String from, String to) {
    for (String path : pathsAt(from)) {
      String target = to + path.substring(from.length());
      Content content = requireNonNull(files.get(path));
      files.put(target, content);
      Instant now = Instant.now();
      report(new StoreEvent.Changed(content.at(target).completedAt(now, Completeness.PROVEN), now));
      delete(path);
    }
  }

  /** A file or a folder, if it is there. */
  public synchronized void delete(String name) {
    for (String path : pathsAt(name)) {
      files.remove(path);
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
