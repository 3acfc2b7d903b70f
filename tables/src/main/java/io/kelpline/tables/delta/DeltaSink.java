package io.kelpline.tables.delta;

import com.google.common.collect.Lists;
import io.kelpline.checkpoint.RecordId;
import io.kelpline.core.KelplineException;
import io.kelpline.core.store.Location;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.storage.IoCount;
import io.kelpline.tables.storage.IoCounters;
import java.io.IOException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * The driver's hold on its table. Every commit is for the version after the one that it last saw,
 * so once another driver has committed, this one never can.
 */
public final class TableWriter {
  /** Ends every message about a ledger and a table that no longer agree. */
  public static final String REBUILD =
      "move the checkpoint folder away and start with -o rebuildLedger=true, which takes the"
          + " table's rows as loaded and loads the rest.";

  /** What must be durable before a commit is tried. */
  public interface Preparation {
    void before(long version) throws IOException;
  }

  private static final int MOST_CONFLICTS_IN_A_ROW = 20;

  private final DeltaLog log;
  private final IoCounters io;
  private volatile TableVersion tip;
  // Counts what may have taken a file out of the table, to spare most commits a look at the log.
  private long lastVersionThatMayRemove;

  private TableWriter(DeltaLog log, IoCounters io, TableVersion tip) {
    this.log = log;
    this.io = io;
    this.tip = tip;
  }

  /** Makes the table, unless another starter has just done so. */
  public static TableVersion create(DeltaLog log, TableLayout layout) throws IOException {
    try {
      log.create(layout);
    } catch (IOException e) {
      return log.latest().orElseThrow(() -> e);
    }
    return log.latest().orElseThrow(() -> new IOException("the new table is not there"));
  }

  /**
   * Fences off every older driver with a commit that holds no rows. After an error, even one that
   * came after the commit, start again from the next epoch: a rival's commit looks just the same.
   */
  public static TableWriter claim(DeltaLog log, TableChange change, RecordId first, IoCounters io)
      throws IOException {
    var writer = new TableWriter(log, io, change.base());
    writer.attempt(change, Optional.of(first));
    return writer;
  }

  public TableVersion tip() {
    return tip;
  }

  public DeltaLog log() {
    return log;
  }

  /**
   * Commits a batch. After a plain {@link IOException} the outcome is unknown: call again with the
   * same arguments, and with no others, until it is known.
   *
   * @throws TableChangedException if the change no longer fits the table
   */
  public synchronized void commit(TableChange change, RecordId record, Preparation preparation)
      throws IOException {
    commit(change, Optional.of(record), preparation);
  }

  /** Swaps files for others with the same rows. After any error, just give them up. */
  synchronized void rearrange(TableChange change) throws IOException {
    commit(change, Optional.empty(), version -> {});
  }

  private void commit(TableChange change, Optional<RecordId> record, Preparation preparation)
      throws IOException {
    for (int conflicts = 0; !record.equals(Optional.of(tip.lastRecord())); conflicts++) {
      TableChange fitted = fit(change);
      long tried = tip.number();
      preparation.before(tried + 1);
      try {
        attempt(fitted, record);
        return;
      } catch (IOException e) {
        adopt(log.latest(), record);
        if (tip.number() == tried || conflicts == MOST_CONFLICTS_IN_A_ROW) {
          throw e;
        }
      }
    }
  }

  private void attempt(TableChange change, Optional<RecordId> record) throws IOException {
    tip = log.commit(tip, change, record);
    io.add(IoCount.written(tip.snapshot().getLogSegment().getDeltaFileAtEndVersion().getSize()));
    if (!change.removes().isEmpty()) {
      lastVersionThatMayRemove = tip.number();
    }
  }

  private TableChange fit(TableChange change) throws IOException {
    TableVersion base = change.base();
    if (!tip.layout().equals(base.layout())) {
      throw new TableChangedException("the table's schema or properties");
    }
    if (!change.removes().isEmpty() && lastVersionThatMayRemove > base.number()) {
      Set<String> missing = new HashSet<>(Lists.transform(change.removes(), LiveFile::identity));
      tip.forEachFile((live, stats) -> missing.remove(live.identity()));
      if (!missing.isEmpty()) {
        throw new TableChangedException("data files that were being rewritten");
      }
    }
    return change;
  }

  /**
   * Reads the log again: to learn of a fence while idle, and to start from a newer checkpoint. Not
   * for use while the outcome of a commit is unknown.
   */
  public synchronized TableVersion refresh() throws IOException {
    adopt(log.latest(), Optional.empty());
    return tip;
  }

  /** Whether anyone else has committed since, at the cost of one lookup. */
  public synchronized boolean isBehind() throws IOException {
    return log.fileSystem().exists(log.commitFile(tip.number() + 1));
  }

  private void adopt(Optional<TableVersion> latest, Optional<RecordId> inFlight)
      throws IOException {
    Location table = log.location();
    TableVersion found =
        latest
            .filter(version -> version.tableId().equals(tip.tableId()))
            .orElseThrow(
                () ->
                    new KelplineException(
                        "The table %s was deleted or replaced while Kelpline was writing to it. Put it back, or %s"
                            .formatted(table, REBUILD)));
    RecordId last = found.lastRecord();
    if (last.epoch() > tip.lastRecord().epoch()) {
      throw new KelplineException(
          "Another Kelpline driver has taken over %s, so this one stops. Run one driver for each table."
              .formatted(table));
    }
    if (found.number() != tip.number()) {
      boolean ours = last.equals(tip.lastRecord()) || inFlight.equals(Optional.of(last));
      Optional<String> rewind =
          ours && found.number() > tip.number()
              ? Rewinds.since(log, found)
              : Optional.of("its log is older than it was");
      if (rewind.isPresent()) {
        throw rewound(table, rewind.get());
      }
      TableRules.requireWritable(table, found);
      lastVersionThatMayRemove = found.number();
    }
    tip = found;
  }

  public static KelplineException rewound(Location table, String how) {
    return new KelplineException(
        "The table %s was taken back (%s), so it lacks rows that the ledger counts as loaded. To go on, %s"
            .formatted(table, how, REBUILD));
  }
}
