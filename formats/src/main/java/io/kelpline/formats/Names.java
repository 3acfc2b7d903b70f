package io.kelpline.formats;

import com.google.common.base.CharMatcher;
import java.text.Normalizer;
import java.util.regex.Pattern;

/** When two column names are the same, and which names and texts can be stored. */
final class Names {
  /** White space, and the invisible marks that editors leave in headers. */
  static final CharMatcher SPACE = CharMatcher.whitespace().or(CharMatcher.anyOf("\u200b\ufeff"));

  private static final Pattern WORD_BREAK =
      Pattern.compile("(?<=[^\\h_])[\\h_]++(?=[^\\d])|(?<=[^\\d\\h_])[\\h_]++(?=\\d)");

  private Names() {}

  /** Equal for names that differ only in letter case or in how their accents are composed. */
  static String key(String name) {
    StringBuilder key = new StringBuilder(name.length());
    Normalizer.normalize(name, Normalizer.Form.NFC)
        .codePoints()
        .forEach(c -> key.appendCodePoint(Character.toLowerCase(Character.toUpperCase(c))));
    return key.toString();
  }

  /** Equal also for names that differ in spacing: Order ID, order_id and OrderID. */
  static String looseKey(String name) {
    return WORD_BREAK.matcher(key(name)).replaceAll("");
  }

  /** False if the text has half a surrogate pair, which UTF-8 cannot store. */
  static boolean isWellFormed(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        return text.codePoints().noneMatch(c -> Character.getType(c) == Character.SURROGATE);
      }
    }
    return true;
  }
}
