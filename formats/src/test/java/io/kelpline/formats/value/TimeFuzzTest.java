package io.kelpline.formats.value;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.core.options.Options;
import io.kelpline.testkit.fuzz.FuzzInput;
import io.kelpline.testkit.fuzz.FuzzTarget;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;

/** A text is rescued, or is the moment that each of the JDK's formats that fits it gives. */
class TimeFuzzTest extends FuzzTarget {
  private static final List<String> YEAR_FIRST = List.of("uuuu-M-d", "uuuu/M/d", "uuuuMMdd");
  private static final List<String> OTHERS =
      List.of("d.M.uuuu", "M.d.uuuu", "d/M/uuuu", "M/d/uuuu", "d MMM uuuu", "MMMM d, uuuu");

  private record Setting(Scalars scalars, ZoneId zone, List<DateTimeFormatter> references) {
    static Setting of(Map<String, String> options, Locale locale, List<String> dates) {
      return new Setting(
          new Scalars(Options.of(options)),
          ZoneId.of(options.get("timeZone")),
          Stream.concat(YEAR_FIRST.stream(), dates.stream())
              .flatMap(
                  date -> Stream.of(format(date, "H", "", locale), format(date, "h", " a", locale)))
              .toList());
    }

    private static DateTimeFormatter format(String date, String hour, String half, Locale locale) {
      return new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .appendPattern(date + "[['T'][ ]" + hour + ":mm[:ss[")
          .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, true)
          .appendPattern("]]" + half + "[XXX]]")
          .toFormatter(locale)
          .withResolverStyle(ResolverStyle.STRICT);
    }
  }

  private final List<Setting> settings =
      List.of(
          Setting.of(Map.of("timeZone", "+05:30"), Locale.US, OTHERS),
          Setting.of(Map.of("timeZone", "Europe/Oslo"), Locale.US, OTHERS),
          Setting.of(
              Map.of(
                  "timeZone", "UTC",
                  "locale", "de-DE",
                  "dateFormat", "dd. MMMM yyyy",
                  "timestampFormat", "dd/MM/yyyy HH:mm[:ss][XXX]"),
              Locale.GERMANY,
              List.of("d. MMMM uuuu", "d/M/uuuu")));
  private final TypedCell date = new TypedCell("DATE");
  private final TypedCell onTheClock = new TypedCell("TIMESTAMP_NTZ");
  private final TypedCell instant = new TypedCell("TIMESTAMP");

  @Override
  protected List<byte[]> seeds() {
    return List.of(
        FuzzInput.seed("2024-02-29", 0),
        FuzzInput.seed("1969-12-31T23:59:59.999999-18:00", 0),
        FuzzInput.seed("2026-10-25 03:30:00", 1),
        FuzzInput.seed("20260325T14:05Z", 1),
        FuzzInput.seed("3/25/2026 12:05 AM", 0),
        FuzzInput.seed("25.03.2026", 0),
        FuzzInput.seed("March 25, 2026 2:05:06 pm", 1),
        FuzzInput.seed("25 Mar 2026", 1),
        FuzzInput.seed("04. März 2026", 2),
        FuzzInput.seed("03/04/2026 05:06:07+01:00", 2));
  }

  @Override
  protected Outcome check(FuzzInput input) throws Exception {
    Setting setting = input.oneOf(settings);
    String text = input.restAsText();

    Object day = date.read(setting.scalars(), text);
    Object localMicros = onTheClock.read(setting.scalars(), text);
    Object micros = instant.read(setting.scalars(), text);
    if (day == null && localMicros == null && micros == null) {
      return Outcome.REFUSED;
    }
    List<DateTimeFormatter> fitting =
        setting.references().stream().filter(format -> fits(format, text)).toList();
    if (fitting.isEmpty()) {
      return Outcome.UNCHECKED;
    }
    List<TemporalAccessor> readings = readings(fitting, text);
    assertThat(readings).as("the JDK's readings").isNotEmpty();
    for (TemporalAccessor reading : readings) {
      LocalTime time = reading.query(TemporalQueries.localTime());
      LocalDateTime local =
          LocalDate.from(reading).atTime(Objects.requireNonNullElse(time, LocalTime.MIDNIGHT));
      ZoneOffset offset = reading.query(TemporalQueries.offset());
      if (day != null) {
        assertThat(LocalDate.ofEpochDay((Integer) day).atStartOfDay()).isEqualTo(local);
      }
      if (localMicros != null) {
        assertThat(offset).isNull();
        assertThat(DateTimeUtils.microsToLocalDateTime((Long) localMicros)).isEqualTo(local);
      }
      if (micros != null) {
        assertThat(DateTimeUtils.microsToInstant((Long) micros))
            .isEqualTo(local.atZone(offset != null ? offset : setting.zone()).toInstant());
      }
    }
    return Outcome.ACCEPTED;
  }

  private static boolean fits(DateTimeFormatter format, String text) {
    var position = new ParsePosition(0);
    try {
      return format.parseUnresolved(text, position) != null && position.getIndex() == text.length();
    } catch (DateTimeException impossibleOffset) {
      return true;
    }
  }

  private static List<TemporalAccessor> readings(List<DateTimeFormatter> formats, String text) {
    List<TemporalAccessor> readings = new ArrayList<>();
    for (DateTimeFormatter format : formats) {
      try {
        readings.add(format.parse(text));
      } catch (DateTimeException noSuchMoment) {
        // Such as a 25th month, where the day comes first.
      }
    }
    return readings;
  }
}
