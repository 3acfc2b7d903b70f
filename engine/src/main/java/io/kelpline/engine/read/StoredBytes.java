package io.kelpline.engine.read;

import com.google.common.io.ByteStreams;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.identity.Load;
import io.kelpline.formats.FileBytes;
import io.kelpline.tables.storage.IoCount;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** A version's bytes for a reader: from memory if they were fetched whole, else from the store. */
public final class StoredBytes implements FileBytes {
  /** See {@link FileStore#read}. */
  interface Source {
    InputStream read(long from, long to) throws IOException;
  }

  private final Location root;
  private final StoredFile file;
  private final Source source;
  private final byte @Nullable [] fetched;
  private final Attempt attempt;
  // Counted as they go: a stream that was kept would keep the last array that it filled.
  private final AtomicLong streamedBytes = new AtomicLong();
  private final AtomicLong streams = new AtomicLong();

  StoredBytes(
      Location root, StoredFile file, Source source, byte @Nullable [] fetched, Attempt attempt) {
    this.root = root;
    this.file = file;
    this.source = source;
    this.fetched = fetched;
    this.attempt = attempt;
  }

  /** For a read that nothing watches. */
  public static StoredBytes streamed(FileStore store, StoredFile file, FileStore.Pin pin) {
    return new StoredBytes(
        store.source(), file, (from, to) -> store.read(file, from, to, pin), null, new Attempt(0));
  }

  /** For reads that nothing watches, of which there may be several. */
  public static StoredBytes fetchedIfSmall(FileStore store, StoredFile file) throws IOException {
    Source source = (from, to) -> store.read(file, from, to, FileStore.Pin.PREFIX);
    byte[] fetched = ReadCost.isSmall(file.size()) ? fetch(source, file) : null;
    return new StoredBytes(store.source(), file, source, fetched, new Attempt(0));
  }

  static byte[] fetch(TaskResources resources, Load load) throws IOException {
    return fetch(resources.bytesOf(load), load.file());
  }

  private static byte[] fetch(Source source, StoredFile file) throws IOException {
    byte[] bytes = new byte[Math.toIntExact(file.size())];
    try (InputStream in = source.read(0, bytes.length)) {
      ByteStreams.readFully(in, bytes);
    }
    return bytes;
  }

  @Override
  public String path() {
    return file.path();
  }

  @Override
  public String relativePath() {
    return root.relative(file.path());
  }

  @Override
  public long size() {
    return file.size();
  }

  @Override
  public Instant modifiedAt() {
    return file.modifiedAt();
  }

  @Override
  public InputStream open(long from, long to) throws IOException {
    if (fetched != null) {
      return new ByteArrayInputStream(fetched, (int) from, (int) (to - from));
    }
    InputStream stream = attempt.inStore(() -> source.read(from, to));
    streams.incrementAndGet();
    return new ProxyInputStream(stream) {
      @Override
      public int read() throws IOException {
        return attempt.inStore(super::read);
      }

      @Override
      public int read(byte[] into) throws IOException {
        return read(into, 0, into.length);
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        return attempt.inStore(() -> super.read(into, offset, length));
      }

      @Override
      protected void afterRead(int count) {
        streamedBytes.addAndGet(Math.max(0, count));
      }
    };
  }

  /**
   * Throws unless the version is still there. A reader that stopped early proved nothing, and what
   * looked broken to it may have been another version's bytes.
   */
  void confirm() throws IOException {
    if (fetched == null) {
      attempt.inStore(
          () -> {
            try (InputStream last = source.read(file.size() - 1, file.size())) {
              return last.readAllBytes();
            }
          });
    }
  }

  IoCount io() {
    return fetched != null
        ? IoCount.read(fetched.length)
        : new IoCount(streamedBytes.get(), streams.get(), 0, 0);
  }
}
