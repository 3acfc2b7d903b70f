package io.kelpline.filer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.collect.Comparators;
import com.google.common.hash.Hasher;
import com.google.protobuf.ByteString;
import io.kelpline.core.store.Fingerprint;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.StoredFile.Completeness;
import io.kelpline.filer.wire.Wire;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What identifies a file's content. Chunks are never rewritten, so their keys do; their volume is
 * left out, since merging volumes changes it. Versions and origins are stored: never change them.
 */
final class ContentIdentity {
  private static final Pattern ID_TEXT =
      Pattern.compile("\\d+,(\\p{XDigit}{1,16})(\\p{XDigit}{8})(?:_(\\d{1,9}))?");

  private record Piece(long offset, long size, long key, int cookie) {}

  private final FilerEntry entry;
  private final Wire.Node node;
  private final long size;
  private final List<Piece> pieces = new ArrayList<>();
  private long lastWrittenNs;

  ContentIdentity(FilerEntry entry) {
    this.entry = entry;
    this.node = entry.node();
    this.size = entry.size();
    for (Wire.Chunk chunk : node.getChunksList()) {
      pieces.add(piece(chunk));
      lastWrittenNs = Math.max(lastWrittenNs, chunk.getWrittenNs());
    }
    pieces.sort(Comparator.comparingLong(Piece::offset).thenComparingLong(Piece::key));
  }

  private static Piece piece(Wire.Chunk chunk) {
    long key = chunk.getId().getKey();
    int cookie = chunk.getId().getCookie();
    if (!chunk.hasId()) {
      Matcher id = ID_TEXT.matcher(chunk.getIdText());
      if (id.matches()) {
        long step = id.group(3) == null ? 0 : Long.parseLong(id.group(3));
        key = HexFormat.fromHexDigitsToLong(id.group(1)) + step;
        cookie = HexFormat.fromHexDigits(id.group(2));
      } else {
        key = Fingerprint.hasher().putString(chunk.getIdText(), UTF_8).hash().asLong();
      }
    }
    return new Piece(chunk.getOffset(), chunk.getSize(), key, cookie);
  }

  StoredFile describe(String path) {
    boolean md5Holds = Writers.md5Holds(entry);
    Completeness completeness;
    if (isRemote()) {
      completeness = Completeness.PROVEN;
    } else if (hasHoles()) {
      completeness = Completeness.PARTIAL;
    } else {
      completeness =
          md5Holds || Writers.finishedWithoutMd5(entry)
              ? Completeness.PROVEN
              : Completeness.UNKNOWN;
    }
    // A read that matches the md5 skips the lookup, which alone would notice encryption.
    String md5 =
        md5Holds && !entry.isEncryptedByS3()
            ? HexFormat.of().formatHex(node.getAttributes().getMd5().toByteArray())
            : null;
    return new StoredFile(
        path,
        size,
        version(),
        origin(path),
        md5,
        md5Holds ? createdAtIfOverwritten() : null,
        entry.modifiedAt(),
        changedAt(),
        completeness,
        Strings.emptyToNull(entry.label(Versions.ID)),
        /* isRevised= */ false);
  }

  /** An upload takes over the creation time of the file that it replaces, and a rename keeps it. */
  private @Nullable Instant createdAtIfOverwritten() {
    long created = node.getAttributes().getCreatedSeconds();
    return size > 0 && created > 0 && created < changedAt().getEpochSecond()
        ? FilerEntry.instant(created)
        : null;
  }

  /** A mirrored object is the same whether or not it is cached, until it is written to here. */
  private boolean isRemote() {
    return !node.getRemote().getEtag().isEmpty()
        && node.getInlineContent().isEmpty()
        && lastWrittenNs <= node.getRemote().getSyncedNs();
  }

  private boolean hasHoles() {
    long covered = node.getInlineContent().size();
    for (Piece piece : pieces) {
      if (piece.offset() > covered) {
        return true;
      }
      covered = Math.max(covered, piece.offset() + piece.size());
    }
    return covered < size;
  }

  private String version() {
    return isRemote()
        ? Fingerprint.of(
            Fingerprint.hasher().putLong(size).putString(node.getRemote().getEtag(), UTF_8))
        : version(size, node.getInlineContent(), pieces);
  }

  /**
   * Whether this is the given version, or that version with more bytes after it. A chunk that
   * overwrites an old byte, and a manifest that has taken in old chunks, both start below the old
   * length, and so change the fingerprint.
   */
  boolean startsWith(long length, String version) {
    if (length >= size) {
      return length == size && version().equals(version);
    }
    ByteString inline = node.getInlineContent();
    // Bytes that no chunk covers are then not simply zeros.
    if (!node.getRemote().getEtag().isEmpty() || !(inline.isEmpty() || pieces.isEmpty())) {
      return false;
    }
    return version(
            length,
            inline.substring(0, (int) Math.min(length, inline.size())),
            pieces.stream().filter(piece -> piece.offset() < length).toList())
        .equals(version);
  }

  private static String version(long size, ByteString inline, List<Piece> pieces) {
    Hasher hash = Fingerprint.hasher().putLong(size).putBytes(inline.asReadOnlyByteBuffer());
    for (Piece piece : pieces) {
      hash.putLong(piece.offset())
          .putLong(piece.size())
          .putLong(piece.key())
          .putInt(piece.cookie());
    }
    return Fingerprint.of(hash);
  }

  /** Without a chunk, nothing in the entry tells a renamed file from an equal one. */
  private String origin(String path) {
    return pieces.isEmpty() || isRemote()
        ? Fingerprint.ofPath(path)
        : Fingerprint.of(
            Fingerprint.hasher().putLong(pieces.get(0).key()).putInt(pieces.get(0).cookie()));
  }

  /** Not the mtime where chunks have their own times: a writer can set it to anything. */
  private Instant changedAt() {
    Instant created = FilerEntry.instant(node.getAttributes().getCreatedSeconds());
    if (lastWrittenNs > 0 && !isRemote()) {
      return Comparators.max(created, Instant.ofEpochSecond(0, lastWrittenNs));
    }
    Instant second = Comparators.max(created, entry.modifiedAt());
    // A _SUCCESS must not look older than the files that were written in the same second.
    return size == 0 ? second.plusSeconds(1).minusNanos(1) : second;
  }
}
