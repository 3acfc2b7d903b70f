package io.kelpline.tables.parquet;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.core.store.Fingerprint;
import io.kelpline.formats.OwnColumns;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableLayout;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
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

  /**
   * What some rows have in all.
   *
   * @param columns the dotted paths of those with a value, rescued or not
   * @param ingestedAt when the oldest was loaded
   */
  public record Profile(Set<String> columns, Instant ingestedAt) implements Serializable {
    public static final Profile NONE = new Profile(Set.of(), Instant.MAX);

    public Profile plus(Profile other) {
      return new Profile(
          Set.copyOf(Sets.union(columns, other.columns)),
          Comparators.min(ingestedAt, other.ingestedAt));
    }
  }

  // Keys may be data.
  private static final int MOST_RESCUED_KEYS = 1_000;
  private static final ObjectMapper JSON =
      JsonMapper.builder().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS).build();

  private interface Hasher {
    long of(SpecializedGetters values, int index);
  }

  /** A container without content hashes to 0. */
  private record Column(int index, int number, long name, Hasher hasher, boolean isContainer) {}

  private final DataFiles files;
  private final Set<String> leftOut;
  private final long seed;
  private final List<Column> columns;
  // The dotted path of each column and field, by its number.
  private final List<String> paths = new ArrayList<>();
  private final List<String> names;
  private final int path;
  private final int version;
  private final int rescued;
  private final int ingestedAt;
  // By number, the columns in which the present row set has had a value.
  private boolean[] filled = {};

  /** Columns and fields that are left out are named by their dotted paths. */
  public RowHashes(DataFiles files, Set<String> leftOut, long seed) {
    this.files = files;
    this.leftOut = leftOut;
    this.seed = seed;
    TableLayout layout = files.layout();
    List<StructField> stored =
        Arrays.stream(layout.filePositions()).mapToObj(i -> layout.schema().apply(i)).toList();
    columns = columns(stored, "");

    names = Lists.transform(stored, StructField::name);
    path = names.indexOf(OwnColumns.FILE_PATH);
    version = names.indexOf(OwnColumns.FILE_VERSION);
    rescued = names.indexOf(OwnColumns.RESCUED_DATA);
    ingestedAt = names.indexOf(OwnColumns.INGESTED_AT);
  }

  /** Visits a data file's rows that are wanted and not marked as deleted, and sums them up. */
  public Map<RowSet, Profile> forEach(
      DataFile file, Set<RowSet> wanted, List<Long> deletedRows, Visitor visitor)
      throws IOException {
    var deleted = new BitSet();
    deletedRows.forEach(position -> deleted.set(Math.toIntExact(position)));
    Map<String, String> partitionValues = partitionValues(file);
    long partition =
        partitionValues.entrySet().stream()
            .mapToLong(value -> XXH64.hashLong(ofText(value.getValue()), ofText(value.getKey())))
            .sum();

    Map<RowSet, Tally> tallies = new HashMap<>();
    try (ParquetReader<InternalRow> rows = files.readAround(file, wanted)) {
      UTF8String lastPath = null;
      UTF8String lastVersion = null;
      RowSet set = null;
      Tally tally = null;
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
          tally = null;
        }
        int position = Math.toIntExact(rows.getCurrentRowIndex());
        if (set != null && !deleted.get(position)) {
          if (tally == null) {
            tally = tallies.computeIfAbsent(set, first -> new Tally());
            tally.ingestedAt =
                Math.min(tally.ingestedAt, row.isNullAt(ingestedAt) ? 0 : row.getLong(ingestedAt));
            filled = tally.columns;
          }

          visitor.row(
              set,
              position,
              partition + sum(columns, row) + ofRescued(row, tally),
              !row.isNullAt(rescued));
        }
      }
    }
    return Map.copyOf(
        Maps.transformValues(tallies, tally -> tally.profile(partitionValues.keySet())));
  }

  private final class Tally {
    final boolean[] columns = new boolean[paths.size()];
    final Set<String> rescuedKeys = new HashSet<>();
    long ingestedAt = Long.MAX_VALUE;

    Profile profile(Set<String> partitions) {
      Set<String> all = new HashSet<>(partitions);
      IntStream.range(0, columns.length)
          .filter(i -> columns[i])
          .forEach(i -> all.add(paths.get(i)));
      all.addAll(rescuedKeys);
      return new Profile(all, Instant.EPOCH.plus(ingestedAt, ChronoUnit.MICROS));
    }
  }

  /** Entry by entry. Release 0.1.0 also kept the text of an amount in dollars that had loaded. */
  private long ofRescued(InternalRow row, Tally tally) {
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
      if (!leftOut.contains(entry.getKey()) && (column < 0 || row.isNullAt(column))) {
        if (tally.rescuedKeys.size() < MOST_RESCUED_KEYS) {
          tally.rescuedKeys.add(entry.getKey());
        }
        sum += XXH64.hashLong(ofText(value), ~ofText(entry.getKey()));
      }
    }
    return sum;
  }

  /** Those that count and are not null. */
  private Map<String, String> partitionValues(DataFile file) {
    Map<String, String> values = new HashMap<>();
    for (String column : files.layout().partitionColumns()) {
      String value = file.partition().getOrDefault(files.layout().physicalName(column), "");
      if (!value.isEmpty() && !leftOut.contains(column)) {
        values.put(column, value);
      }
    }
    return values;
  }

  private List<Column> columns(List<StructField> fields, String prefix) {
    List<Column> counted = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      String name = fields.get(i).name();
      DataType type = fields.get(i).dataType();
      String path = prefix + name;
      if (!leftOut.contains(path) && !path.equals(OwnColumns.RESCUED_DATA)) {
        paths.add(path);
        counted.add(
            new Column(i, paths.size() - 1, ofText(name), hasher(type, path), isContainer(type)));
      }
    }
    return counted;
  }

  private static boolean isContainer(DataType type) {
    return type instanceof StructType || type instanceof ArrayType || type instanceof MapType;
  }

  private long sum(List<Column> columns, InternalRow row) {
    long sum = 0;
    for (Column column : columns) {
      if (!row.isNullAt(column.index)) {
        long hash = column.hasher.of(row, column.index);
        if (hash != 0 || !column.isContainer) {
          sum += XXH64.hashLong(hash, column.name);
          filled[column.number] = true;
        }
      }
    }
    return sum;
  }

  private Hasher hasher(DataType type, String path) {
    if (type instanceof StructType struct) {
      List<Column> fields = columns(List.of(struct.fields()), path + ".");
      return (values, i) -> sum(fields, values.getStruct(i, struct.size()));
    }
    if (type instanceof ArrayType array) {
      Hasher element = hasher(array.elementType(), path);
      return (values, i) -> ofArray(values.getArray(i), element);
    }
    if (type instanceof MapType map) {
      Hasher key = hasher(map.keyType(), path);
      Hasher value = hasher(map.valueType(), path);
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
