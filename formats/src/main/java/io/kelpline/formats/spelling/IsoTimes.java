package io.kelpline.formats.spelling;

import com.google.common.math.IntMath;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;

/**
 * Reads {@code 2026-03-04}, perhaps with {@code T05:06:07.890+01:00}, from UTF-8 and without the
 * cost of a regex. Each method takes the start of the whole text.
 */
public final class IsoTimes {
  /** The text is spelled otherwise. */
  public static final long NONE = Long.MIN_VALUE;

  public static final int DATE_LENGTH = 10;
  private static final int SECONDS_END = 19;
  private static final int OFFSET_LENGTH = 6;
  private static final int MOST_OFFSET_MINUTES = 18 * 60;

  private IsoTimes() {}

  /** Since 1970. */
  public static long day(byte[] text, int from, int to) {
    if (to - from < DATE_LENGTH || text[from + 4] != '-' || text[from + 7] != '-') {
      return NONE;
    }
    int century = twoDigits(text, from);
    int year = twoDigits(text, from + 2);
    int month = twoDigits(text, from + 5);
    int day = twoDigits(text, from + 8);
    if ((century | year) < 0 || month < 1 || month > 12 || day < 1) {
      return NONE;
    }
    year += 100 * century;
    return day > 28 && day > Month.of(month).length(Year.isLeap(year))
        ? NONE
        : LocalDate.of(year, month, day).toEpochDay();
  }

  /** Where Z or an offset starts; else {@code to}. */
  public static int zoneAt(byte[] text, int from, int to) {
    if (text[to - 1] == 'Z') {
      return to - 1;
    }
    int at = to - OFFSET_LENGTH;
    return at >= from + SECONDS_END && (text[at] == '+' || text[at] == '-') ? at : to;
  }

  public static long offsetSeconds(byte[] text, int zoneAt) {
    if (text[zoneAt] == 'Z') {
      return 0;
    }
    int hours = twoDigits(text, zoneAt + 1);
    int minutes = twoDigits(text, zoneAt + 4);
    int all = 60 * hours + minutes;
    if ((hours | minutes) < 0
        || minutes > 59
        || all > MOST_OFFSET_MINUTES
        || text[zoneAt + 3] != ':') {
      return NONE;
    }
    return (text[zoneAt] == '+' ? 60L : -60L) * all;
  }

  public static long nanoOfDay(byte[] text, int from, int zoneAt) {
    int places = zoneAt - from - SECONDS_END - 1;
    if (places != -1 && (places < 1 || places > 9 || text[from + SECONDS_END] != '.')) {
      return NONE;
    }
    int hour = twoDigits(text, from + 11);
    int minute = twoDigits(text, from + 14);
    int second = twoDigits(text, from + 17);
    if ((text[from + DATE_LENGTH] != 'T' && text[from + DATE_LENGTH] != ' ')
        || text[from + 13] != ':'
        || text[from + 16] != ':'
        || (hour | minute | second) < 0
        || hour > 23
        || minute > 59
        || second > 59) {
      return NONE;
    }
    long fraction = 0;
    for (int at = zoneAt - places; at < zoneAt; at++) {
      if (text[at] < '0' || text[at] > '9') {
        return NONE;
      }
      fraction = 10 * fraction + text[at] - '0';
    }
    return (3600L * hour + 60L * minute + second) * 1_000_000_000
        + (places < 0 ? 0 : fraction * IntMath.pow(10, 9 - places));
  }

  /** Negative unless both are digits. */
  private static int twoDigits(byte[] text, int at) {
    int tens = text[at] - '0';
    int ones = text[at + 1] - '0';
    return (tens | ones | 9 - tens | 9 - ones) < 0 ? -1 : 10 * tens + ones;
  }
}
