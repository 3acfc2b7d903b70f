package io.kelpline.tables.delta;

import io.delta.kernel.data.Row;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.TableConfig;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.snapshot.MetadataCleanup;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableUpkeep;
import io.kelpline.tables.storage.HadoopSettings;
import io.kelpline.tables.storage.IoCount;
import io.kelpline.tables.versioned.Compaction;
import io.kelpline.tables.versioned.Orphans;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Compaction, checkpoints of the log and the sweep. It locks only to change the sink's state. */
final class DeltaUpkeep implements TableUpkeep {
  private final DeltaSink table;
  private final DeltaLog log;
  private final Lock commitLock;
  private final Compaction compaction;
  private final Consumer<IoCount> io;
  private final java.nio.file.Path scratch;

  DeltaUpkeep(
      DeltaSink table,
      DeltaLog log,
      Lock commitLock,
      Compaction compaction,
      Consumer<IoCount> io,
      java.nio.file.Path scratch) {
    this.scratch = scratch;
    this.table = table;
    this.log = log;
    this.commitLock = commitLock;
    this.compaction = compaction;
    this.io = io;
  }

  /** Whether the log has grown by the table's checkpoint interval since its last checkpoint. */
  @Override
  public boolean isDue() {
    var snapshot = table.tip().snapshot();
    return snapshot.getLogSegment().getDeltas().size()
        >= TableConfig.CHECKPOINT_INTERVAL.fromMetadata(snapshot.getMetadata());
  }

  /** Merges small files, then writes a checkpoint of the log, even if a file could not be read. */
  @Override
  public void compact() throws IOException {
    try {
      if (TableRules.letsRowsMove(table.tip().layout())) {
        compaction.run();
      }
    } finally {
      io.accept(IoCount.written(LogCheckpoint.write(log, table.tip(), scratch)));
      var unused = table.refreshBeside(commitLock);
    }
  }

  @Override
  public void noticeOtherWriters() throws IOException {
    long known = table.tip().number();
    if (log.fileSystem().exists(log.commitFile(known + 1)) && table.tip().number() == known) {
      var unused = table.refreshBeside(commitLock);
    }
  }

  @Override
  public void sweep(Instant now, Instant inFlightSince) throws IOException {
    table.unlessRewriting(() -> sweepFilesAndLog(now, inFlightSince));
  }

  private void sweepFilesAndLog(Instant now, Instant inFlightSince) throws IOException {
    // Whatever was written before inFlightSince is in this version, or will never be in any.
    var snapshot = table.refreshBeside(commitLock).snapshot();
    var metadata = snapshot.getMetadata();
    Set<String> needed = DeltaLog.reading(() -> namesInUse(snapshot));
    var fileRetention = Duration.ofMillis(TableConfig.TOMBSTONE_RETENTION.fromMetadata(metadata));
    Instant writtenBefore = Orphans.writtenBefore(now, fileRetention, inFlightSince);
    sweep(HadoopSettings.path(log.location()), needed, writtenBefore);
    if (TableConfig.EXPIRED_LOG_CLEANUP_ENABLED.fromMetadata(metadata)
        && !snapshot.getProtocol().getWriterFeatures().contains("checkpointProtection")) {
      long retention = TableConfig.LOG_RETENTION.fromMetadata(metadata);
      DeltaLog.reading(
          () ->
              MetadataCleanup.cleanupExpiredLogs(
                  log.engine(), now::toEpochMilli, snapshot.getDataPath(), retention));
    }
  }

  /** A checkpoint's content is just this: live files, and removed ones within their retention. */
  private Set<String> namesInUse(SnapshotImpl snapshot) throws IOException {
    Set<String> names = new HashSet<>();
    try (CloseableIterator<Row> actions =
        Utils.intoRows(new CheckpointActions(log.engine(), snapshot))) {
      while (actions.hasNext()) {
        Row action = actions.next();
        for (String kind : List.of("add", "remove")) {
          int column = SingleAction.CHECKPOINT_SCHEMA.indexOf(kind);
          if (!action.isNullAt(column)) {
            Row file = action.getStruct(column);
            String path = file.getString(file.getSchema().indexOf("path"));
            names.add(path.substring(path.lastIndexOf('/') + 1));
          }
        }
      }
    }
    return names;
  }

  private void sweep(Path folder, Set<String> needed, Instant writtenBefore) throws IOException {
    FileSystem fs = log.fileSystem();
    for (FileStatus entry : fs.listStatus(folder)) {
      String name = entry.getPath().getName();
      if (entry.isDirectory()) {
        if (isPartitionFolder(entry.getPath())) {
          sweep(entry.getPath(), needed, writtenBefore);
        }
      } else if (DataFile.isOwn(name)
          && !needed.contains(name)
          && Instant.ofEpochMilli(entry.getModificationTime()).isBefore(writtenBefore)) {
        fs.delete(entry.getPath(), false);
      }
    }
  }

  // Another table may have been put inside this one's folder, even under such a name.
  private boolean isPartitionFolder(Path folder) throws IOException {
    return folder.getName().contains("=")
        && !log.fileSystem().exists(new Path(folder, "_delta_log"));
  }
}
