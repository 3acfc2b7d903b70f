package io.kelpline.formats.value;

import io.kelpline.formats.schema.Kind;
import java.util.Map;
import org.apache.spark.sql.catalyst.util.RebaseDateTime;

/**
 * Undoes the Julian calendar in which Hive, Spark 2 and later Sparks in legacy mode write old
 * dates.
 *
 * @param julianDates whether dates need it
 * @param julianTimestamps whether timestamps do
 * @param julianInt96 whether INT96 timestamps do
 * @param zone the writer's time zone
 */
public record WriterCalendar(
    boolean julianDates, boolean julianTimestamps, boolean julianInt96, String zone) {
  public static WriterCalendar of(Map<String, String> metadata) {
    String version = metadata.getOrDefault("org.apache.spark.version", "");
    boolean oldSpark =
        version.startsWith("2.") || metadata.containsKey("org.apache.spark.legacyDateTime");
    boolean hiveAvro = "false".equals(metadata.get("writer.proleptic"));
    // In Parquet, Hive converts only dates.
    boolean hiveParquet = "false".equals(metadata.get("writer.date.proleptic"));
    return new WriterCalendar(
        oldSpark || hiveAvro || hiveParquet,
        oldSpark || hiveAvro,
        version.startsWith("2.")
            || version.startsWith("3.0.")
            || metadata.containsKey("org.apache.spark.legacyINT96"),
        metadata.getOrDefault("org.apache.spark.timeZone", "UTC"));
  }

  public int day(int written) {
    return julianDates ? RebaseDateTime.rebaseJulianToGregorianDays(written) : written;
  }

  public Object timestamp(long count, long perSecond, Kind kind) {
    Object value =
        perSecond == 1_000_000 ? (Object) count : FineTime.ofUnits(count, perSecond, kind);
    return julianTimestamps && kind == Kind.TIMESTAMP ? rebase(value) : value;
  }

  public Object int96(Object value) {
    return julianInt96 ? rebase(value) : value;
  }

  private Object rebase(Object value) {
    return value instanceof Long micros
        ? (Object) RebaseDateTime.rebaseJulianToGregorianMicros(zone, micros)
        : value;
  }
}
