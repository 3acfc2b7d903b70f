package io.kelpline.formats.spelling;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.primitives.Ints;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads dates and times by the user's patterns, else in any spelling that has one meaning. */
public final class TimeSpelling {
  /** What a text turned out to be. */
  public sealed interface Reading {}

  /** A date, with the time and zone if they were written. */
  public record Moment(LocalDate date, @Nullable LocalTime time, @Nullable ZoneId zone)
      implements Reading {}

  /** Why a text gives no moment. */
  public enum NoMoment implements Reading {
    AMBIGUOUS,
    AGAINST_PATTERN,
    NOT_A_DATE
  }

  private static final int MAX_LENGTH = 80;
  private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?";
  private static final String TIME =
      "(?:(?:T|,? |_)(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?(?: ?(?<half>[ap])m)? ?(?:(?<utc>Z|UTC|GMT)?(?<offset>[-+]\\d\\d(?::?\\d\\d)?)?))?";
  private static final Pattern YEAR_FIRST =
      date("(?<year>\\d{4})[-/.](?<month>\\d\\d?|[a-z]{3,9})[-/.](?<day>\\d\\d?)");
  private static final Pattern YEAR_LAST =
      date("(?<day>\\d\\d?)[-/.](?<month>\\d\\d?)[-/.](?<year>\\d{4}|\\d\\d)");
  private static final List<Pattern> OTHERS =
      List.of(
          date("(?<year>[12]\\d{3})(?<month>\\d\\d)(?<day>\\d\\d)"),
          date(
              "(?<day>\\d\\d?)(?:st|nd|rd|th|\\.)?[- /]?(?<month>[a-z]{3,9})[.,]?[- /]?(?<year>\\d{4})"),
          date("(?<month>[a-z]{3,9})\\.?[- ](?<day>\\d\\d?)(?:st|nd|rd|th)?,?[- ](?<year>\\d{4})"));

  private final List<DateTimeFormatter> formats;

  /** With patterns that have passed {@link #checkPattern}. */
  public TimeSpelling(List<String> patterns, Locale locale) {
    formats = patterns.stream().map(pattern -> formatter(pattern, locale)).toList();
  }

  private static Pattern date(String date) {
    return Pattern.compile(WEEKDAY + date + TIME, Pattern.CASE_INSENSITIVE);
  }

  /** Returns the pattern, or throws {@link IllegalArgumentException} if it reads no whole date. */
  public static String checkPattern(String pattern) {
    ZonedDateTime sample = ZonedDateTime.of(2026, 11, 23, 15, 0, 0, 0, ZoneId.of("Europe/Oslo"));
    DateTimeFormatter format = formatter(pattern, Locale.US);
    checkArgument(
        parse(format, format.format(sample)) instanceof Moment moment
            && moment.date().equals(sample.toLocalDate()));
    return pattern;
  }

  private static DateTimeFormatter formatter(String pattern, Locale locale) {
    // Spreadsheets drop the leading zero of a day, month or hour.
    String unpadded = pattern.replaceAll("(?<![a-zA-Z])([dMHh])\\1(?![a-zA-Z])", "$1");
    return new DateTimeFormatterBuilder()
        .parseCaseInsensitive()
        .appendPattern(unpadded)
        .parseDefaulting(ChronoField.ERA, 1)
        .toFormatter(locale)
        .withResolverStyle(ResolverStyle.STRICT);
  }

  /** Reads only what is safe to infer a type from: the user's patterns, and ISO 8601. */
  public Reading readStrictly(String text) {
    if (text.length() > MAX_LENGTH) {
      return NoMoment.NOT_A_DATE;
    }
    for (DateTimeFormatter format : formats) {
      if (parse(format, text) instanceof Moment moment) {
        return moment;
      }
    }
    if (text.length() < 10 || text.charAt(4) != '-' || text.charAt(7) != '-') {
      return NoMoment.NOT_A_DATE;
    }
    Moment common = commonIso(text.getBytes(StandardCharsets.UTF_8));
    return common != null ? common : match(YEAR_FIRST, text);
  }

  /** Whether no pattern of the user's goes before {@link IsoTimes}. */
  public boolean readsIsoFirst() {
    return formats.isEmpty();
  }

  public Reading read(String text) {
    Reading reading = readStrictly(text);
    if (reading instanceof Moment || text.length() > MAX_LENGTH) {
      return reading;
    }
    String tidy = CharMatcher.whitespace().collapseFrom(text, ' ');
    Matcher yearLast = YEAR_LAST.matcher(tidy);
    if (yearLast.matches()) {
      return eitherWay(yearLast);
    }
    reading = match(YEAR_FIRST, tidy);
    for (int i = 0; i < OTHERS.size() && !(reading instanceof Moment); i++) {
      reading = match(OTHERS.get(i), tidy);
    }
    return reading;
  }

  private Reading eitherWay(Matcher parts) {
    // A date that contradicts the user's pattern casts doubt on the pattern: it must be seen.
    if (!formats.isEmpty()) {
      return NoMoment.AGAINST_PATTERN;
    }
    Reading dayFirst = moment(parts, parts.group("month"), parts.group("day"));
    Reading monthFirst = moment(parts, parts.group("day"), parts.group("month"));
    boolean both = dayFirst instanceof Moment && monthFirst instanceof Moment;
    if (parts.group("year").length() == 2 || (both && !dayFirst.equals(monthFirst))) {
      return NoMoment.AMBIGUOUS;
    }
    return dayFirst instanceof Moment ? dayFirst : monthFirst;
  }

  private static Reading parse(DateTimeFormatter format, String text) {
    try {
      TemporalAccessor parsed = format.parse(text);
      LocalDate date = parsed.query(TemporalQueries.localDate());
      LocalTime time = parsed.query(TemporalQueries.localTime());
      boolean timeLost =
          time == null
              && (parsed.isSupported(ChronoField.HOUR_OF_AMPM)
                  || parsed.isSupported(ChronoField.MINUTE_OF_HOUR));
      ZoneOffset offset = parsed.query(TemporalQueries.offset());
      return date == null || timeLost
          ? NoMoment.NOT_A_DATE
          : new Moment(date, time, offset != null ? offset : parsed.query(TemporalQueries.zone()));
    } catch (DateTimeException e) {
      return NoMoment.NOT_A_DATE;
    }
  }

  private static @Nullable Moment commonIso(byte[] text) {
    long day = IsoTimes.day(text, 0, text.length);
    if (day == IsoTimes.NONE) {
      return null;
    } else if (text.length == IsoTimes.DATE_LENGTH) {
      return new Moment(LocalDate.ofEpochDay(day), null, null);
    }
    int zoneAt = IsoTimes.zoneAt(text, 0, text.length);
    long nanos = IsoTimes.nanoOfDay(text, 0, zoneAt);
    long offset = zoneAt == text.length ? 0 : IsoTimes.offsetSeconds(text, zoneAt);
    if (nanos == IsoTimes.NONE || offset == IsoTimes.NONE) {
      return null;
    }
    return new Moment(
        LocalDate.ofEpochDay(day),
        LocalTime.ofNanoOfDay(nanos),
        zoneAt == text.length ? null : ZoneOffset.ofTotalSeconds((int) offset));
  }

  private static Reading match(Pattern pattern, String text) {
    Matcher parts = pattern.matcher(text);
    return parts.matches()
        ? moment(parts, parts.group("month"), parts.group("day"))
        : NoMoment.NOT_A_DATE;
  }

  private static Reading moment(Matcher parts, String month, String day) {
    try {
      LocalDate date =
          LocalDate.of(Integer.parseInt(parts.group("year")), month(month), Integer.parseInt(day));
      if (parts.group("hour") == null) {
        return new Moment(date, null, null);
      }
      String offset = parts.group("offset");
      ZoneOffset zone =
          offset != null
              ? ZoneOffset.of(offset)
              : parts.group("utc") != null ? ZoneOffset.UTC : null;
      return new Moment(date, time(parts), zone);
    } catch (DateTimeException e) {
      return NoMoment.NOT_A_DATE;
    }
  }

  private static int month(String text) {
    for (Month month : Month.values()) {
      if (month.name().regionMatches(true, 0, text, 0, text.length())) {
        return month.getValue();
      }
    }
    return Objects.requireNonNullElse(Ints.tryParse(text), 0);
  }

  private static LocalTime time(Matcher parts) {
    int hour = Integer.parseInt(parts.group("hour"));
    String half = parts.group("half");
    if (half != null) {
      hour =
          ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12
              + (half.equalsIgnoreCase("p") ? 12 : 0);
    }
    return LocalTime.of(
        hour,
        Integer.parseInt(parts.group("minute")),
        Integer.parseInt(Objects.requireNonNullElse(parts.group("second"), "0")),
        Integer.parseInt(Strings.padEnd(Strings.nullToEmpty(parts.group("fraction")), 9, '0')));
  }
}
