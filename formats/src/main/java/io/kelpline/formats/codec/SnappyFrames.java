package io.kelpline.formats.codec;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/** Snappy's framing format. snappy-java's reader takes the gigabytes that a chunk may declare. */
final class SnappyFrames extends LengthPrefixedStream {
  private static final int PACKED = 0x00;
  private static final int STORED = 0x01;
  private static final int FIRST_SKIPPABLE = 0x80;
  private static final int STREAM_START = 0xff;
  private static final byte[] MARK = "sNaPpY".getBytes(StandardCharsets.US_ASCII);
  private static final int CHECKSUM_MASK = 0xa282ead8;

  private byte[] unpacked = {};

  SnappyFrames(InputStream in) {
    super(in);
  }

  @Override
  protected @Nullable ByteBuffer nextBlock() throws IOException {
    if (atEnd()) {
      return null;
    }
    int header = readLittleEndian();
    int kind = header & 0xff;
    int length = header >>> Byte.SIZE;
    if (kind == PACKED || kind == STORED) {
      int expected = readLittleEndian();
      byte[] data = readBytes(length - Integer.BYTES);
      ByteBuffer block = kind == STORED ? ByteBuffer.wrap(data) : unpack(data);
      require(checksum(block) == expected, "a block fails its checksum");
      return block;
    } else if (kind == STREAM_START) {
      require(Arrays.equals(readBytes(length), MARK), "other bytes follow the archive");
    } else {
      require(kind >= FIRST_SKIPPABLE, "a block is of an unknown kind");
      in.skipNBytes(length);
    }
    return ByteBuffer.allocate(0);
  }

  private ByteBuffer unpack(byte[] packed) throws IOException {
    // The native code trusts this length.
    int length = Snappy.uncompressedLength(packed);
    require(roomFor(packed, length) == length, "a block has an impossible length");
    unpacked = unpacked.length < length ? new byte[length] : unpacked;
    return ByteBuffer.wrap(unpacked, 0, Snappy.uncompress(packed, 0, packed.length, unpacked, 0));
  }

  private static int checksum(ByteBuffer block) {
    var crc = new CRC32C();
    crc.update(block.duplicate());
    return Integer.rotateRight((int) crc.getValue(), 15) + CHECKSUM_MASK;
  }
}
