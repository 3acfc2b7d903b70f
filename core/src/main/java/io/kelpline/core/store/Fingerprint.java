package io.kelpline.core.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.util.HexFormat;

/** Versions and origins: 64 bits of a hash, as 16 hex digits. Stored, so it must never change. */
public final class Fingerprint {
  private static final CharMatcher HEX_DIGIT = CharMatcher.anyOf("0123456789abcdef").precomputed();

  private Fingerprint() {}

  public static Hasher hasher() {
    return Hashing.murmur3_128().newHasher();
  }

  public static String of(Hasher hasher) {
    return of(hasher.hash().asLong());
  }

  public static String of(long bits) {
    return HexFormat.of().toHexDigits(bits);
  }

  /** The origin of a file that has nothing else to be known by. */
  public static String ofPath(String path) {
    return of(hasher().putString(path, UTF_8));
  }

  public static long bits(String fingerprint) {
    return HexFormat.fromHexDigitsToLong(fingerprint);
  }

  public static boolean isValid(String text) {
    return text.length() == 16 && HEX_DIGIT.matchesAllOf(text);
  }
}
