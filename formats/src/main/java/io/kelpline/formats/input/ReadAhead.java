package io.kelpline.formats.input;

import io.kelpline.core.Background;
import io.kelpline.formats.codec.BlockInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Unpacks the next block on another thread while this one is parsed. The library's stream of this
 * kind wraps failures, and interrupts a read that is under way, which would look like an outage.
 */
final class ReadAhead extends BlockInputStream {
  // Small at first, since a look at a file's head needs no more.
  private static final int FIRST_BLOCK = 64 << 10;
  private static final int LARGEST_BLOCK = 4 << 20;

  private final InputStream in;
  private @Nullable Future<ByteBuffer> next;
  private byte[] spare = {};

  ReadAhead(InputStream in) {
    this.in = in;
  }

  @Override
  @SuppressWarnings("ByteBufferBackingArray") // It wraps a whole array.
  protected @Nullable ByteBuffer nextBlock() throws IOException {
    ByteBuffer block = next == null ? fill(new byte[FIRST_BLOCK]) : Background.await(next);
    if (!block.hasRemaining()) {
      return null;
    }
    int size = Math.min(2 * block.capacity(), LARGEST_BLOCK);
    byte[] free = spare.length == size ? spare : new byte[size];
    spare = block.array();
    next = Background.submit(() -> fill(free));
    return block;
  }

  private ByteBuffer fill(byte[] block) throws IOException {
    return ByteBuffer.wrap(block, 0, in.readNBytes(block, 0, block.length));
  }

  @Override
  public void close() throws IOException {
    if (next != null) {
      Background.dismiss(next);
    }
    in.close();
  }
}
