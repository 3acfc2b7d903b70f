package io.kelpline.tables.iceberg;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kelpline.formats.OwnColumns;
import io.kelpline.tables.DataFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.UnicodeUtil;
import org.jspecify.annotations.Nullable;

/** Between the statistics of a {@link DataFile} and those in a manifest. */
final class FileMetrics {

  private static final ObjectMapper JSON = new ObjectMapper();

  private final MetricsConfig config;
  private final Types.StructType columns;
  // Cut to Iceberg's usual 16 characters, these would not tell one file from another.
  private final Set<Integer> keptWhole;

  FileMetrics(TableMetadata table, IcebergLayout layout) {
    config = MetricsConfig.from(table.properties(), table.schema(), table.sortOrder());
    columns = table.schema().asStruct();
    keptWhole =
        Stream.concat(
                Stream.of(OwnColumns.FILE_PATH),
                layout.keys().stream().flatMap(keys -> keys.keys().stream()))
            .flatMap(name -> layout.field(name).stream())
            .map(Types.NestedField::fieldId)
            .collect(Collectors.toSet());
  }

  org.apache.iceberg.Metrics of(DataFile file) throws IOException {
    JsonNode stats = JSON.readTree(file.stats());
    var metrics =
        new org.apache.iceberg.Metrics(
            stats.path("numRecords").asLong(),
            null,
            new HashMap<>(),
            new HashMap<>(),
            null,
            new HashMap<>(),
            new HashMap<>());
    addAll(
        columns,
        stats.path("nullCount"),
        stats.path("minValues"),
        stats.path("maxValues"),
        metrics);
    return metrics;
  }

  private void addAll(
      Types.StructType struct,
      JsonNode nulls,
      JsonNode least,
      JsonNode most,
      org.apache.iceberg.Metrics to) {
    for (Types.NestedField field : struct.fields()) {
      String name = field.name();
      if (field.type().isStructType()) {
        addAll(
            field.type().asStructType(), nulls.path(name), least.path(name), most.path(name), to);
        continue;
      }
      MetricsModes.MetricsMode mode = config.columnMode(field.fieldId());
      if (nulls.path(name).isNumber() && !(mode instanceof MetricsModes.None)) {
        to.valueCounts().put(field.fieldId(), to.recordCount());
        to.nullValueCounts().put(field.fieldId(), nulls.path(name).asLong());
        if (least.has(name) && !(mode instanceof MetricsModes.Counts)) {
          addBounds(field, least.get(name).asText(), most.get(name).asText(), mode, to);
        }
      }
    }
  }

  private void addBounds(
      Types.NestedField field,
      String least,
      String most,
      MetricsModes.MetricsMode mode,
      org.apache.iceberg.Metrics to) {
    Type type = field.type();
    boolean isCut = type.typeId() == Type.TypeID.STRING && !keptWhole.contains(field.fieldId());
    String lower = least;
    String upper = most;
    if (isCut && mode instanceof MetricsModes.Truncate cut) {
      lower = UnicodeUtil.truncateStringMin(least, cut.length());
      upper = UnicodeUtil.truncateStringMax(most, cut.length());
    }
    if (upper != null) {
      to.lowerBounds().put(field.fieldId(), encoded(lower, type));
      to.upperBounds().put(field.fieldId(), encoded(upper, type));
    }
  }

  private static ByteBuffer encoded(String text, Type type) {
    Object value =
        type.typeId() == Type.TypeID.DATE
            ? (Object) Math.toIntExact(LocalDate.parse(text).toEpochDay())
            : IcebergPartitions.parse(text, type);
    return Conversions.toByteBuffer(type, value);
  }

  /** As a {@link DataFile} has them, for some top-level columns. */
  static String stats(org.apache.iceberg.DataFile file, List<Types.NestedField> columns) {
    ObjectNode stats = JSON.createObjectNode().put("numRecords", file.recordCount());
    for (Types.NestedField column : columns) {
      stats.withObjectProperty("minValues").put(column.name(), bound(file.lowerBounds(), column));
      stats.withObjectProperty("maxValues").put(column.name(), bound(file.upperBounds(), column));
    }
    return stats.toString();
  }

  static @Nullable String bound(
      @Nullable Map<Integer, ByteBuffer> bounds, Types.NestedField column) {
    ByteBuffer bytes = bounds == null ? null : bounds.get(column.fieldId());
    if (bytes == null) {
      return null;
    }
    Object value = Conversions.fromByteBuffer(column.type(), bytes);
    return column.type().typeId() == Type.TypeID.DATE
        ? LocalDate.ofEpochDay((Integer) value).toString()
        : value.toString();
  }

  /** Kelpline's rows get into a file that is not Parquet only with statistics for its columns. */
  static boolean mayHaveValues(org.apache.iceberg.DataFile file, Types.NestedField column) {
    Long nulls =
        file.nullValueCounts() == null ? null : file.nullValueCounts().get(column.fieldId());
    return nulls == null ? file.format() == FileFormat.PARQUET : nulls < file.recordCount();
  }
}
