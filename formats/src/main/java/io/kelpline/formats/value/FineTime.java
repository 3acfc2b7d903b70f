package io.kelpline.formats.value;

import io.kelpline.formats.schema.Kind;
import io.kelpline.formats.spelling.TimeSpelling.Moment;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * A file's timestamp that a count of microseconds cannot hold.
 *
 * @param kind whether it is an instant or a time on the clock
 */
public record FineTime(Instant instant, Kind kind) {
  private static final long MAX_SECONDS = Long.MAX_VALUE / 1_000_000 - 1;

  /** Microseconds where they are exact, else a {@code FineTime}. */
  public static Object value(long seconds, long nanos, Kind kind) {
    return nanos % 1000 == 0 && seconds > -MAX_SECONDS && seconds < MAX_SECONDS
        ? (Object) (seconds * 1_000_000 + nanos / 1000)
        : new FineTime(Instant.ofEpochSecond(seconds, nanos), kind);
  }

  /** The same for a count of some unit, of which a second has {@code perSecond}. */
  public static Object ofUnits(long count, long perSecond, Kind kind) {
    return value(
        Math.floorDiv(count, perSecond),
        Math.floorMod(count, perSecond) * (1_000_000_000 / perSecond),
        kind);
  }

  public static FineTime ofMicros(long micros, Kind kind) {
    return new FineTime(Instant.EPOCH.plus(micros, ChronoUnit.MICROS), kind);
  }

  /** Delta has no type for a time of day, so it becomes text. */
  public static UTF8String timeOfDay(long count, long perSecond) {
    if (count < 0 || count > 86_400 * perSecond) {
      throw new DateTimeException("a time of day lies outside the day");
    }
    LocalTime time = LocalTime.MIDNIGHT.plusNanos(count * (1_000_000_000 / perSecond));
    return UTF8String.fromString(
        count == 86_400 * perSecond ? "24:00:00" : DateTimeFormatter.ISO_LOCAL_TIME.format(time));
  }

  public Moment moment() {
    LocalDateTime local = LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
    return new Moment(
        local.toLocalDate(), local.toLocalTime(), kind == Kind.TIMESTAMP ? ZoneOffset.UTC : null);
  }

  @Override
  public String toString() {
    String utc = instant.toString();
    return kind == Kind.TIMESTAMP ? utc : utc.substring(0, utc.length() - 1);
  }
}
