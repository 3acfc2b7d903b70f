package io.kelpline.engine;

import com.codahale.metrics.Counter;
import com.google.common.util.concurrent.RateLimiter;
import io.kelpline.core.LogName;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.pending.PendingFile;
import io.kelpline.core.store.Location;
import io.kelpline.engine.reconcile.Reconciler;
import io.kelpline.engine.schedule.Receipt;
import io.kelpline.engine.schedule.Scheduler;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.notifier.PathFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes announced notices to an engine, from a topic or straight from a notifier. It never blocks.
 */
public final class Intake {
  private static final Logger LOG = LoggerFactory.getLogger(Intake.class);
  private static final int MOST_EARLY = 1_000;

  private record Early(Notice notice, Receipt receipt) {}

  private final String pipeline = LogName.current();
  private final Location source;
  private final String prefix;
  private final PathFilter filter;
  private final Scheduler scheduler;
  private final Reconciler reconciler;
  private final Counter dropped;
  private final RateLimiter warnings = RateLimiter.create(1 / 60.0);

  /** What came before a new table's first scan had chosen its format. Null from then on. */
  private @Nullable List<Early> early = new ArrayList<>();

  /** It counts the notices that it leaves to a scan. */
  public Intake(PipelineSpec spec, Engine engine, Counter dropped) {
    this.source = spec.source();
    this.prefix = source.prefix();
    this.filter = spec.filter();
    this.scheduler = engine.scheduler();
    this.reconciler = engine.reconciler();
    this.dropped = dropped;
    reconciler.whenNewFilesAreLetIn(this::passOnEarly);
  }

  /** Whether a notice is about a path in this pipeline's folder, or a gap that touches it. */
  public boolean covers(Notice notice) {
    String path = notice.path();
    // Every pipeline is asked about every notice, so the cheapest test goes first.
    boolean touches =
        notice instanceof Notice.Gap
            ? overlaps(path.endsWith("/") ? path : path + "/")
            : path.startsWith(prefix) && source.contains(path);
    return touches && source.isSameKindAs(notice.store());
  }

  private boolean overlaps(String other) {
    return prefix.startsWith(other) || other.startsWith(prefix);
  }

  /** Whether the pipeline's filters let a notice through. If so, it notes where files arrive. */
  public boolean wants(Notice notice) {
    reconciler.heardOf(notice.path());
    if (notice instanceof Notice.File file) {
      if (!filter.accepts(file.file())) {
        return false;
      }
      if (file.foundBy() == Notice.FoundBy.EVENT) {
        reconciler.sawActivity(file.path());
      }
    }
    return true;
  }

  /** Notices may have been lost. */
  public void askForScan() {
    reconciler.request();
  }

  public static boolean isFromAScan(Notice notice) {
    return notice instanceof Notice.File file && file.foundBy() == Notice.FoundBy.SCAN;
  }

  /** False if there is no room. */
  public synchronized boolean offer(Notice notice, Receipt receipt) {
    if (early == null) {
      return scheduler.offer(notice, receipt);
    }
    return early.size() < MOST_EARLY && early.add(new Early(notice, receipt));
  }

  /** The files that it keeps back from the scheduler. */
  public synchronized Stream<PendingFile> pending() {
    List<Early> waiting = early == null ? List.of() : List.copyOf(early);
    return PendingFile.among(waiting.stream().map(Early::notice), PendingFile.Awaited.FIRST_SCAN);
  }

  private synchronized void passOnEarly() {
    List<Early> waiting = early == null ? List.of() : early;
    early = null;
    for (Early each : waiting) {
      if (!scheduler.offer(each.notice(), each.receipt())) {
        each.receipt().ended(false);
        leaveToScan(each.notice());
      }
    }
  }

  /** For a notice that it did not take, and that will not be offered again. */
  public void leaveToScan(Notice notice) {
    // Its own scan has handed that file over, and another pipeline's is no news of a change.
    if (isFromAScan(notice)) {
      return;
    }
    dropped.inc();
    reconciler.request();
    if (warnings.tryAcquire()) {
      try (var unused = LogName.set(pipeline)) {
        LOG.warn("Too many files wait for this table. A scan will find the newer ones.");
      }
    }
  }
}
