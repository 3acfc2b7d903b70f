package io.kelpline.tables;

import io.kelpline.checkpoint.RecordId;
import io.kelpline.core.store.Location;
import io.kelpline.tables.parquet.LiveRows;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** One version of a table. It never changes. */
public interface TableState {
  /** Sees a table's data files one at a time. */
  interface FileVisitor {
    void visit(LiveFile file) throws IOException;
  }

  /** Rises with each commit that can change rows, and by one with each of Kelpline's. */
  long number();

  default boolean isSameVersionAs(TableState other) {
    return number() == other.number();
  }

  /** An id that a table does not keep when it is dropped and made again. */
  String tableId();

  TableLayout layout();

  /** The folders of its files, if they need not be below {@link TableSink#location}. */
  default List<Location> folders() {
    return List.of();
  }

  /** The last journal record that was committed. */
  RecordId lastRecord();

  void forEachFile(FileVisitor visitor) throws IOException;

  /** The rows of one of this version's files, without those that are marked as deleted. */
  LiveRows rowsOf(LiveFile file) throws IOException;

  /**
   * Every data file, with what is known of its keys. The versions that this driver commits on top
   * of it have the answer without reading the log.
   */
  Map<LiveFile, KeyRanges> keyRanges() throws IOException;

  boolean hasFiles() throws IOException;

  long countFiles() throws IOException;
}
