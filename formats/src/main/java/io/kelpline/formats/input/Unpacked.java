package io.kelpline.formats.input;

import io.kelpline.formats.FileBytes;
import io.kelpline.formats.RowSink;
import io.kelpline.formats.codec.BulkInputStream;
import io.kelpline.formats.codec.Codec;
import io.kelpline.formats.limit.BrokenFileException;
import io.kelpline.formats.limit.Limits;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/** An archive's content, within the limit on expansion. Bad data breaks the file. */
public final class Unpacked extends BulkInputStream {
  private static final int BUFFER = 32 << 10;
  private static final int REPORT_EVERY = 256 << 10;

  private final Codec codec;
  private final Limits limits;
  private final RowSink progress;
  private final BoundedInputStream packed;
  private final InputStream buffered;
  private @Nullable InputStream content;
  private long unpacked;
  private long nextReport = REPORT_EVERY;

  public Unpacked(Codec codec, InputStream in, Limits limits, RowSink progress) throws IOException {
    this.progress = progress;
    this.codec = codec;
    this.limits = limits;
    packed = BoundedInputStream.builder().setInputStream(in).get();
    buffered = new BufferedInputStream(packed, BUFFER);
  }

  /** The codec of a file that starts with these bytes. */
  public static Optional<Codec> codecOf(FileBytes file, byte[] head) {
    Optional<Codec> marked = Codec.byContent(head);
    Optional<Codec> named = Codec.byExtension(file.path());
    if (marked.isEmpty() && named.filter(Codec::hasMark).isPresent()) {
      throw new BrokenFileException(
          "it is named like %s data, but does not start like it. Send it again or, if it is not compressed, rename it.",
          named.get().label());
    }
    return marked.or(() -> named);
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    int count;
    try {
      if (content == null) {
        content = codec.open(buffered);
      }
      count = content.read(into, offset, length);
      if (count < 0 && buffered.read() >= 0) {
        throw new IOException("other bytes follow the archive");
      }
    } catch (IOException | RuntimeException e) {
      throw BrokenFileException.damaged(codec.label(), e);
    }
    unpacked += Math.max(count, 0);
    limits.checkExpansion(packed.getCount(), unpacked);
    // A few packed bytes, fetched long ago, can last for many megabytes.
    if (unpacked >= nextReport) {
      nextReport = unpacked + REPORT_EVERY;
      progress.progressed();
    }
    return count;
  }

  @Override
  public void close() throws IOException {
    try (buffered) {
      if (content != null) {
        content.close();
      }
    }
  }
}
