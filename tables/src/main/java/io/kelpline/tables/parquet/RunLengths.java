package io.kelpline.tables.parquet;

import io.kelpline.columns.PlainValues;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.values.bitpacking.BytePacker;
import org.apache.parquet.column.values.bitpacking.Packer;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;

/** Parquet's encoding of small numbers: runs of one number, and groups of eight packed ones. */
final class RunLengths {
  private static final int GROUP = 8;

  // As other writers have it, so that a header is one byte.
  private static final int MOST_PACKED = 63 * GROUP;

  // A shorter run saves less than the headers around it take.
  private static final int LEAST_RUN_BITS = 32;

  private RunLengths() {}

  /** For the buffer's next bytes, which it passes over. */
  static RunLengthBitPackingHybridDecoder decoder(int bits, ByteBuffer from, int bytes) {
    byte[] encoded = new byte[bytes];
    from.get(encoded);
    return new RunLengthBitPackingHybridDecoder(
        bits, ByteBufferInputStream.wrap(ByteBuffer.wrap(encoded)));
  }

  static void encode(int[] numbers, int count, int bits, PlainValues out) {
    int written = 0;
    for (int at = 0; at < count; ) {
      int end = at + 1;
      while (end < count && numbers[end] == numbers[at]) {
        end++;
      }
      if (end == count || (end - at >= GROUP && (long) (end - at) * bits >= LEAST_RUN_BITS)) {
        pack(numbers, written, at, bits, out);
        run(numbers[at], end - at, bits, out);
        at = end;
        written = end;
      } else {
        at += GROUP;
      }
    }
    pack(numbers, written, count, bits, out);
  }

  static void run(int number, int length, int bits, PlainValues out) {
    int header = length << 1;
    for (; header >= 0x80; header >>>= 7) {
      out.addNumber(header | 0x80, 1);
    }
    out.addNumber(header, 1);
    out.addNumber(number, BytesUtils.paddedByteCountFromBits(bits));
  }

  private static void pack(int[] numbers, int from, int to, int bits, PlainValues out) {
    BytePacker packer = Packer.LITTLE_ENDIAN.newBytePacker(bits);
    for (int at = from; at < to; ) {
      int groups = (Math.min(to - at, MOST_PACKED) + GROUP - 1) / GROUP;
      out.addNumber(2L * groups + 1, 1);
      int place = out.extend(groups * bits);
      for (; groups > 0; groups--, at += GROUP, place += bits) {
        if (at + GROUP <= to) {
          packer.pack8Values(numbers, at, out.array(), place);
        } else {
          int[] padded = Arrays.copyOf(Arrays.copyOfRange(numbers, at, to), GROUP);
          packer.pack8Values(padded, 0, out.array(), place);
        }
      }
    }
  }
}
