package io.kelpline.tables.versioned;

import com.google.common.base.Throwables;
import io.kelpline.core.Outages;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableState;
import io.kelpline.tables.parquet.DataFiles;
import io.kelpline.tables.parquet.LiveRows;
import io.kelpline.tables.parquet.RowWriter;
import io.kelpline.tables.storage.IoCount;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.Function;

/** Merges a table's small data files. It takes the commit lock only to commit them. */
public final class Compaction {

  private static final int MOST_FAILED_GROUPS = 5;

  private final OptimisticSink<?> table;
  private final Lock commitLock;
  private final Function<TableLayout, DataFiles> dataFiles;
  private final Consumer<IoCount> io;

  public Compaction(
      OptimisticSink<?> table,
      Lock commitLock,
      Function<TableLayout, DataFiles> dataFiles,
      Consumer<IoCount> io) {
    this.table = table;
    this.commitLock = commitLock;
    this.dataFiles = dataFiles;
    this.io = io;
  }

  public void run() throws IOException {
    table.unlessRewriting(() -> mergeAll(table.current()));
  }

  /** A damaged file holds up its own group alone. Several failures are more likely an outage. */
  private void mergeAll(TableState base) throws IOException {
    List<IOException> failures = new ArrayList<>();
    for (List<ListedFile> group : CompactionPlan.of(base)) {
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

  private void merge(TableState base, List<ListedFile> group) throws IOException {
    DataFiles files = dataFiles.apply(base.layout());
    List<DataFile> merged;
    try (var writer = new RowWriter(files)) {
      for (LiveFile live : group) {
        try {
          LiveRows.allOf(live.file()).copy(files, writer);
        } catch (IOException | RuntimeException e) {
          if (Throwables.getRootCause(e) instanceof InterruptedException) {
            // Spark's reader clears the flag, and a stop would count as a failure.
            Thread.currentThread().interrupt();
          }
          throw new CopyException(live, e);
        }
      }
      merged = writer.finish();
    } finally {
      io.accept(files.io());
    }
    commitLock.lock();
    try {
      // If another commit got there first, the next round tries again and the sweep takes these.
      table.rearrange(new TableChange(base, base.layout(), merged, List.copyOf(group)));
    } finally {
      commitLock.unlock();
    }
  }
}
