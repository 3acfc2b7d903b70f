package io.kelpline.formats.input;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A few bytes that are looked for again and again. Up to sixteen are compared in one go. */
public final class Phrase {
  private static final int SHORT = 2 * Long.BYTES;

  private final byte[] bytes;
  private final int length;
  private final long first;
  private final long second;
  private final long firstMask;
  private final long secondMask;

  public Phrase(byte[] bytes) {
    this.bytes = bytes;
    length = bytes.length;
    byte[] padded = Arrays.copyOf(bytes, SHORT);
    first = Words.at(padded, 0);
    second = Words.at(padded, Long.BYTES);
    Arrays.fill(padded, 0, Math.min(length, SHORT), (byte) -1);
    firstMask = Words.at(padded, 0);
    secondMask = Words.at(padded, Long.BYTES);
  }

  public static Phrase of(String text) {
    return new Phrase(text.getBytes(StandardCharsets.UTF_8));
  }

  public int length() {
    return length;
  }

  /** Whether it stands at an index, and ends at or before {@code to}. */
  public boolean standsAt(byte[] text, int at, int to) {
    if (length > to - at) {
      return false;
    } else if (length > SHORT || at > text.length - SHORT) {
      return Arrays.equals(text, at, at + length, bytes, 0, length);
    }
    return (((Words.at(text, at) ^ first) & firstMask)
            | ((Words.at(text, at + Long.BYTES) ^ second) & secondMask))
        == 0;
  }
}
