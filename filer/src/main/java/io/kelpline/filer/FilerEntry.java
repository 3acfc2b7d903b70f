package io.kelpline.filer;

import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.filer.wire.Wire;
import java.time.Instant;
import java.util.Optional;

/** A file or folder as the filer keeps it. It holds file ids, which must never be shown. */
public final class FilerEntry {
  // In Go's os.FileMode: link, device, FIFO, socket.
  private static final int SPECIAL_TYPES = 1 << 27 | 1 << 26 | 1 << 25 | 1 << 24;

  private final String path;
  private final Wire.Node node;

  FilerEntry(String path, Wire.Node node) {
    this.path = path;
    this.node = node;
  }

  static FilerEntry in(String folder, Wire.Node node) {
    return new FilerEntry(FilerPaths.child(folder, node.getName()), node);
  }

  public String path() {
    return path;
  }

  public boolean isFolder() {
    return node.getIsFolder();
  }

  public long size() {
    long size = Math.max(node.getAttributes().getSize(), node.getInlineContent().size());
    for (Wire.Chunk chunk : node.getChunksList()) {
      size = Math.max(size, chunk.getOffset() + chunk.getSize());
    }
    return size;
  }

  /** In whole seconds, as the writer set it. */
  public Instant modifiedAt() {
    return instant(node.getAttributes().getModifiedSeconds());
  }

  /** The nine permission bits. */
  public int permissions() {
    return node.getAttributes().getMode() & 0777;
  }

  // A writer can set any number, and times go on to be counted in nanoseconds.
  static Instant instant(long seconds) {
    return Instant.ofEpochSecond(
        Math.max(0, Math.min(seconds, Long.MAX_VALUE / 1_000_000_000 - 1)));
  }

  boolean isFile() {
    return !isFolder() && insteadOfFile().isEmpty();
  }

  Optional<FileStore.NoFile> insteadOfFile() {
    if (!node.getAttributes().getLinkTarget().isEmpty()) {
      return Optional.of(FileStore.NoFile.LINK);
    }
    return (node.getAttributes().getMode() & SPECIAL_TYPES) == 0
        ? Optional.empty()
        : Optional.of(FileStore.NoFile.SPECIAL);
  }

  Wire.Node node() {
    return node;
  }

  /** An extended attribute; empty if it is not set. */
  String label(String name) {
    return node.containsLabels(name) ? node.getLabelsOrThrow(name).toStringUtf8() : "";
  }

  boolean isEncryptedByS3() {
    return node.getChunksList().stream().anyMatch(chunk -> chunk.getSseKind() != 0)
        || node.containsLabels("x-seaweedfs-sse-s3-key")
        || node.containsLabels("x-seaweedfs-sse-kms-key")
        || node.containsLabels("x-seaweedfs-sse-c-iv");
  }

  /** The file under a path, which in a versioned bucket is not the entry's own. */
  StoredFile asFile(String shownPath) {
    return new ContentIdentity(this).describe(shownPath);
  }

  @Override
  public String toString() {
    return path;
  }
}
