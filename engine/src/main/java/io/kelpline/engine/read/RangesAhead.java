package io.kelpline.engine.read;

import com.google.common.io.ByteStreams;
import io.kelpline.core.Background;
import io.kelpline.formats.FileBytes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Future;

/**
 * A large file from some byte on, of which several ranges are fetched at once. A digest can only be
 * worked out in order, but nearly all of its time goes to fetching.
 */
@SuppressWarnings("ByteBufferBackingArray") // Each wraps a whole array.
final class RangesAhead extends InputStream {
  private static final int RANGE_BYTES = 2 << 20;
  private static final int AT_ONCE = 4;

  private final FileBytes file;
  private final Queue<Future<ByteBuffer>> ahead = new ArrayDeque<>();
  private ByteBuffer range = ByteBuffer.allocate(0);
  private long next;

  RangesAhead(FileBytes file, long from) {
    this.file = file;
    next = from;
  }

  @Override
  public int read() throws IOException {
    return hasMore() ? range.get() & 0xff : -1;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (length > 0 && !hasMore()) {
      return -1;
    }
    int count = Math.min(length, range.remaining());
    range.get(into, offset, count);
    return count;
  }

  private boolean hasMore() throws IOException {
    if (!range.hasRemaining()) {
      for (byte[] free = range.array();
          ahead.size() < AT_ONCE && next < file.size();
          free = new byte[0]) {
        fetchNext(free.length == RANGE_BYTES ? free : new byte[RANGE_BYTES]);
      }
      range = ahead.isEmpty() ? range : Background.await(ahead.remove());
    }
    return range.hasRemaining();
  }

  private void fetchNext(byte[] into) {
    long from = next;
    int length = (int) Math.min(RANGE_BYTES, file.size() - from);
    next += length;
    ahead.add(
        Background.submit(
            () -> {
              try (InputStream in = file.open(from, from + length)) {
                ByteStreams.readFully(in, into, 0, length);
              }
              return ByteBuffer.wrap(into, 0, length);
            }));
  }

  @Override
  public void close() {
    ahead.forEach(fetch -> fetch.cancel(true));
  }
}
