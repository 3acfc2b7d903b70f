package io.kelpline.filer;

import com.google.common.collect.MapMaker;
import io.kelpline.core.KelplineException;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Bin;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.MoveTargets;
import io.kelpline.core.store.StoreEvent;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.VersionGoneException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/** A folder on a SeaweedFS cluster, through any of its filers. The folder need not exist yet. */
public final class FilerStore implements FileStore {
  private final Location source;
  private final Options options;
  private final Filers filers;
  private final FilerRemovals removals;
  private final Map<Consumer<StoreEvent>, RecentEvents> heard = new MapMaker().weakKeys().makeMap();

  /** Connects at the first use. */
  public FilerStore(Location source, Options options) {
    this.source = source;
    this.options = options;
    this.filers = new Filers(source.addresses(), options);
    this.removals = new FilerRemovals(this, filers);
  }

  @Override
  public Location source() {
    return source;
  }

  @Override
  public void check() throws IOException {
    Optional<FilerEntry> root =
        filers.any(
            filer -> {
              new Diagnosis(filer, options).run();
              return filer.lookup(source.path());
            });
    if (root.isPresent() && !root.get().isFolder()) {
      throw new KelplineException(
          "SOURCE %s is a file: name the folder that holds it.".formatted(source));
    }
  }

  private Namespace namespace() throws IOException {
    return new Namespace(filers.settings().getBucketsFolder());
  }

  private Optional<FilerEntry> resolve(Filer filer, String path) throws IOException {
    return source.contains(path) ? namespace().resolve(filer, path) : Optional.empty();
  }

  @Override
  public Optional<StoredFile> stat(String path) throws IOException {
    return filers.any(filer -> resolve(filer, path)).map(entry -> entry.asFile(path));
  }

  @Override
  public Optional<NoFile> insteadOfFile(String path) throws IOException {
    if (!source.contains(path) || namespace().isHidden(path)) {
      return Optional.empty();
    }
    return filers.any(filer -> filer.lookup(path)).flatMap(FilerEntry::insteadOfFile);
  }

  @Override
  public List<StoredFile> versions(String path, Instant since) throws IOException {
    Namespace namespace = namespace();
    return source.contains(path) && !namespace.isHidden(path)
        ? filers.any(filer -> new Versions(filer, namespace, path).since(since))
        : List.of();
  }

  @Override
  public Listing list(String folder) throws IOException {
    return new FilerListing(filers, namespace(), source, folder);
  }

  @Override
  public void watch(Optional<Instant> since, Consumer<StoreEvent> listener)
      throws IOException, InterruptedException {
    try {
      Filer live =
          filers.any(
              filer -> {
                var unused = filer.clock();
                return filer;
              });
      Changes changes = new Changes(source, namespace(), live);
      PeerProbe peers = new PeerProbe(live, live.timeout().dividedBy(2));
      RecentEvents recent = heard.computeIfAbsent(listener, first -> new RecentEvents());
      new ChangeLogReader(live, changes, since, live.timeout(), peers, recent, listener).run();
    } catch (InterruptedIOException e) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      throw e;
    }
  }

  @Override
  public InputStream read(StoredFile file, long from, long to, Pin pin) throws IOException {
    Objects.checkFromToIndex(from, to, file.size());
    try {
      return filers.any(filer -> read(filer, file, from, to, pin));
    } catch (VersionGoneException gone) {
      // Filers with stores of their own learn of each other's files a little late.
      for (Filer peer : filers.inTurn().subList(1, source.addresses().size())) {
        try {
          return read(peer, file, from, to, pin);
        } catch (VersionGoneException | FilerDownException e) {
          gone.addSuppressed(e);
        }
      }
      throw gone;
    }
  }

  private InputStream read(Filer filer, StoredFile file, long from, long to, Pin pin)
      throws IOException {
    Optional<InputStream> small =
        source.contains(file.path()) ? Reads.byMd5(filer, file, from, to) : Optional.empty();
    if (small.isPresent()) {
      return small.get();
    }
    Optional<FilerEntry> found = resolve(filer, file.path());
    boolean isOverwritten =
        found.filter(now -> !now.asFile(file.path()).version().equals(file.version())).isPresent();
    if (isOverwritten && file.versionId() != null) {
      Optional<FilerEntry> kept =
          new Versions(filer, namespace(), file.path()).withId(file.versionId());
      found = kept.isPresent() ? kept : found;
    }
    return Reads.range(filer, Reads.require(found, file, pin), file, from, to, pin);
  }

  @Override
  public boolean provesPrefix(StoredFile file, long length, String version) throws IOException {
    if (length < 0 || length > file.size()) {
      return false;
    }
    // The file may have grown again. If both versions begin what is there now, one begins the
    // other.
    return filers
        .any(filer -> resolve(filer, file.path()))
        .map(ContentIdentity::new)
        .filter(now -> now.startsWith(file.size(), file.version()))
        .filter(now -> now.startsWith(length, version))
        .isPresent();
  }

  @Override
  public boolean delete(StoredFile file) throws IOException {
    return isRemovable(file) && removals.remove(file, null);
  }

  @Override
  public boolean move(StoredFile file, String target) throws IOException {
    if (!namespace().bucketOf(file.path()).equals(namespace().bucketOf(target))) {
      throw new KelplineException(
          "SeaweedFS cannot move %s into or out of a bucket: choose an archiveDir in the same bucket as SOURCE."
              .formatted(file.path()));
    }
    String free =
        MoveTargets.firstFree(
            target, file.version(), path -> filers.any(filer -> filer.lookup(path)).isPresent());
    return isRemovable(file) && removals.remove(file, free);
  }

  @Override
  public Bin.Tidied tidyBin(String folder, Duration grace) throws IOException {
    return removals.tidyBin(folder);
  }

  private boolean isRemovable(StoredFile file) throws IOException {
    Optional<FilerEntry> entry =
        filers
            .any(filer -> resolve(filer, file.path()))
            .filter(found -> found.asFile(file.path()).version().equals(file.version()));
    if (entry.isPresent() && !entry.get().path().equals(file.path())) {
      throw new KelplineException(
          "%s is in a versioned bucket, whose objects only S3 may remove: set cleanSource=off."
              .formatted(file.path()));
    }
    return entry.isPresent();
  }

  @Override
  public void close() {
    filers.close();
  }
}
