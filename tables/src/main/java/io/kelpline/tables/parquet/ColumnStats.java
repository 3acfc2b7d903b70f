package io.kelpline.tables.parquet;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kelpline.formats.OwnColumns;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.api.Binary;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** A data file's statistics for the table's log, from the footer that its writer still holds. */
final class ColumnStats {
  // As many as Delta and Iceberg keep by default.
  private static final int INDEXED_COLUMNS = 32;
  private static final int INDEXED_COLUMNS_IF_EXACT = 100;

  private static final int LONGEST_TEXT = 512;
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(JsonGenerator.Feature.WRITE_BIGDECIMAL_AS_PLAIN);
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final DateTimeFormatter MILLIS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS").withZone(ZoneOffset.UTC);

  private final Map<ColumnPath, Statistics<?>> byColumn = new HashMap<>();
  private final ObjectNode json = JSON.createObjectNode();
  private final boolean isExact;
  private int columnsLeft;

  private ColumnStats(ParquetMetadata footer, boolean isExact) {
    this.isExact = isExact;
    columnsLeft = isExact ? INDEXED_COLUMNS_IF_EXACT : INDEXED_COLUMNS;
    long rows = 0;
    for (BlockMetaData group : footer.getBlocks()) {
      rows += group.getRowCount();
      for (ColumnChunkMetaData chunk : group.getColumns()) {
        Statistics<?> stats = chunk.getStatistics();
        Statistics<?> all = byColumn.putIfAbsent(chunk.getPath(), stats.copy());
        if (all != null) {
          all.mergeStatistics(stats);
        }
      }
    }
    json.put("numRecords", rows);
  }

  static String of(ParquetMetadata footer, StructType fileSchema) throws JsonProcessingException {
    return new ColumnStats(footer, /* isExact= */ false).write(fileSchema);
  }

  /** With times in microseconds, decimals as text, and bounds for booleans. */
  static String exact(ParquetMetadata footer, StructType fileSchema)
      throws JsonProcessingException {
    return new ColumnStats(footer, /* isExact= */ true).write(fileSchema);
  }

  private String write(StructType fileSchema) throws JsonProcessingException {
    addAll(fileSchema, List.of());
    return JSON.writeValueAsString(json);
  }

  private void addAll(StructType struct, List<String> parents) {
    for (StructField field : struct.fields()) {
      List<String> path = Stream.concat(parents.stream(), Stream.of(field.name())).toList();
      if (field.dataType() instanceof StructType nested) {
        addAll(nested, path);
      } else if (columnsLeft-- > 0 || path.equals(List.of(OwnColumns.FILE_PATH))) {
        add(path, field.dataType());
      }
    }
  }

  private void add(List<String> path, DataType type) {
    Statistics<?> stats = byColumn.get(ColumnPath.get(path.toArray(String[]::new)));
    if (stats == null || stats.isEmpty() || !stats.isNumNullsSet()) {
      return;
    }
    put("nullCount", path, NODES.numberNode(stats.getNumNulls()));
    if (stats.hasNonNullValue()) {
      JsonNode min = bound(stats.genericGetMin(), type);
      JsonNode max = bound(stats.genericGetMax(), type);
      if (min != null && max != null) {
        put("minValues", path, min);
        put("maxValues", path, max);
      }
    }
  }

  private void put(String section, List<String> path, JsonNode value) {
    ObjectNode parent = json.withObjectProperty(section);
    for (String name : path.subList(0, path.size() - 1)) {
      parent = parent.withObjectProperty(name);
    }
    parent.set(path.get(path.size() - 1), value);
  }

  /** Null where a bound would be too long, or where readers could take it another way. */
  private @Nullable JsonNode bound(Object value, DataType type) {
    if (type instanceof DecimalType decimal) {
      BigInteger unscaled =
          value instanceof Binary bytes
              ? new BigInteger(bytes.getBytes())
              : BigInteger.valueOf(((Number) value).longValue());
      var number = new BigDecimal(unscaled, decimal.scale());
      return isExact ? NODES.textNode(number.toPlainString()) : NODES.numberNode(number);
    }
    if (isExact && value instanceof Boolean truth) {
      return NODES.booleanNode(truth);
    }
    if (value instanceof Binary text) {
      boolean usable =
          type.equals(DataTypes.StringType)
              && text.length() <= LONGEST_TEXT
              && UTF8String.fromBytes(text.getBytes()).isValid();
      return usable ? NODES.textNode(text.toStringUsingUTF8()) : null;
    }
    if (type instanceof DateType) {
      return modern(LocalDate.ofEpochDay((Integer) value).toString());
    }
    if (!isExact && (type instanceof TimestampType || type instanceof TimestampNTZType)) {
      // Statistics hold times cut to milliseconds, and readers allow for that.
      String time = MILLIS.format(Instant.ofEpochMilli(Math.floorDiv((Long) value, 1000)));
      return modern(type instanceof TimestampType ? time + "Z" : time);
    }
    if (value instanceof Double || value instanceof Float) {
      double number = ((Number) value).doubleValue();
      return Double.isFinite(number) ? NODES.numberNode(number) : null;
    }
    return value instanceof Number whole ? NODES.numberNode(whole.longValue()) : null;
  }

  // Engines disagree on the calendar before 1583, and on years of five digits.
  private static @Nullable JsonNode modern(String time) {
    return time.compareTo("1583") >= 0 ? NODES.textNode(time) : null;
  }
}
