package io.kelpline.tables.parquet;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.spark.unsafe.types.UTF8String;

/** The values of a {@link FlatColumn} in Parquet's plain encoding. */
@SuppressWarnings("ByteBufferBackingArray") // The buffer wraps a whole array.
final class PlainValues {
  private ByteBuffer out = ByteBuffer.allocate(0);

  static int sizeOf(Object value) {
    return value instanceof UTF8String text
        ? Integer.BYTES + text.numBytes()
        : value instanceof Integer ? Integer.BYTES : Long.BYTES;
  }

  /** Reads a value from a little-endian buffer. Text shares its bytes. */
  static Object next(ByteBuffer from, PrimitiveTypeName type) {
    return switch (type) {
      case INT32 -> from.getInt();
      case INT64 -> from.getLong();
      case DOUBLE -> from.getDouble();
      case BINARY -> {
        int length = from.getInt();
        int start = from.position();
        from.position(start + length);
        yield UTF8String.fromBytes(from.array(), start, length);
      }
      default -> throw new IllegalArgumentException("Not a flat column's type: " + type);
    };
  }

  void add(Object value) {
    int size = sizeOf(value);
    if (out.remaining() < size) {
      int used = out.position();
      byte[] larger = Arrays.copyOf(out.array(), used + Math.max(size, used / 2 + 256));
      out = ByteBuffer.wrap(larger).order(ByteOrder.LITTLE_ENDIAN).position(used);
    }
    if (value instanceof UTF8String text) {
      out.putInt(text.numBytes()).put(text.getBytes());
    } else if (value instanceof Long whole) {
      out.putLong(whole);
    } else if (value instanceof Double number) {
      out.putDouble(number);
    } else {
      out.putInt((Integer) value);
    }
  }

  int size() {
    return out.position();
  }

  /** Valid until the next change. */
  BytesInput bytes() {
    return BytesInput.from(out.array(), 0, out.position());
  }

  void clear() {
    // The room of one huge value would stay taken, and uncounted.
    out = out.capacity() > 2 * FlatColumn.PAGE_BYTES ? ByteBuffer.allocate(0) : out.clear();
  }
}
