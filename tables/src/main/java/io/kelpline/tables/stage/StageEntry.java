package io.kelpline.tables.stage;

import io.kelpline.checkpoint.RecordId;
import io.kelpline.tables.LoadedFile;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableLayout;
import java.util.List;
import java.util.UUID;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * One commit to a stage, as it is stored.
 *
 * @param id of the stage
 * @param record the transaction version of its journal record
 * @param previous the last earlier version that has rows, or 0
 * @param schema as JSON. Its parts may lack some of the columns
 * @param files whose rows are in its parts
 */
public record StageEntry(
    int format,
    String id,
    long version,
    long record,
    long previous,
    String schema,
    List<Part> parts,
    List<LoadedFile> files) {
  static final int FORMAT = 1;

  /** A Parquet file directly in the stage's folder. */
  public record Part(String name, long size) {}

  static StageEntry first(TableLayout layout) {
    return new StageEntry(
        FORMAT,
        UUID.randomUUID().toString(),
        0,
        0,
        0,
        layout.schema().json(),
        List.of(),
        List.of());
  }

  StageEntry followedBy(TableChange change, RecordId next) {
    return new StageEntry(
        FORMAT,
        id,
        version + 1,
        next.transactionVersion(),
        lastWithRows(),
        change.layout().schema().json(),
        change.adds().stream().map(file -> new Part(file.path(), file.size())).toList(),
        change.sources());
  }

  boolean hasRows() {
    return !parts.isEmpty();
  }

  long lastWithRows() {
    return hasRows() ? version : previous;
  }

  /** The size of its files in the source. */
  public long bytes() {
    return files.stream().mapToLong(LoadedFile::size).sum();
  }

  public StructType columns() {
    return (StructType) DataType.fromJson(schema);
  }
}
