package io.kelpline.tables.parquet;

import io.kelpline.checkpoint.RowSet;
import io.kelpline.tables.DataFile;
import java.io.IOException;
import java.io.Serializable;
import java.util.BitSet;
import java.util.List;
import java.util.Set;

/**
 * Takes some loaded files' rows out of one data file, by writing it again without them.
 *
 * @param deletedRows the positions of rows that another writer has marked as deleted
 */
public record RowRemoval(DataFile file, Set<RowSet> unwanted, List<Long> deletedRows)
    implements Serializable {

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

  /** Writes the rows of a file, but for those at the dropped positions. */
  public static void copy(DataFiles files, DataFile file, BitSet dropped, RowWriter to)
      throws IOException {
    new LiveRows(file, dropped).forEachStored(files, row -> to.write(file.partition(), row));
  }
}
