package io.kelpline.engine.commit;

import static java.util.Objects.requireNonNull;

import io.kelpline.checkpoint.Change;
import io.kelpline.checkpoint.Journal;
import io.kelpline.checkpoint.JournalRecord;
import io.kelpline.checkpoint.Ledger;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.checkpoint.RecordId;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.tables.CommitResult;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableSink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The commit protocol: journal, table, ledger. The table's commit is the one point at which a
 * change happens; a crash before it leaves nothing, and one after it is made good by the journal.
 */
public final class Committer implements AutoCloseable {
  /** A commit's changes to the ledger, which can name the table version that they go with. */
  public interface Changes {
    List<Change> at(long tableVersion);
  }

  private final TableSink table;
  private final Journal journal;
  private final Ledger ledger;
  private final Outages outages;
  private final Partitioning partitioning;
  private final ReentrantLock lock = new ReentrantLock(/* fair= */ true);
  private final Map<String, Change.Setting> noted = new ConcurrentHashMap<>();
  private final Map<String, Supplier<String>> followed = new ConcurrentHashMap<>();
  private long lastNumber;
  private boolean outcomeUnknown;
  private @Nullable KelplineException stoppedBy;

  Committer(
      TableSink table, Journal journal, Ledger ledger, Outages outages, Partitioning partitioning) {
    this.table = table;
    this.journal = journal;
    this.ledger = ledger;
    this.outages = outages;
    this.partitioning = partitioning;
  }

  public LedgerView ledger() {
    return ledger;
  }

  public TableSink table() {
    return table;
  }

  /** The engine's only lock on the ledger and the table. No file is read under it. */
  public Lock lock() {
    return lock;
  }

  /** Does work under the lock. Waiting for it ends if the thread is interrupted. */
  public <T> T locked(Supplier<T> work) {
    try {
      lock.lockInterruptibly();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Stopped while waiting to commit");
    }
    try {
      return work.get();
    } finally {
      lock.unlock();
    }
  }

  /** Throws if another driver has taken over. Otherwise the ledger has been the table's so far. */
  public void requireNotFenced() {
    var unused = locked(() -> outages.get("read the table", table.location(), table::refresh));
  }

  /** Stores a setting with the next commit, if there is one. */
  public void note(String key, @Nullable String value) {
    noted.put(key, new Change.Setting(key, value));
  }

  /** Stores a setting with every commit, as it is then. */
  public void follow(String key, Supplier<String> value) {
    followed.put(key, value);
  }

  /** Commits changes to the ledger alone, which are made under the lock. */
  public void commitToLedger(Supplier<List<Change>> changes) {
    var unused =
        locked(
            () -> {
              List<Change> made = changes.get();
              while (!commit(TableChange.none(table.current()), version -> made)) {
                // Another writer changed the schema, which is nothing to these changes.
              }
              return true;
            });
  }

  /**
   * Commits under the caller's lock, waiting out outages.
   *
   * @return false after a conflict: nothing was committed, and the work must be done again
   */
  boolean commit(TableChange wanted, Changes changes) {
    if (stoppedBy != null) {
      // Any thread may be the first to end the pipeline, and each must give the real cause.
      throw new KelplineException(requireNonNull(stoppedBy.getMessage()), stoppedBy);
    }
    if (outcomeUnknown) {
      throw new KelplineException(
          "A commit to %s was cut short. Start again to settle it; nothing is lost."
              .formatted(table.location()));
    }
    TableChange change = partitioning.bindIfFirstRows(wanted);
    try {
      return journalAndCommit(change, changes);
    } catch (KelplineException e) {
      stoppedBy = e;
      throw e;
    }
  }

  private boolean journalAndCommit(TableChange change, Changes changes) {
    followed.forEach((key, value) -> note(key, value.get()));
    var id = new RecordId(ledger.position().epoch(), ++lastNumber);
    var attempt = new JournalWrite(id, changes, List.copyOf(noted.values()));
    outcomeUnknown = true;
    CommitResult result =
        outages.get(
            "commit to the table",
            table.location(),
            () -> {
              CommitResult tried = table.commit(change, id, attempt);
              if (tried instanceof CommitResult.Unknown unknown) {
                throw unknown.cause();
              }
              return tried;
            });
    boolean committed = result instanceof CommitResult.Committed;
    if (committed) {
      ledger.apply(requireNonNull(attempt.record));
      attempt.settings.forEach(setting -> noted.remove(setting.key(), setting));
    }
    outcomeUnknown = false;
    return committed;
  }

  /** Writes the journal record once for each table version that is tried. */
  private final class JournalWrite implements TableSink.Preparation {
    private final RecordId id;
    private final Changes changes;
    private final List<Change.Setting> settings;
    private @Nullable JournalRecord record;
    private long version = -1;

    JournalWrite(RecordId id, Changes changes, List<Change.Setting> settings) {
      this.id = id;
      this.changes = changes;
      this.settings = settings;
    }

    @Override
    public void before(long tableVersion) throws IOException {
      if (tableVersion != version) {
        List<Change> all = new ArrayList<>(settings);
        all.addAll(changes.at(tableVersion));
        record = new JournalRecord(id, ledger.position(), all);
        // A write that fails may still have replaced the record for the version before.
        version = -1;
        journal.write(record);
        version = tableVersion;
      }
    }
  }

  @Override
  public void close() {
    ledger.close();
  }
}
