package io.kelpline.tables.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.IntUnaryOperator;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;

/** Parquet's encoding of small numbers, with a short cut for a page that is one run. */
final class RunLengths {
  private RunLengths() {}

  /** The values of a page that has a dictionary. */
  static BytesInput ofNumbers(int bits, int count, int[] numbers) throws IOException {
    return BytesInput.concat(
        BytesInput.from(new byte[] {(byte) bits}), encode(bits, count, i -> numbers[i]));
  }

  /** For the buffer's next bytes, which it passes over. */
  static RunLengthBitPackingHybridDecoder decoder(int bits, ByteBuffer from, int bytes) {
    byte[] encoded = new byte[bytes];
    from.get(encoded);
    return new RunLengthBitPackingHybridDecoder(
        bits, ByteBufferInputStream.wrap(ByteBuffer.wrap(encoded)));
  }

  static BytesInput encode(int bits, int count, IntUnaryOperator numberAt) throws IOException {
    if (count == 0) {
      return BytesInput.empty();
    }
    int first = numberAt.applyAsInt(0);
    int same = 1;
    while (same < count && numberAt.applyAsInt(same) == first) {
      same++;
    }
    if (same == count) {
      return BytesInput.concat(
          BytesInput.fromUnsignedVarInt(count << 1),
          BytesInput.from(
              BytesUtils.intToBytes(first), 0, BytesUtils.paddedByteCountFromBits(bits)));
    }
    int room = count * bits / 7 + 64;
    var encoder =
        new RunLengthBitPackingHybridEncoder(
            bits, room, room, HeapByteBufferAllocator.getInstance());
    for (int i = 0; i < count; i++) {
      encoder.writeInt(numberAt.applyAsInt(i));
    }
    return encoder.toBytes();
  }
}
