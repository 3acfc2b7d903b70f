package io.kelpline.formats.orc;

import io.kelpline.formats.limit.BrokenFileException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.orc.CompressionCodec;
import org.apache.orc.CompressionKind;
import org.apache.orc.impl.OrcCodecPool;

/** Unpacks the chunks of all of a file's streams, through one buffer of the declared size. */
final class OrcChunks implements AutoCloseable {
  private final ByteBuffer buffer;
  private final CompressionCodec codec;

  OrcChunks(CompressionKind kind, int chunkSize) {
    if (kind == CompressionKind.BROTLI) {
      throw new BrokenFileException(
          "it is compressed with Brotli, which cannot be read. Write it with zstd, zlib, Snappy or LZ4.");
    }
    buffer = ByteBuffer.allocate(chunkSize);
    codec = OrcCodecPool.getCodec(kind);
  }

  /** The chunk's content, which is valid until the next call. */
  ByteBuffer unpack(byte[] packed, int from, int length) throws IOException {
    codec.decompress(ByteBuffer.wrap(packed, from, length).slice(), buffer.clear());
    return buffer;
  }

  @Override
  public void close() {
    codec.close();
  }
}
