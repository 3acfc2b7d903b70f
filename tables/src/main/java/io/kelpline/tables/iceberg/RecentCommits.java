package io.kelpline.tables.iceberg;

import com.google.common.collect.EvictingQueue;
import io.kelpline.checkpoint.RecordId;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableState;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A driver's last commits, to make again if another engine's has overwritten them. */
final class RecentCommits {

  private static final Logger LOG = LoggerFactory.getLogger(RecentCommits.class);
  // It overwrites only those that fall within a moment of it.
  private static final int KEPT = 4;

  /** A commit without its base, which is large. */
  private record Made(
      RecordId before,
      RecordId record,
      TableLayout from,
      TableLayout to,
      List<DataFile> adds,
      List<LiveFile> removes) {}

  private final Queue<Made> recent = EvictingQueue.create(KEPT);
  private final SnapshotExpiry expiry;

  RecentCommits(SnapshotExpiry expiry) {
    this.expiry = expiry;
  }

  /** Before it is tried, as it may land although it fails. An earlier try on that base has not. */
  void add(TableChange change, RecordId record) {
    TableState base = change.base();
    recent.removeIf(made -> made.before.equals(base.lastRecord()));
    recent.add(
        new Made(
            base.lastRecord(),
            record,
            base.layout(),
            change.layout(),
            change.adds(),
            change.removes()));
  }

  /** Commits those up to {@code last} that the table lacks, as far as they still fit it. */
  IcebergState madeAgainOn(IcebergState found, RecordId last) throws IOException {
    IcebergState table = found;
    for (Made made : recent) {
      if (table.lastRecord().equals(made.before)
          && !made.record.isAfter(last)
          && fits(made, table)) {
        LOG.warn(
            "Another engine's commit overwrote one of Kelpline's in {}, which is made again. Its own can be lost in the same way, unless a catalog commits atomically, as SeaweedFS does from 4.42.",
            table.store().location());
        TableLayout layout = made.to.equals(made.from) ? table.layout() : made.to;
        var again = new TableChange(table, layout, made.adds, made.removes);
        table = new IcebergCommit(table, expiry, Instant.now()).of(again, Optional.of(made.record));
      }
    }
    return table;
  }

  private static boolean fits(Made made, IcebergState table) throws IOException {
    // A table that was put back from a backup may lack them.
    for (DataFile file : made.adds) {
      Path path = file.in(table.store().location());
      if (!table.store().files().fileSystem(path).exists(path)) {
        return false;
      }
    }
    return table.layout().takesFilesOf(made.from)
        && (made.to.equals(made.from) || table.layout().equals(made.from))
        && Position.rewindIn(table.metadata()).isEmpty()
        && table.hasAll(made.removes);
  }
}
