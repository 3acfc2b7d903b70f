package io.kelpline.checkpoint;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Reads what {@link Encoder} wrote. Other bytes are an {@link IllegalArgumentException}. */
final class Decoder {
  private final ByteBuffer buffer;

  Decoder(byte[] bytes) {
    buffer = ByteBuffer.wrap(bytes);
  }

  int octet() {
    return Byte.toUnsignedInt(having(1).get());
  }

  long fixed() {
    return having(Long.BYTES).getLong();
  }

  long number() {
    long zigzag = 0;
    for (int shift = 0; ; shift += 7) {
      checkArgument(shift < Long.SIZE, "a number is too long");
      int next = octet();
      zigzag |= (next & 0x7FL) << shift;
      if (next < 0x80) {
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
  }

  int smallNumber() {
    long number = number();
    checkArgument(number == (int) number, "a number is too large");
    return (int) number;
  }

  byte[] bytes() {
    long length = number();
    ByteBuffer rest = having(length);
    byte[] value = new byte[(int) length];
    rest.get(value);
    return value;
  }

  String text() {
    return new String(bytes(), UTF_8);
  }

  RecordId id() {
    return new RecordId(smallNumber(), number());
  }

  /** A count, then that many elements. */
  <T> List<T> list(Supplier<T> element) {
    List<T> elements = new ArrayList<>();
    long count = number();
    checkArgument(count >= 0, "a list has a negative length");
    for (long left = count; left > 0; left--) {
      elements.add(element.get());
    }
    return elements;
  }

  void requireEnd() {
    checkArgument(!buffer.hasRemaining(), "other bytes follow its end");
  }

  private ByteBuffer having(long length) {
    checkArgument(length >= 0 && length <= buffer.remaining(), "a value runs past the end");
    return buffer;
  }
}
