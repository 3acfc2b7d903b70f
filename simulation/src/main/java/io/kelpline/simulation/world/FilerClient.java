package io.kelpline.simulation.world;

import io.kelpline.core.store.Entry;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.MoveTargets;
import io.kelpline.core.store.PinnedStream;
import io.kelpline.core.store.StoreEvent;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.VersionGoneException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The {@link Filer} behind a network that fails. */
final class FilerClient implements FileStore {
  private static final Duration REPLAYED = Duration.ofSeconds(10);

  /** See {@link World#step}. */
  interface Steps {
    Optional<Fault> step(Action action, String subject) throws IOException;
  }

  private final Filer filer;
  private final Location source;
  private final Steps steps;
  private final SplittableRandom random;
  private Instant downUntil = Instant.MIN;
  private boolean hasLostItsLog;
  private int firstKeptEvent;

  FilerClient(Filer filer, Steps steps, SplittableRandom random) {
    this(filer, Filer.SOURCE, steps, random);
  }

  FilerClient(Filer filer, Location source, Steps steps, SplittableRandom random) {
    this.filer = filer;
    this.source = source;
    this.steps = steps;
    this.random = random;
  }

  private void call(Action action, String subject) throws IOException {
    Optional<Fault> fault = steps.step(action, subject);
    if (fault.equals(Optional.of(Fault.FILER_DOWN))) {
      downUntil = Instant.now().plusMillis(random.nextInt(1, 8_000));
    } else if (fault.equals(Optional.of(Fault.FILER_HANGS))) {
      hang();
      SimulatedProcess.current().requireRunning();
    }
    if (Instant.now().isBefore(downUntil)) {
      throw new IOException("the filer is down");
    }
  }

  private void hang() throws InterruptedIOException {
    try {
      Thread.sleep(random.nextInt(30_000));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Stopped while waiting for the filer");
    }
  }

  @Override
  public Location source() {
    return source;
  }

  @Override
  public void check() throws IOException {
    call(Action.ASK_FILER, "check");
  }

  @Override
  public Optional<StoredFile> stat(String path) throws IOException {
    call(Action.ASK_FILER, "stat " + path);
    return filer.stat(path).filter(file -> source.contains(path));
  }

  @Override
  public Listing list(String folder) throws IOException {
    call(Action.ASK_FILER, "list " + folder);
    Iterator<Entry> entries = filer.list(folder).iterator();
    return new Listing() {
      @Override
      public @Nullable Entry next() throws IOException {
        if (random.nextInt(10) == 0) {
          call(Action.ASK_FILER, "list more of " + folder);
        }
        return entries.hasNext() ? entries.next() : null;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void watch(Optional<Instant> since, Consumer<StoreEvent> listener)
      throws IOException, InterruptedException {
    call(Action.ASK_FILER, "subscribe");
    if (hasLostItsLog) {
      hasLostItsLog = false;
      firstKeptEvent = filer.events();
    }
    int from = since.map(time -> filer.eventsBefore(time.minus(REPLAYED))).orElse(filer.events());
    listener.accept(new StoreEvent.Subscribed(Instant.now()));
    for (int number = Math.max(from, firstKeptEvent); ; number++) {
      StoreEvent event = filer.awaitEvent(number);
      String path =
          event instanceof StoreEvent.Changed changed
              ? changed.file().path()
              : ((StoreEvent.Removed) event).path();
      if (source.contains(path) && arrives(path)) {
        listener.accept(event);
      }
    }
  }

  private boolean arrives(String path) throws IOException {
    Optional<Fault> fault = steps.step(Action.HEAR_EVENT, path);
    if (fault.equals(Optional.of(Fault.EVENT_STREAM_BROKEN))) {
      hasLostItsLog = random.nextBoolean();
      throw new IOException("the event stream broke");
    }
    return !fault.equals(Optional.of(Fault.EVENT_LOST));
  }

  @Override
  public InputStream read(StoredFile file, long from, long to, Pin pin) throws IOException {
    call(Action.DOWNLOAD, file.path());
    byte[] bytes = pinned(file, pin).bytes();
    return new PinnedStream(
        file.path(),
        new ByteArrayInputStream(bytes, (int) from, (int) (to - from)),
        to - from,
        () -> {
          call(Action.DOWNLOAD, "the end of " + file.path());
          var unused = pinned(file, pin);
        });
  }

  private Content pinned(StoredFile file, Pin pin) throws VersionGoneException {
    Content current = filer.content(file.path()).orElse(null);
    if (current == null || !source.contains(file.path())) {
      throw new VersionGoneException(file.path(), VersionGoneException.Fate.DELETED);
    }
    if (isStill(file) || (pin == Pin.PREFIX && current.startsWith(file.size(), file.version()))) {
      return current;
    }
    return filer.versionsAt(file.path()).stream()
        .filter(kept -> kept.version().equals(file.versionId()))
        .findFirst()
        .orElseThrow(
            () -> new VersionGoneException(file.path(), VersionGoneException.Fate.OVERWRITTEN));
  }

  @Override
  public List<StoredFile> versions(String path, Instant since) throws IOException {
    call(Action.ASK_FILER, "versions of " + path);
    return filer.versionsAt(path).stream()
        .map(kept -> kept.at(path))
        .filter(file -> !file.modifiedAt().isBefore(since))
        .toList();
  }

  private boolean isStill(StoredFile file) {
    return filer.stat(file.path()).filter(now -> now.version().equals(file.version())).isPresent();
  }

  @Override
  public boolean provesPrefix(StoredFile file, long length, String version) throws IOException {
    call(Action.ASK_FILER, "chunks of " + file.path());
    return isStill(file) && filer.content(file.path()).orElseThrow().startsWith(length, version);
  }

  @Override
  public boolean delete(StoredFile file) throws IOException {
    call(Action.ASK_FILER, "delete " + file.path());
    boolean goes = isStill(file) && source.contains(file.path());
    if (goes) {
      filer.delete(file.path());
    }
    return goes;
  }

  @Override
  public boolean move(StoredFile file, String target) throws IOException {
    call(Action.ASK_FILER, "move " + file.path());
    boolean goes = isStill(file) && source.contains(file.path());
    if (goes) {
      filer.rename(
          file.path(),
          MoveTargets.firstFree(target, file.version(), path -> !filer.pathsAt(path).isEmpty()));
    }
    return goes;
  }

  @Override
  public void close() {}
}
