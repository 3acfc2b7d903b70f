package io.kelpline.tables.parquet;

import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableLayout;
import java.io.IOException;
import java.io.Serializable;
import java.util.BitSet;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The rows of a data file, but for those at the dropped positions. */
public record LiveRows(DataFile file, BitSet dropped) implements Serializable {
  /** Sees rows one at a time. Each is valid until the next. */
  public interface Visitor {
    void visit(InternalRow row) throws IOException;
  }

  /** Gives them in the table's schema, partition columns included. */
  public void forEach(DataFiles files, Visitor visitor) throws IOException {
    TableLayout layout = files.layout();
    StructField[] columns = layout.schema().fields();
    int[] positions = layout.filePositions();
    @Nullable Object[] row = partitionValues(layout);
    var whole = new GenericInternalRow(row);
    forEachStored(
        files,
        stored -> {
          for (int i = 0; i < positions.length; i++) {
            row[positions[i]] = stored.get(i, columns[positions[i]].dataType());
          }
          visitor.visit(whole);
        });
  }

  /** A row in which only the partition columns are set. */
  private @Nullable Object[] partitionValues(TableLayout layout) {
    StructType schema = layout.schema();
    @Nullable Object[] row = new Object[schema.size()];
    for (String column : layout.partitionColumns()) {
      String text = file.partition().getOrDefault(layout.physicalName(column), "");
      if (!text.isEmpty()) {
        var value =
            new Cast(
                Literal.create(text, DataTypes.StringType),
                schema.apply(column).dataType(),
                scala.Option.apply("UTC"));
        row[schema.fieldIndex(column)] = value.eval(InternalRow.empty());
      }
    }
    return row;
  }

  /** Gives them in the file schema. */
  void forEachStored(DataFiles files, Visitor visitor) throws IOException {
    // Spark's reader leaves a widened number at its old scale, and the projection corrects it.
    var asDeclared = UnsafeProjection.create(files.layout().fileSchema());
    try (ParquetReader<InternalRow> rows = files.read(file)) {
      int position = 0;
      for (InternalRow row = rows.read(); row != null; row = rows.read(), position++) {
        if (!dropped.get(position)) {
          visitor.visit(asDeclared.apply(row));
        }
      }
    }
  }
}
