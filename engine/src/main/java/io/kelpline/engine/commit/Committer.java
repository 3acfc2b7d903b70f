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
import io.kelpline.tables.TableChange;
import io.kelpline.tables.delta.TableChangedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The commit protocol: journal, table, ledger. The table's commit is the one point at which a batch
 * happens; a crash before it leaves nothing, and one after it is made good by the journal.
 */
public final class Committer implements AutoCloseable {
  /** A batch's changes to the ledger, which can name the table version that they go with. */
  public interface Changes {
    List<Change> at(long tableVersion);
  }

  private final TableWriter table;
  private final Journal journal;
  private final Ledger ledger;
  private final Outages outages;
  private final ReentrantLock turn = new ReentrantLock(/* fair= */ true);
  private final Map<String, Change.Setting> noted = new ConcurrentHashMap<>();
  private long lastNumber;
  private boolean outcomeUnknown;

  Committer(TableWriter table, Journal journal, Ledger ledger, Outages outages) {
    this.table = table;
    this.journal = journal;
    this.ledger = ledger;
    this.outages = outages;
  }

  public LedgerView ledger() {
    return ledger;
  }

  public TableWriter table() {
    return table;
  }

  /** Held from reading the ledger for a decision until that decision is committed. */
  public Lock turn() {
    return turn;
  }

  /** Does work during a turn. Waiting for the turn ends if the thread is interrupted. */
  public <T> T inTurn(Outages.Call<T> work) throws IOException {
    try {
      turn.lockInterruptibly();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Stopped while waiting to commit");
    }
    try {
      return work.call();
    } finally {
      turn.unlock();
    }
  }

  /** Stores a setting with the next commit, if there is one. */
  public void note(String key, @Nullable String value) {
    noted.put(key, new Change.Setting(key, value));
  }

  /** Commits changes to the ledger alone. */
  public void commit(List<Change> changes) throws IOException {
    inTurn(() -> commit(TableChange.none(table.tip()), version -> changes));
  }

  /**
   * Commits during the caller's turn, waiting out outages.
   *
   * @return the table's new version
   * @throws TableChangedException if nothing was committed and the work must be done again
   */
  public long commit(TableChange change, Changes changes) throws TableChangedException {
    if (outcomeUnknown) {
      // Not a cancellation, after which the stream would try again without end.
      throw new KelplineException(
          "A commit to %s was cut short. Start again to settle it; nothing is lost."
              .formatted(table.log().location()));
    }
    var id = new RecordId(ledger.position().epoch(), ++lastNumber);
    var attempt = new Attempt(id, changes, List.copyOf(noted.values()));
    outcomeUnknown = true;
    Optional<TableChangedException> refused =
        outages.get(
            "commit to " + table.log().location(),
            () -> {
              try {
                table.commit(change, id, attempt);
                return Optional.empty();
              } catch (TableChangedException e) {
                return Optional.of(e);
              }
            });
    if (refused.isPresent()) {
      outcomeUnknown = false;
      throw refused.get();
    }
    ledger.apply(requireNonNull(attempt.record));
    outcomeUnknown = false;
    attempt.settings.forEach(setting -> noted.remove(setting.key(), setting));
    return attempt.version;
  }

  /** Writes the journal record once for each table version that is tried. */
  private final class Attempt implements TableWriter.Preparation {
    private final RecordId id;
    private final Changes changes;
    private final List<Change.Setting> settings;
    private @Nullable JournalRecord record;
    private long version = -1;

    Attempt(RecordId id, Changes changes, List<Change.Setting> settings) {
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
