package io.kelpline.tables.delta;

import io.delta.kernel.Snapshot;
import io.delta.kernel.data.Row;
import io.delta.kernel.internal.TableConfig;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.snapshot.MetadataCleanup;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.kelpline.core.Outages;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.parquet.DataFiles;
import io.kelpline.tables.parquet.RowRemoval;
import io.kelpline.tables.parquet.RowWriter;
import io.kelpline.tables.storage.IoCount;
import io.kelpline.tables.storage.IoCounters;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Keeps a table quick to read and write, beside the batches and not in their way. One thread. */
public final class Upkeep {
  // Allows for a store whose clock is behind the driver's.
  private static final Duration YOUNGEST_ORPHAN = Duration.ofHours(1);

  private static final int MOST_FAILED_GROUPS = 5;

  private final TableWriter table;
  private final DeltaLog log;
  private final Lock betweenBatches;
  private final Function<TableLayout, DataFiles> dataFiles;
  private final IoCounters io;
  private final java.nio.file.Path scratch;

  /**
   * Prepares the upkeep of a table.
   *
   * @param betweenBatches held by each batch from before it writes a file until it has committed
   */
  public Upkeep(
      TableWriter table,
      Lock betweenBatches,
      Function<TableLayout, DataFiles> dataFiles,
      IoCounters io,
      java.nio.file.Path scratch) {
    this.scratch = scratch;
    this.table = table;
    this.log = table.log();
    this.betweenBatches = betweenBatches;
    this.dataFiles = dataFiles;
    this.io = io;
  }

  /** Whether the log has grown by the table's checkpoint interval since its last checkpoint. */
  public boolean isDue() {
    var snapshot = table.tip().snapshot();
    return snapshot.getLogSegment().getDeltas().size()
        >= TableConfig.CHECKPOINT_INTERVAL.fromMetadata(snapshot.getMetadata());
  }

  /** Merges small files, then writes a checkpoint of the log, even if a file could not be read. */
  public void compactAndCheckpoint() throws IOException {
    TableVersion base = table.tip();
    try {
      mergeAll(base);
    } finally {
      io.add(IoCount.written(LogCheckpoint.write(log, table.tip(), scratch)));
      refreshBetweenBatches();
    }
  }

  /** A damaged file holds up its own group alone. Several failures are more likely an outage. */
  private void mergeAll(TableVersion base) throws IOException {
    List<IOException> failures = new ArrayList<>();
    for (List<LiveFile> group : Compaction.plan(base)) {
      try {
        merge(base, group);
      } catch (CopyException e) {
        failures.add(e);
        if (failures.size() == MOST_FAILED_GROUPS || Thread.currentThread().isInterrupted()) {
          break;
        }
      }
    }
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
  }

  private static final class CopyException extends IOException {
    CopyException(LiveFile live, Exception cause) {
      super("cannot merge %s (%s)".formatted(live.file().path(), Outages.describe(cause)), cause);
    }
  }

  private void merge(TableVersion base, List<LiveFile> group) throws IOException {
    DataFiles files = dataFiles.apply(base.layout());
    List<DataFile> merged;
    try (var writer = new RowWriter(files)) {
      for (LiveFile live : group) {
        try {
          RowRemoval.copy(files, live.file(), new BitSet(), writer);
        } catch (IOException | RuntimeException e) {
          throw new CopyException(live, e);
        }
      }
      merged = writer.finish();
    } finally {
      io.add(files.io());
    }
    betweenBatches.lock();
    try {
      table.rearrange(new TableChange(base, base.layout(), merged, group));
    } catch (TableChangedException e) {
      // A batch got there first. The next round tries again, and the sweep takes these files.
    } finally {
      betweenBatches.unlock();
    }
  }

  /**
   * Waits for the batch in progress, then reads the log again if another writer has added to it.
   */
  public void noticeOtherWriters() throws IOException {
    if (table.isBehind()) {
      refreshBetweenBatches();
    }
  }

  private TableVersion refreshBetweenBatches() throws IOException {
    betweenBatches.lock();
    try {
      return table.refresh();
    } finally {
      betweenBatches.unlock();
    }
  }

  /**
   * Deletes log entries past the table's retention, and Kelpline's own data files that no version
   * within it needs: those that were merged or rewritten, and those of batches that never
   * committed.
   */
  public void sweep(Instant now) throws IOException {
    // Whatever was written before `now` is in this version, or will never be in any.
    var snapshot = refreshBetweenBatches().snapshot();
    var metadata = snapshot.getMetadata();
    Set<String> needed = DeltaLog.reading(() -> namesInUse(snapshot));
    long age =
        Math.max(
            TableConfig.TOMBSTONE_RETENTION.fromMetadata(metadata), YOUNGEST_ORPHAN.toMillis());
    sweep(log.location().toHadoop(), needed, now.toEpochMilli() - age);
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
  private Set<String> namesInUse(Snapshot snapshot) throws IOException {
    Set<String> names = new HashSet<>();
    try (CloseableIterator<Row> actions =
        Utils.intoRows(snapshot.getCreateCheckpointIterator(log.engine()))) {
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

  private void sweep(Path folder, Set<String> needed, long writtenBefore) throws IOException {
    FileSystem fs = log.fileSystem();
    for (FileStatus entry : fs.listStatus(folder)) {
      String name = entry.getPath().getName();
      if (entry.isDirectory()) {
        if (isPartitionFolder(entry.getPath())) {
          sweep(entry.getPath(), needed, writtenBefore);
        }
      } else if (DataFile.isOwn(name)
          && !needed.contains(name)
          && entry.getModificationTime() < writtenBefore) {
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
