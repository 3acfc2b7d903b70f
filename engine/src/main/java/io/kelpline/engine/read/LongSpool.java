package io.kelpline.engine.read;

import io.kelpline.core.TemporaryFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Numbers that are written once and read many times, in order. Past 512 KB they go to disk. */
final class LongSpool implements Closeable {
  private static final int BLOCK_BYTES = 512 << 10;

  private final ByteBuffer tail = ByteBuffer.allocate(BLOCK_BYTES);
  private @Nullable TemporaryFile blocks;
  private long size;

  void add(long number) throws IOException {
    if (!tail.hasRemaining()) {
      if (blocks == null) {
        blocks = TemporaryFile.create(".hashes");
      }
      var unused = blocks.append(tail.array());
      tail.clear();
    }
    tail.putLong(number);
    size++;
  }

  long size() {
    return size;
  }

  /** From the first on. Nothing may be added meanwhile. */
  final class Cursor {
    private ByteBuffer block = ByteBuffer.allocate(0);
    private long position;

    long next() throws IOException {
      if (!block.hasRemaining()) {
        block =
            blocks != null && position < blocks.size()
                ? ByteBuffer.wrap(blocks.read(position, BLOCK_BYTES))
                : tail.duplicate().flip();
        position += BLOCK_BYTES;
      }
      return block.getLong();
    }
  }

  @Override
  public void close() throws IOException {
    if (blocks != null) {
      blocks.close();
    }
  }
}
