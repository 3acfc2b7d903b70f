package io.kelpline.engine.reconcile;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.Outages;
import io.kelpline.core.store.Bin;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.commit.Settings;
import io.kelpline.engine.identity.Landed;
import io.kelpline.engine.identity.RecordRules;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.engine.spec.IngestOptions.CleanSource;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.notifier.NotifierOptions;
import io.kelpline.tables.TableSink;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes or archives files whose rows are committed and delivered. What it does not get to,
 * because it is behind or the process ends, the next scan hands it again.
 */
public final class Cleaner {
  private static final Logger LOG = LoggerFactory.getLogger(Cleaner.class);
  private static final int MOST_WAITING = 100_000;
  private static final Duration BETWEEN_TIDYINGS = Duration.ofSeconds(1);

  private record Loaded(StoredFile file, long tableVersion) {}

  private final FileStore store;
  private final TableSink table;
  private final CleanSource mode;
  private final String archive;
  private final Duration quietPeriod;
  private final Duration cleanAfter;
  private final Duration grace;
  private final boolean ownsBins;
  private final BlockingQueue<Loaded> waiting = new LinkedBlockingQueue<>(MOST_WAITING);
  // The folders whose bins may have files.
  private final Set<String> bins = ConcurrentHashMap.newKeySet();
  private volatile long nextTidyingNanos = System.nanoTime();

  public Cleaner(TaskResources resources, TableSink table, LedgerView ledger) {
    this.table = table;
    PipelineSpec spec = resources.spec();
    store = resources.store();
    mode = spec.options().get(IngestOptions.CLEAN_SOURCE);
    archive = spec.archives() ? spec.archive() : "";
    quietPeriod = spec.options().get(NotifierOptions.QUIET_PERIOD);
    cleanAfter = spec.options().get(IngestOptions.CLEAN_AFTER);
    // Writers that may pause need a quiet period.
    boolean noWriterPauses = store.source().isLocal() && quietPeriod.isZero();
    grace =
        noWriterPauses && !spec.options().isSet(IngestOptions.CLEAN_GRACE)
            ? Duration.ZERO
            : spec.options().get(IngestOptions.CLEAN_GRACE);
    ownsBins = mode != CleanSource.OFF || ledger.setting(Settings.CLEANED_THROUGH).isPresent();
  }

  /** Takes a commit's files, without waiting. */
  public void committed(List<Landed> files) {
    for (Landed landed : files) {
      if (isToGo(landed.record()) && !landed.notice().growing()) {
        var unused =
            waiting.offer(new Loaded(landed.notice().file(), landed.record().tableVersion()));
      }
    }
  }

  /** Takes a listed file whose version is the record's. */
  void stillThere(StoredFile file, FileRecord record) {
    // It may have been loaded as a file that never rests, and its writer may go on.
    boolean rested =
        file.completeness() == StoredFile.Completeness.PROVEN
            || file.changedAt().plus(quietPeriod).isBefore(Instant.now());
    if (!isToGo(record) || !rested) {
      return;
    }
    if (table.hasDelivered(record.tableVersion())) {
      clean(file);
    } else {
      var unused = waiting.offer(new Loaded(file, record.tableVersion()));
    }
  }

  // An empty file stays: it may be open, with its content still to come.
  private boolean isToGo(FileRecord record) {
    return mode != CleanSource.OFF && RecordRules.hasRows(record);
  }

  public boolean hasWork() {
    return hasDeliveredFile() || isTidyingDue();
  }

  private boolean hasDeliveredFile() {
    Loaded next = waiting.peek();
    return next != null && table.hasDelivered(next.tableVersion);
  }

  private boolean isTidyingDue() {
    return !bins.isEmpty() && System.nanoTime() - nextTidyingNanos >= 0;
  }

  /** Cleans what waits now. With very many files in bins, they take a tenth of the time at most. */
  public synchronized void catchUp() {
    while (hasDeliveredFile()) {
      clean(waiting.remove().file);
    }
    if (isTidyingDue()) {
      tidyBins();
    }
  }

  /** For the end of a run. */
  public synchronized void finish() {
    catchUp();
    tidyBins();
  }

  private void tidyBins() {
    long began = System.nanoTime();
    List.copyOf(bins).forEach(this::tidy);
    long ended = System.nanoTime();
    nextTidyingNanos = ended + Math.max(BETWEEN_TIDYINGS.toNanos(), 9 * (ended - began));
  }

  /** Gives the files that are back from a bin that a scan has come across. */
  List<StoredFile> tidyFoundBin(String folder) {
    return ownsBins ? tidy(folder) : List.of();
  }

  @CanIgnoreReturnValue
  private List<StoredFile> tidy(String folder) {
    bins.remove(folder);
    try {
      Bin.Tidied tidied = store.tidyBin(folder, grace);
      if (!tidied.isEmpty()) {
        bins.add(folder);
      }
      tidied.putBack().forEach(file -> LOG.info("{} has more to load, and is back.", file.path()));
      return tidied.putBack();
    } catch (IOException e) {
      LOG.warn(
          "Cannot tidy {}: {}. The next scan tries again.", Bin.in(folder), Outages.describe(e));
      return List.of();
    }
  }

  /**
   * A mount's open file, or an append, goes on from what is at its path on the filer. So there the
   * grace period passes before the file leaves, and locally after.
   */
  private boolean mayStillBeWritten(StoredFile file) throws IOException {
    if (hasChangedWithin(cleanAfter, file)) {
      return true;
    }
    return !store.source().isLocal()
        && store
            .stat(file.path())
            .filter(now -> now.completeness() != StoredFile.Completeness.PROVEN)
            .filter(now -> hasChangedWithin(grace, now))
            .isPresent();
  }

  // The store's clock may be ahead.
  private static boolean hasChangedWithin(Duration time, StoredFile file) {
    return !time.isZero() && Duration.between(file.changedAt(), Instant.now()).compareTo(time) < 0;
  }

  private void clean(StoredFile file) {
    try {
      if (mayStillBeWritten(file)) {
        return;
      }
      if (mode == CleanSource.DELETE) {
        store.delete(file);
      } else {
        store.move(file, archive + "/" + store.source().relative(file.path()));
      }
    } catch (IOException e) {
      LOG.warn(
          "Cannot clear {} away: {}. The next scan tries again.", file.path(), Outages.describe(e));
    }
    bins.add(Bin.folderOf(file.path()));
  }
}
