package io.kelpline.formats.input;

import io.kelpline.formats.FileBytes;
import io.kelpline.formats.codec.BulkInputStream;
import io.kelpline.formats.codec.Codec;
import io.kelpline.formats.limit.BrokenFileException;
import io.kelpline.formats.limit.Limits;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Optional;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A compressed file's content, unpacked until it is plain, within the limit on expansion. Bad data
 * breaks the file.
 */
public final class Unpacked extends BulkInputStream {
  private static final int MOST_LAYERS = 4;
  private static final int BUFFER = 32 << 10;
  private static final int LEAST_READ_AHEAD = 4 << 20;

  private final Codec outermost;
  private final Limits limits;
  private final Guard file;
  private final BoundedInputStream packed;
  private InputStream innermost;
  private boolean isOpen;

  public Unpacked(Codec codec, InputStream in, Limits limits, Guard file) throws IOException {
    this.file = file;
    this.limits = limits;
    outermost = codec;
    packed = BoundedInputStream.builder().setInputStream(in).get();
    innermost = packed;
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

  /** The content of a file, compressed or not, whose bytes {@code raw} gives from the start. */
  public static InputStream contentOf(Guard file, InputStream raw, Limits limits)
      throws IOException {
    PushbackInputStream in = new PushbackInputStream(raw, Codec.MARK_LENGTH);
    try {
      Optional<Codec> codec = codecOf(file, peek(in, Codec.MARK_LENGTH));
      return codec.isPresent() ? new Unpacked(codec.get(), in, limits, file) : in;
    } catch (IOException | RuntimeException e) {
      in.close();
      throw e;
    }
  }

  /** All of a file's content, in one round trip. */
  public static InputStream contentOf(Guard file, Limits limits) throws IOException {
    return contentOf(file, file.open(0, file.size()), limits);
  }

  /** The first bytes of a file's content, for which no more is fetched than they take. */
  public static byte[] head(Guard file, int length, Limits limits) throws IOException {
    try (InputStream in = contentOf(file, Ranges.stream(file, 0, file.size(), 64 << 10), limits)) {
      return in.readNBytes(length);
    }
  }

  public static byte[] peek(PushbackInputStream in, int length) throws IOException {
    byte[] head = in.readNBytes(length);
    in.unread(head);
    return head;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (!isOpen) {
      isOpen = true;
      openLayers();
    }
    return innermost.read(into, offset, length);
  }

  private void openLayers() throws IOException {
    String name = file.path();
    Optional<Codec> codec = Optional.of(outermost);
    for (int layers = 0; codec.isPresent(); layers++) {
      if (layers == MOST_LAYERS) {
        throw new BrokenFileException(
            "it is compressed more than %d times over. Send it with fewer layers.", MOST_LAYERS);
      }
      InputStream content = new Layer(codec.get(), innermost);
      boolean readsAhead = codec.get().isSlow() && file.size() > LEAST_READ_AHEAD;
      var layer =
          new PushbackInputStream(readsAhead ? new ReadAhead(content) : content, Codec.MARK_LENGTH);
      innermost = layer;
      if (Codec.byExtension(name).isPresent()) {
        name = name.substring(0, name.lastIndexOf('.'));
      }
      Optional<Codec> named = Codec.byExtension(name).filter(inner -> !inner.hasMark());
      codec = Codec.byContent(peek(layer, Codec.MARK_LENGTH)).or(() -> named);
    }
  }

  @Override
  public void close() throws IOException {
    innermost.close();
  }

  /** What one codec makes of the layer around it. */
  private final class Layer extends BulkInputStream {
    private final Codec codec;
    private final InputStream buffered;
    private @Nullable InputStream content;
    private long unpacked;
    private long nextReport = Guard.REPORT_EVERY;

    Layer(Codec codec, InputStream in) {
      this.codec = codec;
      buffered = new BufferedInputStream(in, BUFFER);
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
      } catch (BrokenFileException ofAnOuterLayer) {
        throw ofAnOuterLayer;
      } catch (IOException | RuntimeException e) {
        throw BrokenFileException.damaged(codec.label(), e);
      }
      unpacked += Math.max(count, 0);
      limits.checkExpansion(packed.getCount(), unpacked);
      file.unpacksTo(unpacked, limits);
      // A few packed bytes, fetched long ago, can last for many megabytes.
      if (unpacked >= nextReport) {
        nextReport = unpacked + Guard.REPORT_EVERY;
        file.progressed();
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
}
