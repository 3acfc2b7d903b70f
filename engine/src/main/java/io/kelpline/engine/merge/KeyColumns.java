package io.kelpline.engine.merge;

import com.google.common.collect.Ordering;
import io.kelpline.engine.keys.SequenceText;
import io.kelpline.formats.OwnColumns;
import io.kelpline.formats.Schemas;
import io.kelpline.tables.RowKeys;
import io.kelpline.tables.TableLayout;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.SpecificInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The columns that decide a merge, and what they mean. An <em>entry</em> is one row as it competes
 * for its key: the key, the sequence, when its file was completed, that file's path, its position
 * there, and which row of which data file it is. For one thread.
 */
final class KeyColumns {
  private static final StructType PLACE =
      new StructType().add("#file", DataTypes.IntegerType).add("#row", DataTypes.IntegerType);

  private final StructType stored;

  private final List<StructField> keys;
  private final List<String> names;
  private final int[] inRead;
  private final StructType entries;
  private final UnsafeProjection toKey;
  private final UnsafeProjection toEntry;
  private final SpecificInternalRow place = new SpecificInternalRow(PLACE);
  private final JoinedRow joined = new JoinedRow();
  private final int position;
  private final Comparator<InternalRow> byFile;

  /** The columns that {@link #storedIn} gives. */
  KeyColumns(StructType stored, int keyCount) {
    this.stored = stored;
    keys = List.of(stored.fields()).subList(0, keyCount);

    position = stored.size() - 1;
    entries =
        new StructType(
            Stream.of(stored, PLACE)
                .flatMap(each -> Stream.of(each.fields()))
                .toArray(StructField[]::new));
    // _file_path may be among the keys or the sequence too, and is read once.
    names = Stream.of(stored.fieldNames()).distinct().toList();
    inRead = Stream.of(stored.fieldNames()).mapToInt(names::indexOf).toArray();
    toKey = projection(IntStream.range(0, keyCount).mapToObj(this::normalized));
    toEntry =
        projection(
            IntStream.range(0, entries.size())
                .mapToObj(
                    i -> column(i <= position ? inRead[i] : names.size() + i - stored.size(), i)));
    byFile =
        Ordering.compound(IntStream.range(keyCount, position).mapToObj(this::byColumn).toList());
  }

  static StructType storedIn(TableLayout layout) {
    RowKeys keys = layout.keys().orElseThrow();
    List<String> wanted = new ArrayList<>(keys.keys());
    wanted.addAll(keys.sequence());
    wanted.addAll(List.of(OwnColumns.COMPLETED_AT, OwnColumns.FILE_PATH, OwnColumns.POSITION));
    return new StructType(
        wanted.stream()
            .map(name -> Schemas.column(layout.schema(), name).orElseThrow())
            .toArray(StructField[]::new));
  }

  static UnsafeProjection projection(Stream<? extends Expression> columns) {
    return UnsafeProjection.create(
        CollectionConverters.asScala(columns.map(Expression.class::cast).toList()).toSeq());
  }

  private Expression column(int at, int inEntry) {
    return new BoundReference(at, entries.apply(inEntry).dataType(), true);
  }

  private Expression normalized(int key) {
    Expression value = column(key, key);
    DataType type = value.dataType();
    return type instanceof DoubleType || type instanceof FloatType
        ? new NormalizeNaNAndZero(value)
        : value;
  }

  private Comparator<InternalRow> byColumn(int column) {
    StructField field = stored.apply(column);
    DataType type = field.dataType();
    Comparator<Object> values =
        SequenceText.orders(field)
            ? (one, other) -> SequenceText.compare((UTF8String) one, (UTF8String) other)
            : TypeUtils.getInterpretedOrdering(type);
    return Comparator.comparing(row -> row.get(column, type), Comparator.nullsFirst(values));
  }

  StructType stored() {
    return stored;
  }

  List<StructField> keys() {
    return keys;
  }

  StructType entries() {
    return entries;
  }

  /** The table's columns from which an entry is made. The key's come first. */
  List<String> names() {
    return names;
  }

  /** Of an entry, or of a row of {@link #names}. Valid until the next call. */
  UnsafeRow keyOf(InternalRow row) {
    return toKey.apply(row);
  }

  long hashOf(InternalRow row) {
    UnsafeRow key = keyOf(row);
    return XXH64.hashUnsafeWords(key.getBaseObject(), key.getBaseOffset(), key.getSizeInBytes(), 0);
  }

  /** From a row of {@link #names}. */
  UnsafeRow entry(InternalRow row, int file, int rowInFile) {
    place.setInt(0, file);
    place.setInt(1, rowInFile);
    return toEntry.apply(joined.apply(row, place)).copy();
  }

  /** For a row of {@link #names}. */
  boolean deletes(InternalRow row) {
    return row.getLong(inRead[position]) < 0;
  }

  boolean entryDeletes(UnsafeRow entry) {
    return entry.getLong(position) < 0;
  }

  /** By all but the position, which orders only the rows that one reading of a file gave. */
  int compareFiles(UnsafeRow one, UnsafeRow other) {
    return byFile.compare(one, other);
  }

  long positionOf(UnsafeRow entry) {
    return Math.abs(entry.getLong(position));
  }

  int fileOf(UnsafeRow entry) {
    return entry.getInt(position + 1);
  }

  int rowOf(UnsafeRow entry) {
    return entry.getInt(position + 2);
  }
}
