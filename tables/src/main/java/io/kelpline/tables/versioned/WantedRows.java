package io.kelpline.tables.versioned;

import io.kelpline.checkpoint.RowSet;
import io.kelpline.tables.parquet.LiveRows;
import io.kelpline.tables.parquet.RowRemoval;
import java.util.HashSet;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The rows of some loaded files, which are to be found among a table's data files. */
public final class WantedRows {

  private final NavigableSet<UTF8String> paths = new TreeSet<>(UTF8String::binaryCompare);
  // One instance for all files, so that it is held and sent once.
  private final Set<RowSet> shared;

  public WantedRows(Set<RowSet> rows) {
    rows.forEach(set -> paths.add(UTF8String.fromString(set.path())));
    shared = new HashSet<>(rows);
  }

  /** Takes a data file's bounds for {@code _file_path}, or null for one that is not known. */
  public boolean mayLieBetween(@Nullable String least, @Nullable String most) {
    if (least == null || most == null) {
      return !paths.isEmpty();
    }
    UTF8String first = paths.ceiling(UTF8String.fromString(least));
    return first != null && first.binaryCompare(UTF8String.fromString(most)) <= 0;
  }

  public RowRemoval removalFrom(LiveRows file) {
    return new RowRemoval(
        file.file(), shared, file.dropped().stream().mapToObj(Long::valueOf).toList());
  }
}
