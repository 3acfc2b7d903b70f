package io.kelpline.engine.reconcile;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.core.Outages;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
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
import java.util.concurrent.BlockingQueue;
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

  private record Loaded(StoredFile file, long tableVersion) {}

  private final FileStore store;
  private final TableSink table;
  private final CleanSource mode;
  private final String archive;
  private final Duration quietPeriod;
  private final BlockingQueue<Loaded> waiting = new LinkedBlockingQueue<>(MOST_WAITING);

  public Cleaner(TaskResources resources, TableSink table) {
    this.table = table;
    PipelineSpec spec = resources.spec();
    store = resources.store();
    mode = spec.options().get(IngestOptions.CLEAN_SOURCE);
    archive = spec.archives() ? spec.archive() : "";
    quietPeriod = spec.options().get(NotifierOptions.QUIET_PERIOD);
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
    Loaded next = waiting.peek();
    return next != null && table.hasDelivered(next.tableVersion);
  }

  /** Cleans what waits now. */
  public synchronized void catchUp() {
    while (hasWork()) {
      clean(waiting.remove().file);
    }
  }

  private void clean(StoredFile file) {
    try {
      if (mode == CleanSource.DELETE) {
        store.delete(file);
      } else {
        store.move(file, archive + "/" + store.source().relative(file.path()));
      }
    } catch (IOException e) {
      LOG.warn(
          "Cannot clear {} away: {}. The next scan tries again.", file.path(), Outages.describe(e));
    }
  }
}
