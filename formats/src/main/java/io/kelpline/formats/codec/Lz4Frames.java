package io.kelpline.formats.codec;

import io.airlift.compress.lz4.Lz4Decompressor;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import net.jpountz.xxhash.StreamingXXHash32;
import net.jpountz.xxhash.XXHash32;
import net.jpountz.xxhash.XXHashFactory;
import org.jspecify.annotations.Nullable;

/**
 * What {@code lz4} writes. lz4-java cannot read linked blocks, which the reference library writes
 * by default, and Commons Compress is over ten times slower.
 */
final class Lz4Frames extends LengthPrefixedStream {
  private static final int MAGIC = 0x184d2204;
  private static final int SKIPPABLE = 0x184d2a50;
  private static final int WINDOW = 64 << 10;

  private static final int INDEPENDENT = 0x20;
  private static final int BLOCK_CHECKSUMS = 0x10;
  private static final int CONTENT_SIZE = 0x08;
  private static final int CONTENT_CHECKSUM = 0x04;
  private static final int DICTIONARY = 0x01;

  private static final XXHashFactory HASHES = XXHashFactory.fastestJavaInstance();
  private static final XXHash32 HASH = HASHES.hash32();

  private final Lz4Decompressor codec = new Lz4Decompressor();

  // Null between frames.
  private @Nullable StreamingXXHash32 content;
  private int flags;
  private int largestBlock;
  private long leftOfDeclared;

  // The last block, after what it could refer to.
  private byte[] unpacked = {};
  private int end;

  Lz4Frames(InputStream in) {
    super(in);
  }

  @Override
  protected @Nullable ByteBuffer nextBlock() throws IOException {
    StreamingXXHash32 hash = content;
    if (hash == null) {
      return atEnd() ? null : beginFrame();
    }
    int header = readLittleEndian();
    if (header == 0) {
      content = null;
      require(!has(CONTENT_SIZE) || leftOfDeclared == 0, "a frame is not as long as it says");
      if (has(CONTENT_CHECKSUM)) {
        require(readLittleEndian() == hash.getValue(), "a frame fails its checksum");
      }
      return ByteBuffer.allocate(0);
    }
    require((header & Integer.MAX_VALUE) <= largestBlock, "a block has an impossible length");
    byte[] block = readBytes(header & Integer.MAX_VALUE);
    if (has(BLOCK_CHECKSUMS)) {
      require(
          readLittleEndian() == HASH.hash(block, 0, block.length, 0), "a block fails its checksum");
    }
    int start = unpack(block, /* isPacked= */ header > 0);
    leftOfDeclared -= end - start;
    if (has(CONTENT_CHECKSUM)) {
      hash.update(unpacked, start, end - start);
    }
    return ByteBuffer.wrap(unpacked, start, end - start);
  }

  private ByteBuffer beginFrame() throws IOException {
    int magic = readLittleEndian();
    if ((magic & ~0xf) == SKIPPABLE) {
      in.skipNBytes(Integer.toUnsignedLong(readLittleEndian()));
      return ByteBuffer.allocate(0);
    }
    require(magic == MAGIC, "other bytes follow the archive");
    flags = in.readUnsignedByte();
    require(
        flags >> 6 == 1 && !has(DICTIONARY),
        "a frame is of another version, or needs a dictionary");
    byte[] descriptor = new byte[has(CONTENT_SIZE) ? 2 + Long.BYTES : 2];
    descriptor[0] = (byte) flags;
    in.readFully(descriptor, 1, descriptor.length - 1);
    int checksum = HASH.hash(descriptor, 0, descriptor.length, 0) >> Byte.SIZE;
    require(in.readByte() == (byte) checksum, "a frame's header fails its checksum");
    largestBlock = 1 << (8 + 2 * (descriptor[1] >> 4 & 7));
    leftOfDeclared =
        has(CONTENT_SIZE) ? Long.reverseBytes(ByteBuffer.wrap(descriptor).getLong(2)) : 0;
    content = HASHES.newStreamingHash32(0);
    end = 0;
    return ByteBuffer.allocate(0);
  }

  /** Gives where in {@link #unpacked} the block starts. */
  private int unpack(byte[] block, boolean isPacked) throws IOException {
    int known = has(INDEPENDENT) ? 0 : Math.min(end, WINDOW);
    byte[] input = isPacked && known > 0 ? afterWindow(block, known) : block;
    int most = known + roomFor(block, largestBlock);
    byte[] before = unpacked;
    unpacked = before.length < most ? new byte[most] : before;
    if (isPacked) {
      end = codec.decompress(input, 0, input.length, unpacked, 0, most);
    } else {
      System.arraycopy(before, end - known, unpacked, 0, known);
      System.arraycopy(block, 0, unpacked, known, block.length);
      end = known + block.length;
    }
    return known;
  }

  /**
   * Makes a linked block one that stands alone. Each starts with a count of literal bytes, which
   * follow it, and the window that it may refer to is put in front of those.
   */
  private byte[] afterWindow(byte[] block, int known) {
    int literals = (block[0] & 0xff) >> 4;
    int at = 1;
    for (boolean goesOn = literals == 15; goesOn; at++) {
      literals += block[at] & 0xff;
      goesOn = block[at] == (byte) 0xff;
    }
    literals += known;
    var alone = ByteBuffer.allocate(2 + literals / 255 + known + block.length - at);
    alone.put((byte) ((Math.min(literals, 15) << 4) | (block[0] & 0xf)));
    for (int left = literals - 15; left >= 0; left -= 255) {
      alone.put((byte) Math.min(left, 255));
    }
    alone.put(unpacked, end - known, known).put(block, at, block.length - at);
    return Arrays.copyOf(alone.array(), alone.position());
  }

  private boolean has(int flag) {
    return (flags & flag) != 0;
  }
}
