package io.kelpline.engine.identity;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.RowSet;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/** Rows that leave the table for another delivery: all of a record's, or some. */
public record Displacement(FileRecord holder, List<RowSet> rowSets) implements Serializable {
  /** All rows of those records that have any. */
  public static List<Displacement> ofAll(Stream<FileRecord> records) {
    return records
        .filter(RecordRules::hasRows)
        .map(holder -> new Displacement(holder, RecordRules.rowSets(holder)))
        .toList();
  }
}
