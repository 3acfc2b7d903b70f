package io.kelpline.tables.parquet;

import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableLayout;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.vectorized.ColumnVectorUtils;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatchRow;
import org.jspecify.annotations.Nullable;

/** The rows of a data file, but for those at the dropped positions. */
public record LiveRows(DataFile file, BitSet dropped) implements Serializable {
  /** Sees rows one at a time. Each is valid until the next. */
  public interface Visitor {
    void visit(InternalRow row) throws IOException;
  }

  /** As {@link Visitor}, with each row's position in the data file. */
  public interface PositionVisitor {
    void visit(InternalRow row, int position) throws IOException;
  }

  public static LiveRows allOf(DataFile file) {
    return new LiveRows(file, new BitSet());
  }

  /** Gives them in the table's schema, partition columns included. */
  public void forEach(DataFiles files, Visitor visitor) throws IOException {
    StructType schema = files.layout().schema();
    // A nested value that lies in vectors cannot be copied.
    var packed = UnsafeProjection.create(schema);
    forEach(files, List.of(schema.fieldNames()), (row, at) -> visitor.visit(packed.apply(row)));
  }

  /** Gives only these of the table's columns, in this order. One must not be a partition column. */
  public void forEach(DataFiles files, List<String> columns, PositionVisitor visitor)
      throws IOException {
    TableLayout layout = files.layout();
    StructType fileSchema = layout.fileSchema();
    var stored =
        new StructType(
            columns.stream()
                .filter(column -> !layout.partitionColumns().contains(column))
                .map(column -> fileSchema.apply(layout.physicalName(column)))
                .toArray(StructField[]::new));
    try (ColumnBatches batches = files.batches(file, stored)) {
      Deque<ColumnVector> read = new ArrayDeque<>(List.of(batches.vectors()));
      var row =
          new ColumnarBatchRow(
              columns.stream()
                  .map(
                      column ->
                          layout.partitionColumns().contains(column)
                              ? partitionValue(layout, column)
                              : read.remove())
                  .toArray(ColumnVector[]::new));
      int position = 0;
      for (int count = batches.next(); count > 0; count = batches.next()) {
        for (row.rowId = 0; row.rowId < count; row.rowId++, position++) {
          if (!dropped.get(position)) {
            visitor.visit(row, position);
          }
        }
      }
    }
  }

  private ColumnVector partitionValue(TableLayout layout, String column) {
    DataType type = layout.schema().apply(column).dataType();
    String text = file.partition().getOrDefault(layout.physicalName(column), "");
    @Nullable Object[] value = new Object[1];
    if (!text.isEmpty()) {
      value[0] =
          new Cast(Literal.create(text, DataTypes.StringType), type, scala.Option.apply("UTC"))
              .eval(InternalRow.empty());
    }
    var vector = new ConstantColumnVector(1, type);
    ColumnVectorUtils.populate(vector, new GenericInternalRow(value), 0);
    return vector;
  }

  /** Writes them into other data files of the same partition. */
  public void copy(DataFiles files, RowWriter to) throws IOException {
    forEachStored(files, field -> true, (row, position) -> to.write(file.partition(), row));
  }

  /** As {@link #copy}, into files that get no other rows. That is several times faster. */
  public void copyAlone(DataFiles files, RowWriter to) throws IOException {
    to.endFiles();
    if (!(DataFile.isOwn(file.path()) && copiesPages(files, to))) {
      copy(files, to);
    }
    to.endFiles();
  }

  private boolean copiesPages(DataFiles files, RowWriter to) throws IOException {
    try (StoredPages pages = files.pages(file)) {
      if (!pages.fitTheCopy()) {
        return false;
      }
      if (dropped.cardinality() < pages.rows()) {
        DataFiles.Open copy = to.fileFor(file.partition());
        forEachStored(
            files,
            field -> !ChunkCopy.takes(field),
            (row, position) -> {
              pages.copyGroupOf(position, dropped, copy);
              copy.write(row);
            });
      }
      return true;
    }
  }

  /** Gives them in the file schema, each valid until the next. Other fields are null. */
  private void forEachStored(
      DataFiles files, Predicate<StructField> wanted, PositionVisitor visitor) throws IOException {
    StructField[] all = files.layout().fileSchema().fields();
    int[] places = IntStream.range(0, all.length).filter(i -> wanted.test(all[i])).toArray();
    StructField[] fields = IntStream.of(places).mapToObj(i -> all[i]).toArray(StructField[]::new);
    try (ColumnBatches batches = files.batches(file, new StructType(fields))) {
      var source = new ColumnarBatchRow(batches.vectors());
      @Nullable Object[] values = new Object[all.length];
      var row = new GenericInternalRow(values);
      int position = 0;
      for (int count = batches.next(); count > 0; count = batches.next()) {
        for (source.rowId = 0; source.rowId < count; source.rowId++, position++) {
          if (dropped.get(position)) {
            continue;
          }
          for (int i = 0; i < fields.length; i++) {
            values[places[i]] = source.isNullAt(i) ? null : source.get(i, fields[i].dataType());
          }
          visitor.visit(row, position);
        }
      }
    }
  }
}
