package io.kelpline.tables.versioned;

import io.kelpline.checkpoint.RecordId;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.tables.CommitResult;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableState;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * A driver's hold on a table that others may write to. It commits on the version that it last saw,
 * and if that fails, looks at who came between.
 */
public abstract class OptimisticSink<S extends StoredVersion> implements TableSink {

  /** A table of this size or more is not rewritten to widen a column. */
  public static final long REWRITE_LIMIT = 1L << 30;

  private static final int MOST_CONFLICTS_IN_A_ROW = 20;

  private final ReadWriteLock rewriteLock = new ReentrantReadWriteLock(/* fair= */ true);
  private volatile @Nullable S tip;
  // The last record that was tried, which may turn up in the table although its commit failed.
  private RecordId lastTried = RecordId.NONE;
  // A file that was seen before this version may have left. Most commits are spared a look.
  private long lastVersionThatMayRemove;
  private long lastVersionByOthers;

  /** The newest version, for a sink that is about to commit; empty if there is no table. */
  protected abstract Optional<S> newest() throws IOException;

  /**
   * Tries once to commit the version after {@code base}. If it throws, the commit may have landed.
   *
   * @param record empty for upkeep, which moves rows between files and changes none
   */
  protected abstract S write(S base, TableChange change, Optional<RecordId> record)
      throws IOException;

  /** The tip, with whatever it can use of an earlier version that was read later. */
  protected S refreshedBy(S tip, S earlier) {
    return tip;
  }

  /** Whether another driver has won this one's epoch as well, since a fence was dropped. */
  protected boolean sharesEpoch(S known, S found) {
    return false;
  }

  /** A version that lacks this sink's last commits, with them again if the store dropped them. */
  protected S withDroppedCommits(S found) throws IOException {
    return found;
  }

  @Override
  @SuppressWarnings("unchecked") // A change's base comes from a sink of this format.
  public synchronized void fence(TableChange change, RecordId first) throws IOException {
    attempt((S) change.base(), change, Optional.of(first));
    lastTried = first;
    lastVersionThatMayRemove = tip().number();
  }

  @Override
  public TableState current() {
    return tip();
  }

  public final S tip() {
    S known = tip;
    if (known == null) {
      throw new IllegalStateException("The table has not been fenced");
    }
    return known;
  }

  @Override
  public synchronized TableState refresh() throws IOException {
    adopt(sameTable(newest()));
    return tip();
  }

  /** Like {@link #refresh}, but lets commits go on while it reads. */
  public final S refreshBeside(Lock commitLock) throws IOException {
    S before = tip();
    S found = sameTable(latestAsSeen());
    commitLock.lock();
    try {
      synchronized (this) {
        boolean overtaken = before.number() <= found.number() && found.number() < tip().number();
        if (overtaken) {
          tip = refreshedBy(tip(), found);
        } else {
          adopt(found);
        }
        return tip();
      }
    } finally {
      commitLock.unlock();
    }
  }

  @SuppressWarnings("unchecked") // This sink's own.
  private Optional<S> latestAsSeen() throws IOException {
    return latest().map(state -> (S) state);
  }

  @Override
  public synchronized CommitResult commit(
      TableChange change, RecordId record, Preparation preparation) {
    lastTried = record;
    try {
      return commitPastOthers(change, Optional.of(record), preparation);
    } catch (IOException e) {
      return new CommitResult.Unknown(e);
    }
  }

  /** Swaps files for others with the same rows. After a conflict or an error, just give them up. */
  final synchronized void rearrange(TableChange change) throws IOException {
    commitPastOthers(change, Optional.empty(), version -> {});
  }

  /** A commit of the format's own, which leaves each data file as it is. */
  public interface Chore<S> {
    S commitOn(S base) throws IOException;
  }

  /** Tries it once, under the commit lock. If another writer came first, it is left undone. */
  public final synchronized void tidy(Chore<S> chore) throws IOException {
    S base = tip();
    try {
      S next = chore.commitOn(base);
      next.inheritKeyRanges(base);
      tip = next;
    } catch (IOException e) {
      moveOnFrom(base, e, 0);
    }
  }

  private CommitResult commitPastOthers(
      TableChange change, Optional<RecordId> record, Preparation preparation) throws IOException {
    for (int conflicts = 0; !record.equals(Optional.of(tip().lastRecord())); conflicts++) {
      S base = tip();
      Optional<String> conflict;
      try {
        conflict = conflictOf(change, base);
      } catch (IOException e) {
        // Another engine may have expired that version.
        moveOnFrom(base, e, conflicts);
        continue;
      }
      if (conflict.isPresent()) {
        return new CommitResult.Conflict(conflict.get());
      }
      preparation.before(base.number() + 1);
      try {
        attempt(base, change, record);
        break;
      } catch (IOException e) {
        moveOnFrom(base, e, conflicts);
      }
    }
    return new CommitResult.Committed();
  }

  /** Throws the failure, unless a newer version may explain it. */
  private void moveOnFrom(S base, IOException failure, int conflicts) throws IOException {
    S found = sameTable(newest());
    if (!found.isSameVersionAs(base)) {
      makeDurable();
    }
    adopt(found);
    if (tip().isSameVersionAs(base) || conflicts == MOST_CONFLICTS_IN_A_ROW) {
      throw failure;
    }
  }

  private Optional<String> conflictOf(TableChange change, S base) throws IOException {
    TableState begunOn = change.base();
    if (!base.layout().equals(begunOn.layout())) {
      return Optional.of("the table's schema or properties");
    }
    boolean hasMoved = !base.isSameVersionAs(begunOn);
    if (hasMoved && !change.layout().takesFilesOf(base.layout())) {
      return Optional.of("the rows of a table whose types were being changed");
    }
    if (hasMoved && begunOn.number() < lastVersionByOthers && base.layout().keys().isPresent()) {
      return Optional.of("the rows of a table that was being merged into");
    }
    return base.hasAll(change.removes(), lastVersionThatMayRemove)
        ? Optional.empty()
        : Optional.of("data files that were being rewritten");
  }

  private void attempt(S base, TableChange change, Optional<RecordId> record) throws IOException {
    S next = write(base, change, record);
    tip = next;
    if (!change.removes().isEmpty()) {
      lastVersionThatMayRemove = next.number();
    }
  }

  @Override
  public ReadWriteLock rewriteLock() {
    return rewriteLock;
  }

  /** A rewrite of all data files merges them anyway, and has its own waiting for their commit. */
  public final void unlessRewriting(Outages.Action action) throws IOException {
    Lock shared = rewriteLock.readLock();
    if (shared.tryLock()) {
      try {
        action.run();
      } finally {
        shared.unlock();
      }
    }
  }

  private S sameTable(Optional<S> latest) {
    return latest
        .filter(found -> found.tableId().equals(tip().tableId()))
        .orElseThrow(
            () ->
                new KelplineException(
                    "The table %s was deleted or replaced while Kelpline was writing to it. Put it back, or %s"
                        .formatted(location(), wayOutOfDamage())));
  }

  private void adopt(S seen) throws IOException {
    S known = tip();
    S found = known.lastRecord().isAfter(seen.lastRecord()) ? withDroppedCommits(seen) : seen;
    RecordId last = found.lastRecord();
    if (last.epoch() > known.lastRecord().epoch() || sharesEpoch(known, found)) {
      throw new KelplineException(
          "Another Kelpline driver has taken over %s, so this one stops. Run one driver for each table."
              .formatted(location()));
    }
    if (!found.isSameVersionAs(known)) {
      boolean ours = last.equals(known.lastRecord()) || last.equals(lastTried);
      Optional<String> rewind =
          ours ? rewindBetween(known, found) : Optional.of("its log is older than it was");
      if (rewind.isPresent()) {
        throw TableSink.rewound(location(), rewind.get());
      }
      requireWritable(found);
      // Not every format numbers each of its commits.
      lastVersionByOthers = Math.max(found.number(), known.number() + 1);
      lastVersionThatMayRemove = lastVersionByOthers;
    }
    tip = found;
  }

  /** In words, how a later version with Kelpline's last record lacks rows of that record. */
  protected Optional<String> rewindBetween(S known, S found) throws IOException {
    return rewindSinceLastRecord(found);
  }
}
