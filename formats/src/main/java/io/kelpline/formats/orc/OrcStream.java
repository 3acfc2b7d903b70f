package io.kelpline.formats.orc;

import io.kelpline.formats.limit.BlockMemory;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.apache.hadoop.hive.common.io.DiskRangeList;
import org.apache.orc.impl.InStream;
import org.apache.orc.impl.PositionProvider;
import org.jspecify.annotations.Nullable;

/**
 * One of ORC's streams, unpacked a chunk at a time. Reading past its end throws: ORC's decoders add
 * the usual -1 to their count of bytes and go on, for billions of rounds.
 */
final class OrcStream extends InStream {
  private static final int CHUNK_HEADER = 3;

  private final byte[] packed;
  private final int packedEnd;
  private final @Nullable OrcChunks chunks;
  private final BlockMemory memory;
  private int nextChunk;
  private byte[] unpacked = new byte[0];
  private byte[] chunk;
  private int at;
  private int end;

  /**
   * @param chunks null if the file is not compressed
   */
  OrcStream(byte[] packed, int from, int to, @Nullable OrcChunks chunks, BlockMemory memory) {
    super("a stream", from, to - from);
    this.packed = packed;
    this.chunks = chunks;
    this.memory = memory;
    packedEnd = to;
    chunk = packed;
    at = from;
    end = chunks == null ? to : from;
    nextChunk = end;
  }

  @Override
  public int read() throws IOException {
    if (at == end && available() == 0) {
      throw new EOFException();
    }
    return chunk[at++] & 0xff;
  }

  @Override
  public int read(byte[] into, int start, int most) throws IOException {
    int count = Math.min(most, available());
    if (count == 0 && most > 0) {
      throw new EOFException();
    }
    System.arraycopy(chunk, at, into, start, count);
    at += count;
    return count;
  }

  /** What is left of the current chunk. It is 0 only at the end of the stream. */
  @Override
  public int available() throws IOException {
    while (at == end && nextChunk < packedEnd && chunks != null) {
      openChunk(chunks);
    }
    return end - at;
  }

  private void openChunk(OrcChunks codec) throws IOException {
    int from = nextChunk + CHUNK_HEADER;
    if (from > packedEnd) {
      throw new EOFException();
    }
    int header =
        (packed[from - 3] & 0xff)
            | (packed[from - 2] & 0xff) << 8
            | (packed[from - 1] & 0xff) << 16;
    int size = header >> 1;
    if (size > packedEnd - from) {
      throw new EOFException();
    }
    nextChunk = from + size;
    boolean stored = (header & 1) == 1;
    if (stored) {
      chunk = packed;
      at = from;
      end = nextChunk;
      return;
    }
    ByteBuffer content = codec.unpack(packed, from, size);
    at = 0;
    end = content.remaining();
    if (end > unpacked.length) {
      memory.take(end - unpacked.length);
      unpacked = new byte[end];
    }
    content.get(unpacked, 0, end);
    chunk = unpacked;
  }

  @Override
  public void close() {
    memory.release(unpacked.length);
    unpacked = new byte[0];
    chunk = unpacked;
    at = 0;
    end = 0;
    nextChunk = packedEnd;
  }

  // Only row indexes and encryption need the rest, and neither is read.

  @Override
  public void seek(PositionProvider index) {
    throw new UnsupportedOperationException();
  }

  @Override
  protected void setCurrent(DiskRangeList range, boolean isJump) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void changeIv(Consumer<byte[]> modifier) {
    throw new UnsupportedOperationException();
  }
}
