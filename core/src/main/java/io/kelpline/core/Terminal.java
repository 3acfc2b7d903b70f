package io.kelpline.core;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Text for a terminal. Users' text is kept from acting on it. */
public final class Terminal {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069]");

  private Terminal() {}

  /** The text on one line, with control characters spelled out. */
  public static String plain(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(match -> Matcher.quoteReplacement(spell(match.group().charAt(0))));
  }

  /** Such as "1,200 files". */
  public static String count(long number, String noun) {
    return number(number) + " " + noun + (number == 1 ? "" : "s");
  }

  public static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  private static String spell(char control) {
    return switch (control) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default -> "\\u%04x".formatted((int) control);
    };
  }
}
