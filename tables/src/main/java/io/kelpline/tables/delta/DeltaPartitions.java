package io.kelpline.tables.delta;

import com.google.common.collect.Lists;
import io.kelpline.tables.Partitions;
import io.kelpline.tables.TableLayout;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.TimestampNTZType;
import org.jspecify.annotations.Nullable;

/** The partition that a row belongs to. A value of "" stands for null. */
final class DeltaPartitions implements Partitions {
  private static final Set<DataType> TYPES =
      Set.of(
          DataTypes.StringType,
          DataTypes.BooleanType,
          DataTypes.ByteType,
          DataTypes.ShortType,
          DataTypes.IntegerType,
          DataTypes.LongType,
          DataTypes.DateType);

  private final List<String> physicalNames;
  private final List<StructField> fields;
  private final int[] positions;

  DeltaPartitions(TableLayout layout) {
    List<String> columns = layout.partitionColumns();
    physicalNames = columns.stream().map(layout::physicalName).toList();
    fields = columns.stream().map(name -> layout.schema().apply(name)).toList();
    positions = columns.stream().mapToInt(name -> layout.schema().fieldIndex(name)).toArray();
  }

  /** Whether a new table can be partitioned by a column of this type. */
  static boolean supports(DataType type) {
    return TYPES.contains(type) || type instanceof DecimalType;
  }

  @Override
  public List<StructField> fields() {
    return fields;
  }

  @Override
  public @Nullable Object[] valuesOf(@Nullable Object[] row) {
    @Nullable Object[] values = new Object[positions.length];
    Arrays.setAll(values, i -> row[positions[i]]);
    return values;
  }

  @Override
  public Map<String, String> spelled(@Nullable Object[] values) {
    Map<String, String> partition = new LinkedHashMap<>();
    for (int i = 0; i < values.length; i++) {
      partition.put(physicalNames.get(i), text(values[i], fields.get(i).dataType()));
    }
    return partition;
  }

  @Override
  public String folderOf(Map<String, String> partition) {
    return PartitionFolders.of(physicalNames, partition);
  }

  @Override
  public boolean isNull(Map<String, String> partition, String column) {
    int place = Lists.transform(fields, StructField::name).indexOf(column);
    return partition.getOrDefault(physicalNames.get(place), "").isEmpty();
  }

  private static String text(@Nullable Object value, DataType type) {
    if (value == null) {
      return "";
    }
    if (value instanceof Decimal decimal) {
      return decimal.toJavaBigDecimal().toPlainString();
    }
    if (type instanceof DateType) {
      return LocalDate.ofEpochDay((Integer) value).toString();
    }
    if (type instanceof TimestampNTZType) {
      // A date column that was widened.
      return LocalDateTime.ofInstant(
              Instant.EPOCH.plus((Long) value, ChronoUnit.MICROS), ZoneOffset.UTC)
          .format(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS"));
    }
    return value.toString();
  }
}
