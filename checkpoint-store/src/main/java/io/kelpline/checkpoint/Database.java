package io.kelpline.checkpoint;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.options.Options;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The local database, safe for many threads: nobody sees it mid-record, or touches it closed. */
final class Database implements AutoCloseable, NativeMemory.Memtables {
  private static final Logger LOG = LoggerFactory.getLogger(Database.class);

  interface Query<T> {
    T on(Records records) throws RocksDBException;
  }

  private interface Work<T> {
    T run() throws RocksDBException;
  }

  /** How far the database has come. The last two count from the snapshot that it was opened on. */
  record Progress(RecordId position, long records, long batches, long changes) {}

  /** The database as it was between two records. Its files stay on disk until this is closed. */
  record Frozen(Progress progress, LiveFiles files, Runnable release) implements AutoCloseable {
    @Override
    public void close() {
      release.run();
    }
  }

  private final ReadWriteLock lifetime = new ReentrantReadWriteLock();
  private final ReadWriteLock contents = new ReentrantReadWriteLock();
  private final Path folder;
  private final Rocks rocks;
  private final Records records;
  private volatile Progress progress;
  private volatile Unresolved unresolved;
  private boolean closed;
  private boolean torn;

  Database(Path folder, Manifest restored, Options options, Scratch.Owner owner)
      throws IOException {
    this.folder = folder;
    Rocks opened = null;
    try {
      opened = new Rocks(folder, options, owner);
      records = new Records(opened, restored.records());
      rocks = opened;
    } catch (RocksDBException e) {
      if (opened != null) {
        opened.close();
      }
      if (e.getStatus() != null && e.getStatus().getCode() == org.rocksdb.Status.Code.Corruption) {
        throw new DamagedCheckpointException("RocksDB refuses it: " + Outages.describe(e) + ".", e);
      }
      throw new IOException(e.getMessage(), e);
    }
    progress = new Progress(restored.position(), restored.records(), 0, 0);
    unresolved = records.unresolved();
  }

  Progress progress() {
    return progress;
  }

  Unresolved unresolved() {
    return unresolved;
  }

  <T> T read(Query<T> query) {
    return holding(contents.readLock(), () -> query.on(records));
  }

  long sizeOnDisk() {
    return whileOpen(rocks::sizeOnDisk);
  }

  Set<String> liveSsts() {
    return whileOpen(rocks::liveSsts);
  }

  Progress apply(JournalRecord record) {
    Progress applied = write(record);
    NativeMemory.OF_PROCESS.wrote(this, whileOpen(rocks::memtableBytes));
    return applied;
  }

  /** Another ledger's thread may call it, and must not fail for this one. */
  @Override
  public void startFlush() {
    if (lifetime.readLock().tryLock()) {
      try {
        if (!closed) {
          rocks.startFlush();
        }
      } catch (RocksDBException e) {
        LOG.debug("The next write to {} will fail alike", folder, e);
      } finally {
        lifetime.readLock().unlock();
      }
    }
  }

  private Progress write(JournalRecord record) {
    return holding(
        contents.writeLock(),
        () -> {
          Progress before = progress;
          checkArgument(
              record.parent().equals(before.position()),
              "Record %s follows %s, but the ledger is at %s",
              record.id(),
              record.parent(),
              before.position());
          torn = true;
          for (Change change : record.changes()) {
            records.apply(change);
          }
          torn = false;
          unresolved = records.unresolved();
          progress =
              new Progress(
                  record.id(),
                  records.count(),
                  before.batches() + 1,
                  before.changes() + record.changes().size());
          return progress;
        });
  }

  /**
   * Builds the indexes that the snapshot lacked. Each record counts as a change, so that a large
   * ledger is soon saved with them.
   */
  void requireIndexes() {
    if (records.isIndexed()) {
      return;
    }
    holding(
        contents.writeLock(),
        () -> {
          Progress before = progress;
          if (!records.isIndexed()) {
            LOG.info("Indexing the ledger's {} records.", before.records());
            torn = true;
            records.buildIndexes();
            torn = false;
            unresolved = records.unresolved();
            progress =
                new Progress(
                    before.position(),
                    before.records(),
                    before.batches(),
                    before.changes() + before.records());
          }
          return true;
        });
  }

  Frozen freeze() {
    NativeMemory.OF_PROCESS.forget(this);
    // The long flush runs beside the writer, which then waits only for what it added meanwhile.
    whileOpen(
        () -> {
          rocks.flush();
          return true;
        });
    return holding(contents.readLock(), () -> new Frozen(progress, rocks.pin(), this::unpin));
  }

  @Override
  public void close() {
    lifetime.writeLock().lock();
    try {
      closed = true;
      NativeMemory.OF_PROCESS.forget(this);
      rocks.close();
    } finally {
      lifetime.writeLock().unlock();
    }
  }

  private void unpin() {
    whileOpen(
        () -> {
          rocks.unpin();
          return true;
        });
  }

  private <T> T holding(Lock lock, Work<T> work) {
    lock.lock();
    try {
      if (torn) {
        throw failure("a batch was applied only in part", null);
      }
      return whileOpen(work);
    } finally {
      lock.unlock();
    }
  }

  private <T> T whileOpen(Work<T> work) {
    lifetime.readLock().lock();
    try {
      checkState(!closed, "The ledger is closed");
      return work.run();
    } catch (RocksDBException e) {
      throw failure(Outages.describe(e), e);
    } finally {
      lifetime.readLock().unlock();
    }
  }

  private KelplineException failure(String what, @Nullable Throwable cause) {
    return new KelplineException(
        "The ledger's working copy in %s failed: %s. Check that disk and its free space, then start again; nothing is lost."
            .formatted(folder, what),
        cause);
  }
}
