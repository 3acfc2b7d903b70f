package io.kelpline.engine.schedule;

import com.google.common.primitives.Bytes;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.core.RefusedException;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Fingerprint;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.VersionGoneException;
import io.kelpline.formats.Format;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Leaves out the line that a file's writer is in the middle of, where half a row could not be taken
 * back. The rest counts as a version of its own, from which the file then grows.
 */
final class WholeLines {
  private static final int LONGEST_LINE = 1 << 20;

  private WholeLines() {}

  /** For a file that never rests. Empty if it has no whole line beyond what was loaded. */
  static Optional<Notice.File> of(
      Notice.File notice, @Nullable Format format, @Nullable FileRecord loaded, FileStore store)
      throws IOException {
    StoredFile file = notice.file();
    if (format == Format.BINARY_FILE) {
      return Optional.empty();
    }
    // In any other, a cut shows, and fails that version.
    boolean hasLines = format == Format.CSV || format == Format.JSON || format == Format.TEXT;
    if (!hasLines || Format.isPacked(file.path()) || file.size() == 0) {
      return Optional.of(notice);
    }
    long from = Math.max(0, file.size() - LONGEST_LINE);
    byte[] tail;
    try (InputStream end = store.read(file, from, file.size(), FileStore.Pin.PREFIX)) {
      tail = end.readAllBytes();
    } catch (VersionGoneException | RefusedException e) {
      // Reading will fail alike, and so put the reason in the history.
      return Optional.of(notice);
    }
    int lastBreak = Bytes.lastIndexOf(tail, (byte) '\n');
    long size = from + lastBreak + 1;
    // In UTF-16, which has zeros, that byte need not end a line.
    if (size == file.size() || Bytes.contains(tail, (byte) 0)) {
      return Optional.of(notice);
    }
    if (lastBreak < 0
        || (loaded != null && size <= loaded.size() && loaded.size() <= file.size())) {
      return Optional.empty();
    }
    String version =
        Fingerprint.of(Fingerprint.hasher().putUnencodedChars(file.version()).putLong(size));
    var lines =
        new StoredFile(
            file.path(),
            size,
            version,
            file.origin(),
            null,
            file.createdAt(),
            file.modifiedAt(),
            file.changedAt(),
            file.completeness());
    return Optional.of(
        new Notice.File(notice.store(), lines, notice.foundBy(), true, notice.publishedAt()));
  }
}
