package io.kelpline.core.store;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The files of one source. Safe for many threads. A plain {@link IOException} is an outage and says
 * nothing about any file. Symbolic links below the root are neither files nor folders.
 */
public interface FileStore extends Closeable {
  /** How strictly a read holds to the version that it was given. */
  enum Pin {
    /** That version or nothing. */
    EXACT,
    /** Also the same origin grown longer, for a file that never rests. */
    PREFIX
  }

  /** What may be at a path and is neither a file nor a folder. */
  enum NoFile {
    LINK,
    BELOW_A_LINK,
    /** A pipe, a socket or a device. */
    SPECIAL
  }

  /** The entries of one folder, fetched in pages, in no promised order. It is no snapshot. */
  interface Listing extends Closeable {
    /** The next entry, or null at the end. */
    @Nullable Entry next() throws IOException;
  }

  Location source();

  /**
   * Tries the store once, within seconds.
   *
   * @throws IOException if it does not answer; the message names the address and the likely cause
   * @throws io.kelpline.core.KelplineException if it answers and cannot serve this source
   */
  void check() throws IOException;

  /** The current version at a path, by direct lookup; empty if no file is there. */
  Optional<StoredFile> stat(String path) throws IOException;

  /** For a path at which {@link #stat} finds nothing. */
  default Optional<NoFile> insteadOfFile(String path) throws IOException {
    return Optional.empty();
  }

  /**
   * The versions that the store keeps of a file, oldest first and with the current one, each with a
   * {@link StoredFile#versionId}. It leaves out those from before the file was last deleted, and
   * may leave out those modified before a time.
   */
  default List<StoredFile> versions(String path, Instant since) throws IOException {
    return List.of();
  }

  /**
   * A folder that does not exist is empty. If one cannot be listed, wholly or in part, this or
   * {@link Listing#next} throws after the entries that can be had, and names the folder and the
   * cause. {@link #check} tells that from an outage of the whole store.
   */
  Listing list(String folder) throws IOException;

  /**
   * Reports changes below the root on the calling thread, so a slow listener pushes back. It never
   * returns normally. A listener that watches again is spared the events that it has had, as far as
   * the store remembers them.
   *
   * @param since where to resume, if the store keeps a log; empty for "from now"
   * @throws IOException when the stream breaks, ends or stalls: call again
   */
  void watch(Optional<Instant> since, Consumer<StoreEvent> listener)
      throws IOException, InterruptedException;

  /**
   * Bytes {@code from} (inclusive) to {@code to} (exclusive) of a version. They are proven only
   * once all have been read: if they were not that version's, the read that would deliver the last
   * of them throws {@link VersionGoneException}, as may any earlier call. A short transfer is an
   * outage, never an early end. A version with an id is not gone just by being overwritten.
   *
   * @throws UnreadableFileException if the content is withheld, as under server-side encryption
   */
  InputStream read(StoredFile file, long from, long to, Pin pin) throws IOException;

  /**
   * Whether the store's own metadata proves that the first {@code length} bytes of a file are
   * exactly an earlier version, which had that length. False means only that they must be read.
   */
  default boolean provesPrefix(StoredFile file, long length, String version) throws IOException {
    return false;
  }

  /**
   * Deletes the file if it is still this version and no writer is known to have it open, and says
   * whether it did. It may stay in its folder's {@link Bin} until {@link #tidyBin}.
   */
  boolean delete(StoredFile file) throws IOException;

  /**
   * As {@link #delete}, but keeps the file elsewhere. Missing folders are made, and nothing at the
   * target is overwritten: a taken name gets the version added to it.
   *
   * @param target an absolute path in the same store, which may lie outside the root
   */
  boolean move(StoredFile file, String target) throws IOException;

  /**
   * Puts back what was written to in a folder's {@link Bin}, or is there by mistake, and deletes
   * what no writer has come back to within the grace period.
   */
  default Bin.Tidied tidyBin(String folder, Duration grace) throws IOException {
    return new Bin.Tidied(List.of(), /* isEmpty= */ true);
  }

  @Override
  void close();
}
