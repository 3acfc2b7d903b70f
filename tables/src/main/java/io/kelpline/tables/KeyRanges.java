package io.kelpline.tables;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Range;
import com.google.common.primitives.Longs;
import io.kelpline.formats.Schemas;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * What a data file's statistics say of its keys, for the key columns that are whole numbers, text
 * or dates.
 *
 * @param rows 0 if unknown
 */
public record KeyRanges(
    long rows, Map<String, Range<Long>> numbers, Map<String, Range<Text>> texts) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Ordered by bytes, as statistics are. */
  public record Text(UTF8String bytes) implements Comparable<Text> {
    @Override
    public int compareTo(Text other) {
      return bytes.binaryCompare(other.bytes);
    }
  }

  /** Of a file that has its statistics. */
  public static KeyRanges of(DataFile file, TableLayout layout) throws IOException {
    JsonNode stats = JSON.readTree(file.stats());
    Map<String, Range<Long>> numbers = new HashMap<>();
    Map<String, Range<Text>> texts = new HashMap<>();
    for (String key : layout.keys().map(RowKeys::keys).orElse(List.of())) {
      StructField field = Schemas.column(layout.schema(), key).orElse(null);
      if (field == null) {
        continue;
      }
      String column = layout.physicalName(field.name());
      String partition =
          layout.partitionColumns().contains(field.name()) ? file.partition().get(column) : null;
      String least =
          partition != null ? partition : stats.path("minValues").path(column).asText(null);
      String most =
          partition != null ? partition : stats.path("maxValues").path(column).asText(null);
      if (least == null || most == null) {
        continue;
      }
      DataType type = field.dataType();
      if (type instanceof IntegralType) {
        put(numbers, column, Longs.tryParse(least), Longs.tryParse(most));
      } else if (type.equals(DataTypes.StringType)
          || (type.equals(DataTypes.DateType) && least.length() == 10 && most.length() == 10)) {
        put(texts, column, text(least), text(most));
      }
    }
    return new KeyRanges(stats.path("numRecords").asLong(), Map.copyOf(numbers), Map.copyOf(texts));
  }

  private static Text text(String value) {
    return new Text(UTF8String.fromString(value));
  }

  private static <T extends Comparable<T>> void put(
      Map<String, Range<T>> ranges, String column, @Nullable T least, @Nullable T most) {
    if (least != null && most != null && least.compareTo(most) <= 0) {
      ranges.put(column, Range.closed(least, most));
    }
  }

  /** False only if the two files can have no key in common. */
  public boolean overlaps(KeyRanges other) {
    return overlap(numbers, other.numbers) && overlap(texts, other.texts);
  }

  private static <T extends Comparable<T>> boolean overlap(
      Map<String, Range<T>> some, Map<String, Range<T>> others) {
    return some.entrySet().stream()
        .allMatch(
            range ->
                Objects.requireNonNullElse(others.get(range.getKey()), Range.<T>all())
                    .isConnected(range.getValue()));
  }
}
