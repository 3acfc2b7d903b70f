package io.kelpline.engine.keys;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.kelpline.core.options.ShellWord;
import io.kelpline.engine.identity.Load;
import io.kelpline.formats.OwnColumns;
import io.kelpline.formats.ReadResult;
import io.kelpline.formats.Schemas;
import io.kelpline.tables.RowKeys;
import io.kelpline.tables.RowRefusedException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Refuses rows that cannot be merged, and gives the others their place in the order of rows. */
public final class KeyRules {

  /** A column of mergeKeys or sequenceBy. Its position is -1 if the table lacks it. */
  private record Needed(String option, String name, int position, @Nullable StructField field) {}

  private final StructType schema;
  private final List<String> partitionColumns;
  private final Needed[] needed;
  private final DeleteWhen deletion;

  public KeyRules(StructType schema, List<String> partitionColumns, RowKeys keys) {
    this.schema = schema;
    deletion = new DeleteWhen(keys.deleteWhen(), schema);
    this.partitionColumns = partitionColumns;
    needed =
        Stream.concat(
                keys.keys().stream().map(name -> needed("mergeKeys", name)),
                keys.sequence().stream().map(name -> needed("sequenceBy", name)))
            .toArray(Needed[]::new);
  }

  private Needed needed(String option, String name) {
    StructField field = Schemas.column(schema, name).orElse(null);
    return new Needed(option, name, field == null ? -1 : schema.fieldIndex(field.name()), field);
  }

  /** For the rows of a version from this byte on. */
  public Stamp stampFor(Load load, Instant changedAt, long from) {
    // Whole milliseconds, which is all that a notice has. Never before what it follows.
    Instant completed =
        Stream.concat(
                Stream.of(changedAt),
                load.predecessors().stream().map(earlier -> earlier.times().completedAt()))
            .max(Instant::compareTo)
            .orElseThrow();
    // The parts of a large file begin megabytes apart.
    return new Stamp(TimeUnit.MILLISECONDS.toMicros(completed.toEpochMilli()), from >> 16 << 32);
  }

  /** Takes one file's rows in order. */
  public final class Stamp {
    private final int completedAt = schema.fieldIndex(OwnColumns.COMPLETED_AT);
    private final int position = schema.fieldIndex(OwnColumns.POSITION);
    private final Long completedMicros;
    private final long firstPosition;

    private Stamp(long completedMicros, long firstPosition) {
      this.completedMicros = completedMicros;
      this.firstPosition = firstPosition;
    }

    /** A row that deletes its key gets a negative position, and never reaches the table. */
    public void apply(@Nullable Object[] row, long rowNumber) throws RowRefusedException {
      boolean deletes = check(row, rowNumber);
      long place = firstPosition + rowNumber;
      row[completedAt] = completedMicros;
      row[position] = deletes ? -place : place;
    }
  }

  /** Refuses a row that cannot be merged. Returns whether it deletes its key. */
  @CanIgnoreReturnValue
  public boolean check(@Nullable Object[] row, long rowNumber) throws RowRefusedException {
    for (Needed column : needed) {
      check(column, row, rowNumber);
    }
    return deletion.test(row, rowNumber);
  }

  /**
   * Once a file with rows is known to bring no new column, which might have been the missing one.
   */
  public void checkEnd(ReadResult.Rows read) throws RowRefusedException {
    deletion.requireCompiled();
    for (Needed column : needed) {
      // Half of 123 is another key, whose row would be gone when the rest came.
      if (column.option.equals("mergeKeys")
          && read.unended().stream().anyMatch(column.name::equalsIgnoreCase)) {
        throw new RowRefusedException(
            "it ends in a value for %s with no line break after it, so that key may be cut short. If the file is whole, end it with a line break. It loads once it has changed."
                .formatted(column.name));
      }
    }
  }

  /** For a value that is there, but was rescued. As text, a sequence would lose its order. */
  private static String wayToRead(Needed column, DataType type) {
    if (type instanceof DatetimeType) {
      return ", or set timestampFormat, dateFormat or timeZone if it is written in another way";
    }
    return type instanceof IntegralType && column.option.equals("mergeKeys")
        ? ", or if the value is of another type, widen the column with `kelpline retype %s`"
            .formatted(ShellWord.of(QuotingUtils.quoteIfNeeded(column.name) + " STRING"))
        : "";
  }

  private void check(Needed column, @Nullable Object[] row, long rowNumber)
      throws RowRefusedException {
    StructField field = column.field;
    if (field == null) {
      throw new RowRefusedException(
          "row %d has no column %s, which %s names. Send the file again with it, or correct the option and run `kelpline retry`."
              .formatted(rowNumber, column.name, column.option));
    }
    if (!(field.dataType() instanceof AtomicType) || field.dataType() instanceof VariantType) {
      throw new RowRefusedException(
          "%s names %s, whose values are not single ones such as numbers or text. Take one out of it in a transform, name that, and run `kelpline retry`."
              .formatted(column.option, column.name));
    }
    Object value = row[column.position];
    // A partition stores empty text as null.
    if (value == null
        || (UTF8String.EMPTY_UTF8.equals(value) && partitionColumns.contains(field.name()))) {
      throw new RowRefusedException(
          "row %d has no %s value for %s, which %s names. Send the file again with it. Or leave such rows out with a transform%s, and run `kelpline retry`."
              .formatted(
                  rowNumber,
                  field.dataType().sql(),
                  column.name,
                  column.option,
                  wayToRead(column, field.dataType())));
    }
    if (value instanceof UTF8String text
        && column.option.equals("sequenceBy")
        && SequenceText.orders(field)
        && SequenceText.of(text) == null) {
      throw new RowRefusedException(
          "row %d has text for %s that is neither a number nor an ISO time, so its order is not known. Have a transform give it as one, as date_format(to_timestamp(..., 'dd/MM/yyyy'), 'yyyy-MM-dd') does, and run `kelpline retry`. In a new table, schemaHints and timestampFormat can give the column a type."
              .formatted(rowNumber, column.name));
    }
  }
}
