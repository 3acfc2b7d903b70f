package io.kelpline.core.options;

import static com.google.common.base.Preconditions.checkArgument;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Values as people write them. Each parser throws {@link IllegalArgumentException}. */
public final class Units {
  private static final Pattern AMOUNT = Pattern.compile("(\\d+(?:\\.\\d+)?) ?([a-z]*)");
  private static final long CENTURY_MILLIS = Duration.ofDays(36_500).toMillis();

  private static final DateTimeFormatter IN_UTC =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private Units() {}

  /** A time in a sentence. */
  public static String inUtc(Instant time) {
    return IN_UTC.format(time);
  }

  static boolean flag(String text) {
    checkArgument(text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"));
    return Boolean.parseBoolean(text);
  }

  static int count(String text) {
    int count = Integer.parseInt(text);
    checkArgument(count > 0);
    return count;
  }

  static long bytes(String text) {
    Matcher amount = amount(text);
    int shift =
        switch (amount.group(2)) {
          case "", "b" -> 0;
          case "k", "kb", "kib" -> 10;
          case "m", "mb", "mib" -> 20;
          case "g", "gb", "gib" -> 30;
          case "t", "tb", "tib" -> 40;
          default -> throw new IllegalArgumentException();
        };
    long bytes = scaled(amount, 1L << shift);
    checkArgument(bytes > 0);
    return bytes;
  }

  public static Duration duration(String text) {
    if (text.strip().equals("0")) {
      return Duration.ZERO;
    }
    Matcher amount = amount(text);
    long unitMillis =
        switch (amount.group(2)) {
          case "ms", "millisecond", "milliseconds" -> 1;
          case "s", "second", "seconds" -> 1_000;
          case "m", "min", "minute", "minutes" -> 60_000;
          case "h", "hour", "hours" -> 3_600_000;
          case "d", "day", "days" -> 86_400_000;
          case "week", "weeks" -> 7 * 86_400_000;
          default -> throw new IllegalArgumentException();
        };
    long millis = scaled(amount, unitMillis);
    checkArgument(millis <= CENTURY_MILLIS);
    return Duration.ofMillis(millis);
  }

  /** An ISO date, or date and time, in UTC unless it gives an offset. */
  public static Instant time(String text) {
    return time(text, ZoneOffset.UTC);
  }

  /** The same, in another zone. */
  public static Instant time(String text, ZoneId zone) {
    String iso = text.strip().replace(' ', 'T');
    String withTime = iso.contains("T") ? iso : iso + "T00:00";

    try {
      return withTime.matches(".*T.*[Z+-].*")
          ? OffsetDateTime.parse(withTime).toInstant()
          : LocalDateTime.parse(withTime).atZone(zone).toInstant();
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(e);
    }
  }

  private static Matcher amount(String text) {
    Matcher amount = AMOUNT.matcher(text.strip().toLowerCase(Locale.ROOT));
    checkArgument(amount.matches());
    return amount;
  }

  private static long scaled(Matcher amount, long unit) {
    return new BigDecimal(amount.group(1))
        .multiply(BigDecimal.valueOf(unit))
        .toBigInteger()
        .longValueExact();
  }
}
