package io.kelpline.tables.delta;

import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.ScanImpl;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.deletionvectors.DeletionVectorUtils;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.kelpline.checkpoint.RecordId;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.TableLayout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** One version of the table. It never changes. */
public final class TableVersion {
  private final Engine engine;
  private final SnapshotImpl snapshot;
  private final TableLayout layout;
  private final RecordId lastRecord;

  TableVersion(Engine engine, SnapshotImpl snapshot, TableLayout layout, RecordId lastRecord) {
    this.engine = engine;
    this.snapshot = snapshot;
    this.layout = layout;
    this.lastRecord = lastRecord;
  }

  static TableVersion of(Engine engine, SnapshotImpl snapshot) {
    Metadata metadata = snapshot.getMetadata();
    var layout =
        new TableLayout(
            (StructType) DataType.fromJson(metadata.getSchemaString()),
            snapshot.getPartitionColumnNames(),
            metadata.getConfiguration());
    RecordId last =
        snapshot
            .getLatestTransactionVersion(engine, DeltaLog.APPLICATION)
            .map(RecordId::of)
            .orElse(RecordId.NONE);
    return new TableVersion(engine, snapshot, layout, last);
  }

  public long number() {
    return snapshot.getVersion();
  }

  /** Delta's id, which a table that is dropped and made again does not keep. */
  public String tableId() {
    return snapshot.getMetadata().getId();
  }

  public TableLayout layout() {
    return layout;
  }

  /** The last journal record that was committed. */
  public RecordId lastRecord() {
    return lastRecord;
  }

  /** Sees a table's data files one at a time. */
  public interface FileVisitor {
    /**
     * Takes a file.
     *
     * @param stats in the JSON of Delta's log; empty if unknown
     */
    void visit(LiveFile file, String stats) throws IOException;
  }

  /** Replays the log since its last checkpoint. */
  public void forEachFile(FileVisitor visitor) throws IOException {
    DeltaLog.reading(
        () -> {
          CloseableIterator<FilteredColumnarBatch> batches =
              ((ScanImpl) snapshot.getScanBuilder().build()).getScanFiles(engine, true);
          try (CloseableIterator<Row> rows = Utils.intoRows(batches)) {
            while (rows.hasNext()) {
              var add = new AddFile(rows.next().getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL));
              visitor.visit(new LiveFile(add), add.getStatsJson().orElse(""));
            }
          }
          return true;
        });
  }

  public long countFiles() throws IOException {
    var count = new AtomicLong();
    forEachFile((file, stats) -> count.incrementAndGet());
    return count.get();
  }

  /** All at once, at about a kilobyte each: not for work that a pipeline repeats. */
  public List<LiveFile> files() throws IOException {
    List<LiveFile> files = new ArrayList<>();
    forEachFile((file, stats) -> files.add(file));
    return files;
  }

  /** The positions of rows that another writer has marked as deleted, in order. */
  long[] deletedRows(LiveFile file) throws IOException {
    return DeltaLog.reading(
        () ->
            file.action()
                .getDeletionVector()
                .map(v -> DeletionVectorUtils.loadNewDvAndBitmap(engine, snapshot.getPath(), v))
                .map(loaded -> loaded._2.toArray())
                .orElse(new long[0]));
  }

  SnapshotImpl snapshot() {
    return snapshot;
  }
}
