package io.kelpline.formats;

import io.kelpline.core.UsageException;
import io.kelpline.core.options.Options;
import io.kelpline.formats.retype.NewTypes;
import io.kelpline.formats.retype.RowConverter;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Turns stored rows into rows of another schema. Make one per task: it is not safe for threads. */
public final class ColumnRetyper {
  private final RowConverter converter;

  /**
   * Fields match by name at any depth. Those that only {@code to} has are null.
   *
   * @param options say how numbers and dates are spelled
   * @param to has {@link OwnColumns#RESCUED_DATA}
   */
  public ColumnRetyper(Options options, StructType from, StructType to) {
    converter = new RowConverter(options, from, to);
  }

  /**
   * The schema in which the columns that the DDL names have its types and {@link
   * Schemas#FIXED_TYPE}. Names may be paths, as in {@code schemaHints}.
   *
   * @throws UsageException if the DDL is faulty, or names no data column of the table
   */
  public static StructType retyped(StructType table, String ddl) {
    return NewTypes.of(table, ddl);
  }

  /**
   * A fresh row as {@link RowSink} takes it, but with all of {@link OwnColumns} carried over. A
   * value that does not fit its new type exactly becomes null and is rescued, and a rescued one
   * that now fits moves into its column. The rest of the rescued data stays as it is.
   *
   * @param row is not kept, nor is any part of it
   */
  public @Nullable Object[] convert(InternalRow row) {
    return converter.convert(row);
  }

  /** Of the rows so far. None may be kept if those of the whole table leave a doubt. */
  public DecimalMarks marks() {
    return converter.marks();
  }
}
