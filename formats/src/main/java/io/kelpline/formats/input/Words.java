package io.kelpline.formats.input;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Searches bytes eight at a time. */
public final class Words {
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private Words() {}

  /**
   * The index of the first byte that is {@code one}, {@code other} or an ASCII character below
   * {@code below}; else {@code to}.
   */
  public static int find(byte[] bytes, int from, int to, int one, int other, int below) {
    int at = from;
    for (; at <= to - Long.BYTES; at += Long.BYTES) {
      long word = (long) WORD.get(bytes, at);
      long found = lessThan(word ^ one * ONES, 1) | lessThan(word ^ other * ONES, 1) | lessThan(word, below);
      if (found != 0) {
        return at + (Long.numberOfTrailingZeros(found) >>> 3);
      }
    }
    for (; at < to; at++) {
      int next = bytes[at] & 0xff;
      if (next == one || next == other || next < below) {
        break;
      }
    }
    return at;
  }

  /** The index of the first byte that is not ASCII; else {@code to}. */
  static int skipAscii(byte[] bytes, int from, int to) {
    int at = from;
    for (; at <= to - Long.BYTES; at += Long.BYTES) {
      long found = (long) WORD.get(bytes, at) & HIGH_BITS;
      if (found != 0) {
        return at + (Long.numberOfTrailingZeros(found) >>> 3);
      }
    }
    while (at < to && bytes[at] >= 0) {
      at++;
    }
    return at;
  }

  /** Marks the first such byte. Marks after it may be false. */
  private static long lessThan(long word, int limit) {
    return (word - limit * ONES) & ~word & HIGH_BITS;
  }

  /** Whether {@code expected} stands at an index, and ends at or before {@code to}. */
  public static boolean matches(byte[] bytes, int at, int to, byte[] expected) {
    int length = expected.length;
    if (length > to - at) {
      return false;
    }
    int same = 0;
    while (same <= length - Long.BYTES
        && (long) WORD.get(bytes, at + same) == (long) WORD.get(expected, same)) {
      same += Long.BYTES;
    }
    while (same < length && bytes[at + same] == expected[same]) {
      same++;
    }
    return same == length;
  }
}
