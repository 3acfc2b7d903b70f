package io.kelpline.formats.codec;

import io.airlift.compress.Decompressor;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** An archive whose blocks each follow their length. */
abstract class LengthPrefixedStream extends BlockInputStream {
  /** The most that lzop writes, and far above Hadoop's and snappy-java's blocks. */
  private static final int MAX_BLOCK = 64 << 20;

  /** Neither LZ4, LZO nor Snappy can pack better. */
  private static final long BEST_RATIO = 256;

  final DataInputStream in;

  LengthPrefixedStream(InputStream in) {
    this.in = new DataInputStream(in.markSupported() ? in : new BufferedInputStream(in));
  }

  final boolean atEnd() throws IOException {
    in.mark(1);
    boolean atEnd = in.read() < 0;
    in.reset();
    return atEnd;
  }

  static int checkLength(int length) throws IOException {
    require(length >= 0 && length <= MAX_BLOCK, "a block has an impossible length");
    return length;
  }

  final int readLittleEndian() throws IOException {
    return Integer.reverseBytes(in.readInt());
  }

  final byte[] readBytes(int length) throws IOException {
    byte[] bytes = in.readNBytes(checkLength(length));
    if (bytes.length < length) {
      throw new EOFException();
    }
    return bytes;
  }

  /** The room that a block needs. A few bytes that declare megabytes must not get them. */
  static int roomFor(byte[] packed, int atMost) throws IOException {
    return (int) Math.min(checkLength(atMost), BEST_RATIO * packed.length);
  }

  static ByteBuffer unpack(Decompressor codec, byte[] packed, int atMost) throws IOException {
    byte[] block = new byte[roomFor(packed, atMost)];
    return ByteBuffer.wrap(
        block, 0, codec.decompress(packed, 0, packed.length, block, 0, block.length));
  }

  static void require(boolean holds, String fault) throws IOException {
    if (!holds) {
      throw new IOException(fault);
    }
  }

  @Override
  public final void close() throws IOException {
    in.close();
  }
}
