package io.kelpline.filer;

import static java.net.HttpURLConnection.HTTP_OK;
import static java.net.HttpURLConnection.HTTP_PARTIAL;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.kelpline.core.store.FileStore.Pin;
import io.kelpline.core.store.PinnedStream;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.UnreadableFileException;
import io.kelpline.core.store.VersionGoneException;
import io.kelpline.core.store.VersionGoneException.Fate;
import io.kelpline.filer.wire.Wire;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;

/**
 * Reads one version through a filer. An ETag cannot pin it, since a mount leaves the ETag as it
 * was. But one GET serves one version, and a replaced version never comes back: so a GET that
 * starts between two lookups of the wanted version serves that version.
 */
final class Reads {
  /** Up to this size a file is first tried with one GET alone. */
  private static final int SMALL_FILE_BYTES = 1 << 20;

  private Reads() {}

  /** A whole small file, if the bytes at its path have its md5. */
  static Optional<InputStream> byMd5(Filer filer, StoredFile file, long from, long to)
      throws IOException {
    if (file.md5() == null || from > 0 || to < file.size() || to == 0 || to > SMALL_FILE_BYTES) {
      return Optional.empty();
    }
    byte[] bytes = new byte[(int) to];
    FilerHttp.Response response = filer.http().get(file.path(), "", Map.of());
    try (response) {
      if (response.status() != HTTP_OK
          || response.length() != to
          || response.body().readNBytes(bytes, 0, bytes.length) != to) {
        return Optional.empty();
      }
    } catch (SocketTimeoutException e) {
      throw filer.http().stalled(file.path(), e);
    } catch (IOException e) {
      // The lookups will tell an outage from a version that went away.
      return Optional.empty();
    }
    ByteString md5 = Writers.md5(UnsafeByteOperations.unsafeWrap(bytes));
    return HexFormat.of().formatHex(md5.toByteArray()).equals(file.md5())
        ? Optional.of(new ByteArrayInputStream(bytes))
        : Optional.empty();
  }

  /** The entry, if it is what the read may be served from. */
  static FilerEntry require(Optional<FilerEntry> found, StoredFile wanted, Pin pin)
      throws VersionGoneException {
    FilerEntry entry =
        found
            .filter(FilerEntry::isFile)
            .orElseThrow(() -> new VersionGoneException(wanted.path(), Fate.DELETED));
    StoredFile now = entry.asFile(wanted.path());
    boolean grown =
        now.origin().equals(wanted.origin())
            && now.size() > wanted.size()
            // Without chunks the origin is only the path.
            && entry.node().getChunksCount() > 0;
    if (now.version().equals(wanted.version()) || (pin == Pin.PREFIX && grown)) {
      return entry;
    }
    throw new VersionGoneException(wanted.path(), Fate.OVERWRITTEN);
  }

  /** A range of an entry that an earlier lookup found to be the wanted version. */
  static InputStream range(
      Filer filer, FilerEntry entry, StoredFile wanted, long from, long to, Pin pin)
      throws IOException {
    if (entry.isEncryptedByS3()) {
      throw new UnreadableFileException(
          "it is under S3 server-side encryption, which the filer does not undo. Upload it without, and encrypt the volumes instead (-encryptVolumeData).");
    }
    ByteString inline = entry.node().getInlineContent();
    if (from == to) {
      return InputStream.nullInputStream();
    }
    if (to <= inline.size()) {
      return inline.substring((int) from, (int) to).newInput();
    }
    PinnedStream.Proof stillThere = () -> require(filer.lookup(entry.path()), wanted, pin);
    requireManifests(filer, entry, stillThere);
    FilerHttp.Response response =
        filer.http().get(entry.path(), "", Map.of("Range", "bytes=" + from + "-" + (to - 1)));
    try {
      stillThere.check();
      if (response.status() != HTTP_PARTIAL || response.length() != to - from) {
        throw filer.http().unexpected(response.status(), wanted.path());
      }
      // A transfer that breaks off is an outage; the next try tells whether the version is gone.
      return new PinnedStream(wanted.path(), response.body(), to - from, () -> {});
    } catch (IOException | RuntimeException e) {
      response.close();
      throw e;
    }
  }

  // A filer that cannot fetch a manifest serves zeros in place of its chunks.
  private static void requireManifests(Filer filer, FilerEntry entry, PinnedStream.Proof stillThere)
      throws IOException {
    if (entry.node().getChunksList().stream().noneMatch(Wire.Chunk::getIsManifest)) {
      return;
    }
    try (FilerHttp.Response response =
        filer.http().get(entry.path(), "?metadata=true&resolveManifest=true", Map.of())) {
      if (response.status() != HTTP_OK) {
        stillThere.check();
        throw filer.http().unexpected(response.status(), entry.path());
      }
    }
  }
}
