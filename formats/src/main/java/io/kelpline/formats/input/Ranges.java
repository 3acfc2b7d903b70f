package io.kelpline.formats.input;

import com.google.common.primitives.Bytes;
import io.kelpline.formats.FileBytes;
import io.kelpline.formats.codec.BlockInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads pieces of a file so that every byte is proven before it is used. */
public final class Ranges {
  private static final int SEARCH_WINDOW = 64 << 10;

  private Ranges() {}

  public static byte[] read(FileBytes file, long from, long to) throws IOException {
    if (from < 0 || to < from || to > file.size()) {
      throw new EOFException();
    }
    byte[] bytes = new byte[Math.toIntExact(to - from)];
    readInto(file, from, bytes, 0, bytes.length);
    return bytes;
  }

  static void readInto(FileBytes file, long from, byte[] into, int offset, int length)
      throws IOException {
    if (length > 0) {
      try (InputStream in = file.open(from, from + length)) {
        if (in.readNBytes(into, offset, length) < length || in.read() >= 0) {
          throw new EOFException();
        }
      }
    }
  }

  public static byte[] head(FileBytes file, int length) throws IOException {
    return read(file, 0, Math.min(length, file.size()));
  }

  /** A stream that fetches a window at a time, so that it may be left before its end. */
  public static InputStream stream(FileBytes file, long from, long to, int window) {
    return new BlockInputStream() {
      private long next = from;

      @Override
      protected @Nullable ByteBuffer nextBlock() throws IOException {
        long start = next;
        next = Math.min(to, start + window);
        return start >= to ? null : ByteBuffer.wrap(Ranges.read(file, start, next));
      }
    };
  }

  /** The offset that follows the first occurrence of a marker within a range, or -1. */
  public static long after(byte[] marker, FileBytes file, long from, long to) throws IOException {
    for (long at = from; at < to; at += SEARCH_WINDOW) {
      int found =
          Bytes.indexOf(read(file, at, Math.min(to, at + SEARCH_WINDOW + marker.length)), marker);
      if (found >= 0) {
        return at + found + marker.length;
      }
    }
    return -1;
  }
}
