package io.kelpline.simulation.world;

import com.google.common.primitives.Bytes;
import io.kelpline.core.store.Fingerprint;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.StoredFile.Completeness;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

/**
 * One version of a file on the {@link Filer}.
 *
 * @param chunks none if it is inline or empty
 * @param createdAt when its name was first written, or that of the file that it was renamed from
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Content(
    byte[] bytes,
    List<Chunk> chunks,
    Storage storage,
    Completeness completeness,
    Instant createdAt,
    Instant modifiedAt,
    Instant writtenAt) {

  record Chunk(long key, long end) {}

  static Content uploaded(byte[] bytes, long key, Storage storage, Instant createdAt) {
    boolean hasChunk = bytes.length > 0 && storage != Storage.INLINE;
    List<Chunk> chunks = hasChunk ? List.of(new Chunk(key, bytes.length)) : List.of();
    Instant now = Instant.now();
    return new Content(bytes, chunks, storage, Completeness.PROVEN, createdAt, now, now);
  }

  /** As a mount does it, which never shows that a file is complete. */
  Content with(byte[] more, long key) {
    byte[] all = Bytes.concat(bytes, more);
    List<Chunk> longer = new ArrayList<>(chunks);
    longer.add(new Chunk(key, all.length));
    Instant now = Instant.now();
    return new Content(all, longer, Storage.CHUNKS, Completeness.UNKNOWN, createdAt, now, now);
  }

  Content touched() {
    return new Content(bytes, chunks, storage, completeness, createdAt, Instant.now(), writtenAt);
  }

  String version() {
    return chunks.isEmpty()
        ? Fingerprint.of(Fingerprint.hasher().putBytes(bytes))
        : Fingerprint.of(chunks.get(chunks.size() - 1).key);
  }

  /** Whether its chunks prove that it is that version, or began as it. */
  boolean startsWith(long length, String version) {
    return (length == bytes.length && version.equals(version()))
        || chunks.contains(new Chunk(Fingerprint.bits(version), length));
  }

  StoredFile at(String path) {
    Instant created = seconds(createdAt);
    Instant changed = chunks.isEmpty() && bytes.length > 0 ? seconds(modifiedAt) : writtenAt;
    boolean wasOverwritten =
        completeness == Completeness.PROVEN && created.isBefore(seconds(changed));
    var file =
        new StoredFile(
            path,
            bytes.length,
            version(),
            chunks.isEmpty() ? Fingerprint.ofPath(path) : Fingerprint.of(chunks.get(0).key),
            null,
            wasOverwritten && bytes.length > 0 ? created : null,
            seconds(modifiedAt),
            changed,
            completeness);
    return storage == Storage.VERSIONS ? file.withVersionId(version()) : file;
  }

  private static Instant seconds(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS);
  }
}
