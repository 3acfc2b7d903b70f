package io.kelpline.formats.codec;

import io.airlift.compress.lz4.Lz4Decompressor;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** What {@code lz4 -l} writes. */
final class LegacyLz4Stream extends LengthPrefixedStream {
  private static final int MAGIC = 0x184c2102;
  private static final int BLOCK = 8 << 20;

  LegacyLz4Stream(InputStream in) {
    super(in);
  }

  @Override
  protected @Nullable ByteBuffer nextBlock() throws IOException {
    if (atEnd()) {
      return null;
    }
    int word = readLittleEndian();
    if (word == MAGIC) {
      return ByteBuffer.allocate(0);
    }
    return unpack(new Lz4Decompressor(), readBytes(word), BLOCK);
  }
}
