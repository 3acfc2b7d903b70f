package io.kelpline.tables.parquet;

import io.kelpline.checkpoint.RowSet;
import io.kelpline.formats.OwnColumns;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableLayout;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Reads which loaded file each row of a data file came from. */
public final class RowSets {
  /** The rows of one version of a file. */
  public record Count(long rows, Instant ingestedAt) {}

  private interface Visitor {
    void row(RowSet set, int position, InternalRow row);
  }

  private RowSets() {}

  /** Gives the path and version, and the position, of every row that has them. */
  public static void forEachRow(DataFiles files, DataFile file, ObjIntConsumer<RowSet> visitor)
      throws IOException {
    visit(files, file, (set, position, row) -> visitor.accept(set, position));
  }

  /** Adds a data file's rows to the counts. */
  public static void count(DataFiles files, DataFile file, Map<RowSet, Count> counts)
      throws IOException {
    visit(
        files,
        file,
        (set, position, row) ->
            counts.merge(
                set,
                new Count(
                    1, Instant.EPOCH.plus(row.isNullAt(2) ? 0 : row.getLong(2), ChronoUnit.MICROS)),
                (before, one) -> new Count(before.rows + 1, before.ingestedAt)));
  }

  private static void visit(DataFiles files, DataFile file, Visitor visitor) throws IOException {
    TableLayout layout = files.layout();
    var keys =
        new StructType()
            .add(layout.physicalName(OwnColumns.FILE_PATH), DataTypes.StringType)
            .add(layout.physicalName(OwnColumns.FILE_VERSION), DataTypes.StringType)
            .add(layout.physicalName(OwnColumns.INGESTED_AT), DataTypes.TimestampType);
    try (ParquetReader<InternalRow> rows = files.read(file, keys)) {
      int position = 0;
      for (InternalRow row = rows.read(); row != null; row = rows.read(), position++) {
        if (!row.isNullAt(0) && !row.isNullAt(1)) {
          visitor.row(new RowSet(row.getString(0), row.getString(1)), position, row);
        }
      }
    }
  }
}
