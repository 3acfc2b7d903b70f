package io.kelpline.tables.parquet;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.collect.Lists;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.core.store.Fingerprint;
import io.kelpline.formats.OwnColumns;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableLayout;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * 64 bits for each row of some loaded files, equal for rows with equal data. A null or an empty
 * container counts like a column that is not there, and a number by its value, so a wider layout
 * changes nothing.
 */
public final class RowHashes {
  /** Sees a row. */
  public interface Visitor {
    void row(RowSet set, int position, long hash, boolean rescued) throws IOException;
  }

  private static final ObjectMapper JSON =
      JsonMapper.builder().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS).build();

  private interface Hasher {
    long of(SpecializedGetters values, int index);
  }

  /** A container without content hashes to 0. */
  private record Column(int index, long name, Hasher hasher, boolean isContainer) {}

  private final DataFiles files;
  private final long seed;
  private final List<Column> columns = new ArrayList<>();
  private final List<String> names;
  private final int path;
  private final int version;
  private final int rescued;

  /** Columns that are left out come from a file's metadata. */
  public RowHashes(DataFiles files, Set<String> leftOut, long seed) {
    this.files = files;
    this.seed = seed;
    TableLayout layout = files.layout();
    List<StructField> stored =
        Arrays.stream(layout.filePositions()).mapToObj(i -> layout.schema().apply(i)).toList();
    columns.addAll(columns(stored));

    names = Lists.transform(stored, StructField::name);
    path = names.indexOf(OwnColumns.FILE_PATH);
    version = names.indexOf(OwnColumns.FILE_VERSION);
    rescued = names.indexOf(OwnColumns.RESCUED_DATA);
    columns.removeIf(
        column -> column.index == rescued || leftOut.contains(names.get(column.index)));
  }

  /** Visits a data file's rows that are wanted, and not marked as deleted. */
  public void forEach(DataFile file, Set<RowSet> wanted, List<Long> deletedRows, Visitor visitor)
      throws IOException {
    var deleted = new BitSet();
    deletedRows.forEach(position -> deleted.set(Math.toIntExact(position)));
    long partition = ofPartition(file);
    try (ParquetReader<InternalRow> rows = files.readAround(file, wanted)) {
      UTF8String lastPath = null;
      UTF8String lastVersion = null;
      RowSet set = null;
      for (InternalRow row = rows.read(); row != null; row = rows.read()) {
        if (row.isNullAt(path) || row.isNullAt(version)) {
          continue;
        }
        if (!row.getUTF8String(version).equals(lastVersion)
            || !row.getUTF8String(path).equals(lastPath)) {
          lastPath = row.getUTF8String(path).clone();
          lastVersion = row.getUTF8String(version).clone();
          set =
              Fingerprint.isValid(lastVersion.toString())
                  ? new RowSet(lastPath.toString(), lastVersion.toString())
                  : null;
          set = set != null && wanted.contains(set) ? set : null;
        }
        int position = Math.toIntExact(rows.getCurrentRowIndex());
        if (set != null && !deleted.get(position)) {
          visitor.row(
              set,
              position,
              partition + sum(columns, row) + ofRescued(row),
              !row.isNullAt(rescued));
        }
      }
    }
  }

  /** Entry by entry. Release 0.1.0 also kept the text of an amount in dollars that had loaded. */
  private long ofRescued(InternalRow row) {
    if (row.isNullAt(rescued)) {
      return 0;
    }
    String text = row.getString(rescued);
    JsonNode entries;
    try {
      entries = JSON.readTree(text);
    } catch (JsonProcessingException e) {
      return ofText(text);
    }
    long sum = 0;
    for (Map.Entry<String, JsonNode> entry : entries.properties()) {
      String value =
          entry.getValue().isTextual() ? entry.getValue().asText() : entry.getValue().toString();
      int column = value.contains("$") ? names.indexOf(entry.getKey()) : -1;
      if (column < 0 || row.isNullAt(column)) {
        sum += XXH64.hashLong(ofText(value), ~ofText(entry.getKey()));
      }
    }
    return sum;
  }

  private long ofPartition(DataFile file) {
    long sum = 0;
    for (String column : files.layout().partitionColumns()) {
      String value = file.partition().getOrDefault(files.layout().physicalName(column), "");
      sum += value.isEmpty() ? 0 : XXH64.hashLong(ofText(value), ofText(column));
    }
    return sum;
  }

  private List<Column> columns(List<StructField> fields) {
    return IntStream.range(0, fields.size())
        .mapToObj(
            i ->
                new Column(
                    i,
                    ofText(fields.get(i).name()),
                    hasher(fields.get(i).dataType()),
                    isContainer(fields.get(i).dataType())))
        .toList();
  }

  private static boolean isContainer(DataType type) {
    return type instanceof StructType || type instanceof ArrayType || type instanceof MapType;
  }

  private static long sum(List<Column> columns, InternalRow row) {
    long sum = 0;
    for (Column column : columns) {
      if (!row.isNullAt(column.index)) {
        long hash = column.hasher.of(row, column.index);
        sum += hash == 0 && column.isContainer ? 0 : XXH64.hashLong(hash, column.name);
      }
    }
    return sum;
  }

  private Hasher hasher(DataType type) {
    if (type instanceof StructType struct) {
      List<Column> fields = columns(List.of(struct.fields()));
      return (values, i) -> sum(fields, values.getStruct(i, struct.size()));
    }
    if (type instanceof ArrayType array) {
      Hasher element = hasher(array.elementType());
      return (values, i) -> ofArray(values.getArray(i), element);
    }
    if (type instanceof MapType map) {
      Hasher key = hasher(map.keyType());
      Hasher value = hasher(map.valueType());
      return (values, i) -> ofMap(values.getMap(i), key, value);
    }
    if (type instanceof StringType) {
      return (values, i) -> XXH64.hashUTF8String(values.getUTF8String(i), seed);
    }
    if (type instanceof BinaryType) {
      return (values, i) -> ofBytes(values.getBinary(i));
    }
    if (type instanceof DecimalType decimal) {
      return (values, i) ->
          ofDecimal(values.getDecimal(i, decimal.precision(), decimal.scale()).toJavaBigDecimal());
    }
    if (type instanceof DateType) {
      return (values, i) -> TimeUnit.DAYS.toMicros(values.getInt(i));
    }
    if (type instanceof LongType) {
      return SpecializedGetters::getLong;
    }
    return (values, i) -> ofOther(values.get(i, type));
  }

  private long ofArray(ArrayData array, Hasher element) {
    long hash = array.numElements() == 0 ? 0 : seed;
    for (int i = 0; i < array.numElements(); i++) {
      hash = XXH64.hashLong(array.isNullAt(i) ? seed : element.of(array, i), hash);
    }
    return hash;
  }

  private long ofMap(MapData map, Hasher key, Hasher value) {
    ArrayData keys = map.keyArray();
    ArrayData values = map.valueArray();
    long sum = 0;
    for (int i = 0; i < map.numElements(); i++) {
      sum += values.isNullAt(i) ? 0 : XXH64.hashLong(value.of(values, i), key.of(keys, i));
    }
    return sum;
  }

  private long ofDecimal(BigDecimal number) {
    BigDecimal shortest = number.stripTrailingZeros();
    BigInteger digits = shortest.scale() < 0 ? shortest.toBigInteger() : shortest.unscaledValue();
    long hash = digits.bitLength() < Long.SIZE ? digits.longValue() : ofBytes(digits.toByteArray());
    return shortest.scale() <= 0 ? hash : XXH64.hashLong(hash, seed + shortest.scale());
  }

  private long ofOther(Object value) {
    if (value instanceof Double || value instanceof Float) {
      double number = ((Number) value).doubleValue();
      return number == (long) number && Math.abs(number) < 0x1p53
          ? (long) number
          : XXH64.hashLong(Double.doubleToLongBits(number), seed);
    }
    return value instanceof Number whole ? whole.longValue() : ofText(value.toString());
  }

  private long ofText(String text) {
    return XXH64.hashUTF8String(UTF8String.fromString(text), seed);
  }

  private long ofBytes(byte[] bytes) {
    return XXH64.hashUnsafeBytes(bytes, Platform.BYTE_ARRAY_OFFSET, bytes.length, seed);
  }
}
