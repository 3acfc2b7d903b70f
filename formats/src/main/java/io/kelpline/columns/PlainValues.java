package io.kelpline.columns;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.schema.PrimitiveType;

/** Values in Parquet's plain encoding, one after another. A truth value takes a byte here. */
public final class PlainValues {
  /** The width of values that each follow their length. */
  public static final int VARYING = 0;

  /** The array goes on for so many bytes after any value, so that words can be moved whole. */
  public static final int SLACK = 16;

  // The room of one huge value would otherwise stay taken, and uncounted.
  private static final int MOST_KEPT = 1 << 20;

  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final byte[] NONE = {};

  private byte[] bytes = NONE;
  private int size;

  public static int widthOf(PrimitiveType type) {
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> 1;
      case INT32, FLOAT -> Integer.BYTES;
      case INT64, DOUBLE -> Long.BYTES;
      case INT96 -> 12;
      case BINARY -> VARYING;
      case FIXED_LEN_BYTE_ARRAY -> type.getTypeLength();
    };
  }

  /** Where the value that starts here ends. */
  public static int after(byte[] values, int at, int width) {
    return at + (width == VARYING ? Integer.BYTES + intAt(values, at) : width);
  }

  public static int intAt(byte[] values, int at) {
    return (int) INT.get(values, at);
  }

  public static long longAt(byte[] values, int at) {
    return (long) LONG.get(values, at);
  }

  /** The lowest {@code width} bytes of a number. */
  public void addNumber(long bits, int width) {
    int at = extend(width);
    LONG.set(bytes, at, bits);
  }

  void addInts(int[] numbers, int count) {
    int at = extend(count * Integer.BYTES);
    ByteBuffer.wrap(bytes)
        .order(ByteOrder.LITTLE_ENDIAN)
        .position(at)
        .asIntBuffer()
        .put(numbers, 0, count);
  }

  public void addWithLength(byte[] from, int start, int length) {
    int at = extend(Integer.BYTES + length);
    INT.set(bytes, at, length);
    copy(from, start, at + Integer.BYTES, length);
  }

  /** Bytes that are encoded already. */
  public void add(byte[] from, int start, int end) {
    copy(from, start, extend(end - start), end - start);
  }

  private void copy(byte[] from, int start, int at, int length) {
    // Most texts are short, and each of another length, for which arraycopy is slow.
    if (length <= SLACK && start + SLACK <= from.length) {
      LONG.set(bytes, at, longAt(from, start));
      LONG.set(bytes, at + Long.BYTES, longAt(from, start + Long.BYTES));
    } else {
      System.arraycopy(from, start, bytes, at, length);
    }
  }

  /** Gives the place in {@link #array} of so many more bytes, for the caller to fill. */
  public int extend(int length) {
    int at = size;
    if (length > bytes.length - at - SLACK) {
      grow(length);
    }
    size = at + length;
    return at;
  }

  private void grow(int length) {
    bytes = Arrays.copyOf(bytes, Math.addExact(size + SLACK, Math.max(length, size / 2 + 64)));
  }

  public int size() {
    return size;
  }

  /** Valid until the next change. */
  public byte[] array() {
    return bytes;
  }

  boolean isSameAs(PlainValues other) {
    return Arrays.equals(bytes, 0, size, other.bytes, 0, other.size);
  }

  void cutTo(int length) {
    size = length;
  }

  /** Turns truth values into a bit each, as a page holds them. */
  public void packBits() {
    for (int at = 0; at < size; at++) {
      int before = at % Byte.SIZE == 0 ? 0 : bytes[at / Byte.SIZE];
      bytes[at / Byte.SIZE] = (byte) (before | bytes[at] << (at % Byte.SIZE));
    }
    size = (size + Byte.SIZE - 1) / Byte.SIZE;
  }

  public void clear() {
    size = 0;
    if (bytes.length > MOST_KEPT) {
      bytes = NONE;
    }
  }
}
