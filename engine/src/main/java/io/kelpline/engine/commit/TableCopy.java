package io.kelpline.engine.commit;

import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.checkpoint.DamagedCheckpointException;
import io.kelpline.checkpoint.Ledger;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.KelplineException;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableState;
import io.kelpline.tables.storage.CountedStorage;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * One version of a table with its own copy of the ledger: for commands, beside a running driver.
 */
public final class TableCopy implements AutoCloseable {
  /** There is no table at that place. */
  public static final class NoTableException extends KelplineException {
    private NoTableException(Location table) {
      super(
          "There is no table at %s: check the %s, or make it with `kelpline run`."
              .formatted(table, table.isInCatalog() ? "name" : "path"));
    }
  }

  private static final int MOST_COPIES = 5;

  private final TableSink sink;
  private final Location checkpoint;
  private final CheckpointStorage storage;
  private final Path scratch;
  private TableState version;
  private @Nullable Ledger ledger;

  private TableCopy(
      TableSink sink,
      Location checkpoint,
      CheckpointStorage storage,
      Path scratch,
      TableState version) {
    this.sink = sink;
    this.checkpoint = checkpoint;
    this.storage = storage;
    this.scratch = scratch;
    this.version = version;
  }

  public static TableCopy open(
      Function<Configuration, TableSink> opener,
      Location checkpoint,
      Options options,
      ScratchFolder scratch)
      throws IOException {
    Configuration hadoop = HadoopSettings.of(options);
    TableSink sink = opener.apply(hadoop);
    Location table = sink.location();
    TableState version = sink.latest().orElseThrow(() -> new NoTableException(table));
    var storage = new CountedStorage(checkpoint, hadoop, new Metrics());
    return new TableCopy(sink, checkpoint, storage, scratch.resolve("ledger"), version);
  }

  public Location table() {
    return sink.location();
  }

  public TableState version() {
    return version;
  }

  public CheckpointStorage storage() {
    return storage;
  }

  public Location checkpoint() {
    return checkpoint;
  }

  /** What the table is loaded from. */
  public Location source() throws IOException {
    return CheckpointOwner.read(storage)
        .filter(owner -> owner.tableId().equals(version.tableId()))
        .orElseThrow(
            () ->
                new KelplineException(
                    "The table %s has no checkpoint at %s. If it is elsewhere, name it with --checkpoint."
                        .formatted(table(), checkpoint)))
        .source();
  }

  /**
   * The ledger as of {@link #version}, which is copied at the first call. If the driver has pruned
   * what that needs, the version moves on to the newest.
   */
  public LedgerView ledger() throws IOException {
    for (int tries = 1; ledger == null; tries++) {
      source();
      try {
        ledger = Ledger.openCopy(storage, scratch, version.lastRecord());
      } catch (DamagedCheckpointException e) {
        TableState newest = sink.latest().orElse(version);
        if (newest.lastRecord().equals(version.lastRecord())) {
          throw Takeover.damaged(checkpoint, sink, e);
        } else if (tries == MOST_COPIES) {
          throw new KelplineException(
              "The checkpoint at %s could not be copied in %d tries, while its driver went on: %s If the driver prunes it faster than it is copied, start that with checkpointGracePeriod=10m or more."
                  .formatted(checkpoint, tries, e.getMessage()),
              e);
        }
        version = newest;
      }
    }
    return ledger;
  }

  @Override
  public void close() {
    if (ledger != null) {
      ledger.close();
    }
  }
}
