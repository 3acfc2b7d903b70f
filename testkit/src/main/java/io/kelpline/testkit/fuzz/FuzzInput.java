package io.kelpline.testkit.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;

/** An input whose first bytes make a target's choices. Past its end, it has zeros. */
public final class FuzzInput {
  private final byte[] bytes;
  private int at;

  FuzzInput(byte[] bytes) {
    this.bytes = bytes;
  }

  /** An input that makes these choices, each by its index, and then has the content. */
  public static byte[] seed(byte[] content, int... choices) {
    byte[] seed = new byte[choices.length + content.length];
    for (int i = 0; i < choices.length; i++) {
      seed[i] = (byte) choices[i];
    }
    System.arraycopy(content, 0, seed, choices.length, content.length);
    return seed;
  }

  public static byte[] seed(String content, int... choices) {
    return seed(content.getBytes(UTF_8), choices);
  }

  public boolean hasMore() {
    return at < bytes.length;
  }

  public int octet() {
    return hasMore() ? Byte.toUnsignedInt(bytes[at++]) : 0;
  }

  public boolean flag() {
    return octet() % 2 == 1;
  }

  public <T> T oneOf(List<T> choices) {
    return choices.get(octet() % choices.size());
  }

  /** So many bytes, or as many as are left. */
  public byte[] take(int most) {
    int from = at;
    at += Math.min(most, bytes.length - at);
    return Arrays.copyOfRange(bytes, from, at);
  }

  public byte[] rest() {
    return take(bytes.length);
  }

  /** The rest, with U+FFFD for what is not UTF-8. */
  public String restAsText() {
    return new String(rest(), UTF_8);
  }
}
