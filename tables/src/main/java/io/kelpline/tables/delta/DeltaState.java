package io.kelpline.tables.delta;

import io.delta.kernel.data.Row;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.ScanImpl;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.deletionvectors.DeletionVectorUtils;
import io.delta.kernel.internal.files.ParsedDeltaData;
import io.delta.kernel.internal.lang.Lazy;
import io.delta.kernel.internal.metrics.SnapshotQueryContext;
import io.delta.kernel.internal.replay.LogReplay;
import io.delta.kernel.internal.snapshot.LogSegment;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.kelpline.checkpoint.RecordId;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.KeyRanges;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.parquet.LiveRows;
import io.kelpline.tables.versioned.StoredVersion;
import java.io.IOException;
import java.util.BitSet;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** One version of a Delta table. */
final class DeltaState extends StoredVersion {
  /** Sees a live file's action, which holds a whole batch of them in memory. */
  interface ActionVisitor {
    void visit(AddFile add) throws IOException;
  }

  private final Engine engine;
  private final SnapshotImpl snapshot;
  private final DeltaLayout layout;
  private final RecordId lastRecord;

  DeltaState(Engine engine, SnapshotImpl snapshot, DeltaLayout layout, RecordId lastRecord) {
    this.engine = engine;
    this.snapshot = snapshot;
    this.layout = layout;
    this.lastRecord = lastRecord;
  }

  static DeltaState of(Engine engine, SnapshotImpl snapshot) {
    Metadata metadata = snapshot.getMetadata();
    var layout =
        new DeltaLayout(
            (StructType) DataType.fromJson(metadata.getSchemaString()),
            snapshot.getPartitionColumnNames(),
            metadata.getConfiguration());
    RecordId last =
        snapshot
            .getLatestTransactionVersion(engine, DeltaLog.APPLICATION)
            .map(RecordId::of)
            .orElse(RecordId.NONE);
    return new DeltaState(engine, snapshot, layout, last);
  }

  @Override
  public long number() {
    return snapshot.getVersion();
  }

  @Override
  public String tableId() {
    return snapshot.getMetadata().getId();
  }

  @Override
  public DeltaLayout layout() {
    return layout;
  }

  @Override
  public RecordId lastRecord() {
    return lastRecord;
  }

  @Override
  public void forEachFile(FileVisitor visitor) throws IOException {
    forEachAction(/* withStats= */ false, add -> visitor.visit(new DeltaFile(add, number())));
  }

  @Override
  public LiveRows rowsOf(LiveFile file) throws IOException {
    var deleted = new BitSet();
    for (long position : deletedRows((DeltaFile) file)) {
      deleted.set(Math.toIntExact(position));
    }
    return new LiveRows(file.file(), deleted);
  }

  @Override
  protected void readKeyRanges(Map<LiveFile, KeyRanges> ranges) throws IOException {
    forEachAction(/* withStats= */ true, add -> putRanges(add, ranges));
  }

  private void putRanges(AddFile add, Map<LiveFile, KeyRanges> ranges) throws IOException {
    var live = new DeltaFile(add, number());
    DataFile file = live.file();
    var withStats =
        new DataFile(file.path(), file.partition(), file.size(), add.getStatsJson().orElse(""));
    ranges.put(live, KeyRanges.of(withStats, layout));
  }

  @Override
  public boolean hasFiles() throws IOException {
    return DeltaLog.reading(
        () -> {
          try (CloseableIterator<Row> rows = scan(/* withStats= */ false)) {
            return rows.hasNext();
          }
        });
  }

  /** Replays the log since its last checkpoint. */
  void forEachAction(boolean withStats, ActionVisitor visitor) throws IOException {
    DeltaLog.reading(
        () -> {
          try (CloseableIterator<Row> rows = scan(withStats)) {
            while (rows.hasNext()) {
              visitor.visit(
                  new AddFile(rows.next().getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL)));
            }
          }
          return true;
        });
  }

  private CloseableIterator<Row> scan(boolean withStats) {
    var scan = (ScanImpl) snapshot.getScanBuilder().build();
    return Utils.intoRows(scan.getScanFiles(engine, withStats));
  }

  /** The positions of rows that another writer has marked as deleted, in order. */
  long[] deletedRows(DeltaFile file) throws IOException {
    return DeltaLog.reading(
        () ->
            file.action()
                .getDeletionVector()
                .map(v -> DeletionVectorUtils.loadNewDvAndBitmap(engine, snapshot.getPath(), v))
                .map(loaded -> loaded._2.toArray())
                .orElse(new long[0]));
  }

  /** This version, replayed from an earlier version's checkpoint if that is newer than its own. */
  DeltaState withCheckpointOf(DeltaState earlier) {
    LogSegment own = snapshot.getLogSegment();
    LogSegment start = earlier.snapshot.getLogSegment();
    if (start.getCheckpointVersionOpt().orElse(-1L) <= own.getCheckpointVersionOpt().orElse(-1L)) {
      return this;
    }
    LogSegment joined =
        start.newWithAddedDeltas(
            own.getDeltas().stream()
                .map(ParsedDeltaData::forFileStatus)
                .filter(commit -> commit.getVersion() > earlier.number())
                .toList());
    var segment = new Lazy<>(() -> joined);
    var shorter =
        new SnapshotImpl(
            snapshot.getDataPath(),
            number(),
            segment,
            new LogReplay(engine, snapshot.getDataPath(), segment, new Lazy<>(Optional::empty)),
            snapshot.getProtocol(),
            snapshot.getMetadata(),
            snapshot.getCommitter(),
            SnapshotQueryContext.forVersionSnapshot(snapshot.getPath(), number()),
            /* inCommitTimestampOpt= */ Optional.empty());
    var same = new DeltaState(engine, shorter, layout, lastRecord);
    same.inheritKeyRanges(this);
    return same;
  }

  SnapshotImpl snapshot() {
    return snapshot;
  }
}
