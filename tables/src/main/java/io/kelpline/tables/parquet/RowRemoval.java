package io.kelpline.tables.parquet;

import io.kelpline.checkpoint.RowSet;
import io.kelpline.formats.OwnColumns;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.LiveFile;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Takes some loaded files' rows out of one data file, by writing it again without them.
 *
 * @param deletedRows the positions of rows that another writer has marked as deleted
 */
public record RowRemoval(DataFile file, Set<RowSet> unwanted, List<Long> deletedRows)
    implements Serializable {

  /** The data files whose statistics allow them to hold any of these rows. */
  public static Map<LiveFile, RowRemoval> plan(TableVersion table, Set<RowSet> unwanted)
      throws IOException {
    TreeSet<UTF8String> paths = new TreeSet<>(UTF8String::binaryCompare);
    unwanted.forEach(rows -> paths.add(UTF8String.fromString(rows.path())));
    // One instance for all files, so that it is held and sent once.
    Set<RowSet> shared = new HashSet<>(unwanted);
    String column = table.layout().physicalName(OwnColumns.FILE_PATH);
    Map<LiveFile, RowRemoval> plan = new LinkedHashMap<>();
    table.forEachFile(
        (live, stats) -> {
          Set<UTF8String> possible =
              ColumnStats.range(stats, column)
                  .map(range -> paths.subSet(range.get(0), true, range.get(1), true))
                  .orElse(paths);
          if (!possible.isEmpty()) {
            List<Long> deleted = Arrays.stream(table.deletedRows(live)).boxed().toList();
            plan.put(live, new RowRemoval(live.file(), shared, deleted));
          }
        });
    return plan;
  }

  /** Writes the file's other rows, if it holds any of these, and says whether it does. */
  public boolean run(DataFiles files, RowWriter writer) throws IOException {
    var dropped = new BitSet();
    RowSets.forEachRow(
        files, file, (rows, position) -> dropped.set(position, unwanted.contains(rows)));
    if (dropped.isEmpty()) {
      return false;
    }
    deletedRows.forEach(position -> dropped.set(Math.toIntExact(position)));
    copy(files, file, dropped, writer);
    return true;
  }

  static void copy(DataFiles files, DataFile file, BitSet dropped, RowWriter to)
      throws IOException {
    // Spark's reader leaves a widened number at its old scale, and the projection corrects it.
    var asDeclared = UnsafeProjection.create(files.layout().fileSchema());
    try (ParquetReader<InternalRow> rows = files.read(file)) {
      int position = 0;
      for (InternalRow row = rows.read(); row != null; row = rows.read(), position++) {
        if (!dropped.get(position)) {
          to.write(file.partition(), asDeclared.apply(row));
        }
      }
    }
  }
}
