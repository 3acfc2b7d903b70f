package io.kelpline.formats.codec;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import net.jpountz.xxhash.XXHashFactory;

/** Small LZ4 frames without checksums of their data. */
final class Lz4Samples {
  /** Gives {@code abcdefghijklmnop}. */
  static final String LITERALS = "f0016162636465666768696a6b6c6d6e6f70";

  /** Gives eight bytes from sixteen before its start, then twelve of its own. */
  static final String LINKED = "041000c0303132333435363738393a3b";

  private Lz4Samples() {}

  /** A frame of linked blocks, which declares the size of its content. */
  static byte[] frame(long size, String... blocksInHex) {
    var frame = ByteBuffer.allocate(1 << 10).order(ByteOrder.LITTLE_ENDIAN);
    frame.putInt(0x184d2204).put((byte) 0x48).put((byte) 0x40).putLong(size);
    frame.put((byte) (XXHashFactory.safeInstance().hash32().hash(frame.array(), 4, 10, 0) >> 8));
    for (String block : blocksInHex) {
      frame.putInt(block.length() / 2).put(HexFormat.of().parseHex(block));
    }
    return Arrays.copyOf(frame.array(), frame.putInt(0).position());
  }
}
