package io.kelpline.engine.reconcile;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.Counter;
import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import io.kelpline.core.Outages;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.options.Options;
import io.kelpline.core.pending.PendingFile;
import io.kelpline.core.store.FileStore;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.commit.Settings;
import io.kelpline.engine.read.Presence;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.schedule.Backlogs;
import io.kelpline.engine.schedule.Handover;
import io.kelpline.engine.schedule.OnDemandJob;
import io.kelpline.engine.schedule.Scheduler;
import io.kelpline.engine.schedule.Workers;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.notifier.Completion;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Scans the source at every start, after every gap and on an interval, since events can be lost.
 */
public final class Reconciler {
  private static final int ACTIVE_FOLDERS = 64;
  private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(1);
  private static final Duration AFTER_A_FAILED_LISTING = Duration.ofMinutes(1);

  /** What a scan has found and not handed over. */
  private record Found(Completion completion, Findings findings) {}

  private final TaskResources resources;
  private final Committer committer;
  private final Scheduler scheduler;
  private final Announcer announcer;
  private final Cleaner cleaner;
  private final Outages outages;

  private final Counter scans;
  private final CompletableFuture<Void> opened = new CompletableFuture<>();
  private final AtomicBoolean requested = new AtomicBoolean();
  private volatile @Nullable OnDemandJob scanner;
  private final ScanCost cost = new ScanCost();
  private long earliestNanos = System.nanoTime();
  private long dueNanos = earliestNanos;
  private final Set<String> activeFolders = new LinkedHashSet<>();
  // Set while the source is empty: its next file shows that it was not just unmounted.
  private final AtomicBoolean owesDeletions = new AtomicBoolean();
  // The scan before stays until this one has listed its files again.
  private volatile List<Found> found = List.of();
  private volatile ScanProgress progress = new ScanProgress();
  private volatile Duration lastListing = Duration.ZERO;
  private volatile int lastUnlistable;

  public Reconciler(
      TaskResources resources,
      Committer committer,
      Scheduler scheduler,
      Announcer announcer,
      Cleaner cleaner,
      Outages outages,
      Metrics metrics) {
    this.resources = resources;
    this.committer = committer;
    this.scheduler = scheduler;
    scheduler.jobFolders().awaitScan(true);
    this.announcer = announcer;

    this.cleaner = cleaner;
    this.outages = outages;

    if (committer.ledger().setting(Settings.FORMAT).isPresent()) {
      opened.complete(null);
    }
    scans = metrics.counter(Series.named("scans_total", "Reconciling scans that have ended."));
    metrics.gauge(
        Series.named("scan_duration_seconds", "How long the last scan took to list the source."),
        () -> lastListing.toMillis() / 1000.0);
    metrics.gauge(
        Series.named("unlistable_folders", "Folders that the last scan could not list whole."),
        () -> lastUnlistable);
  }

  /** Asks for a scan that begins after now. Any number of requests make one scan. */
  public void request() {
    requested.set(true);
    Optional.ofNullable(scanner).ifPresent(OnDemandJob::wake);
  }

  /** Notes where files are arriving: after a gap, that is where the lost ones most likely are. */
  public synchronized void sawActivity(String path) {
    if (owesDeletions.getAndSet(false)) {
      request();
    }
    String folder = path.substring(0, Math.max(1, path.lastIndexOf('/')));
    activeFolders.remove(folder);
    activeFolders.add(folder);
    if (activeFolders.size() > ACTIVE_FOLDERS) {
      activeFolders.remove(activeFolders.iterator().next());
    }
  }

  private synchronized List<String> mostActiveFirst() {
    return Lists.reverse(List.copyOf(activeFolders));
  }

  /** A notifier has news of a path, which outdates what scans have found there. */
  public void heardOf(String path) {
    found.forEach(scan -> scan.completion().heardOf(path));
  }

  /** The files that scans have found, and that are not with the scheduler yet. */
  public Stream<PendingFile> pending() {
    return found.stream()
        .flatMap(scan -> Stream.concat(scan.completion().pending(), scan.findings().pending()));
  }

  public ScanProgress progress() {
    return progress;
  }

  /**
   * The first files choose a table's format, so a new one must not come before those that were
   * there: the first scan's first full round, or all that had come to rest.
   */
  public boolean letsNewFilesIn() {
    return opened.isDone();
  }

  /** Does something quick once it {@link #letsNewFilesIn}. */
  public void whenNewFilesAreLetIn(Runnable action) {
    var unused = opened.thenRun(action);
  }

  /** Scans now, and from then on when asked to and on the interval. */
  public void keepUp(Workers workers, Runnable afterEach) {
    scanner = workers.onDemand("scan", () -> scanIfDue(afterEach));
    request();
  }

  private void scanIfDue(Runnable afterEach) throws InterruptedException {
    if (!requested.get() && System.nanoTime() - dueNanos < 0) {
      return;
    }
    TimeUnit.NANOSECONDS.sleep(earliestNanos - System.nanoTime());
    requested.set(false);
    var unusedChanging = scan(new Handover(scheduler), afterEach);
    Duration interval = resources.spec().options().get(IngestOptions.BACKFILL_INTERVAL);
    Duration listing = cost.after(lastListing);
    // A store that keeps failing must not keep one scan following another.
    Duration pause = Collections.max(List.of(SHORTEST_PAUSE, listing));
    Duration usual =
        progress.anyFolderMayRecover ? Comparators.min(interval, AFTER_A_FAILED_LISTING) : interval;
    Duration wait = Collections.max(List.of(usual, listing.multipliedBy(10)));
    earliestNanos = System.nanoTime() + pause.toNanos();
    dueNanos = System.nanoTime() + TimeUnit.NANOSECONDS.convert(wait);
    requireNonNull(scanner).wakeIn(wait);
  }

  /**
   * Scans, and does not wait for what it found to load: a large file would hold up the next scan.
   *
   * @param whenTried done once each file that it found is committed or waits for the store
   * @return the files that were still changing after one quiet period
   */
  public List<String> scan(Handover handover, Runnable whenTried) {
    FileStore store = resources.store();
    Options options = resources.spec().options();
    outages.run("reach the store", store.source(), store::check);
    var progress = new ScanProgress();
    this.progress = progress;
    var findings = new Findings(scheduler, handover, announcer, () -> opened.complete(null));
    Backlogs.Share backlog = scheduler.backlog();
    backlog.scanBegun();
    var completion =
        new Completion(
            store,
            resources.spec().filter(),
            options,
            Clock.systemUTC(),
            findings,
            backlog::sharers);
    var own = new Found(completion, findings);
    found = Stream.concat(found.stream(), Stream.of(own)).toList();
    var scan =
        new Scan(store, committer, completion, findings, cleaner, scheduler.jobFolders(), progress);
    Instant began = Instant.now();
    String from = committer.ledger().setting(Settings.SCAN_POSITION).orElse(store.source().path());
    new Walk(store, resources.spec().filter(), outages, scan).all(mostActiveFirst(), from);
    scan.commitAmendments();
    found = List.of(own);
    committer.note(Settings.SCAN_POSITION, null);
    scheduler.jobFolders().awaitScan(false);

    findings.handOverUnlessFirstBatch();
    outages.run("look for deleted files", () -> findDeletions(scan, store, options));
    lastListing = Duration.between(began, Instant.now());
    lastUnlistable = progress.unlistable().size();
    progress.listingDone = true;
    if (!scheduler.runsOnce()) {
      findings.stopGathering();
    }
    List<String> changing = outages.get("look at new files again", () -> finish(completion));
    findings.handOver();
    completion.abandonResting();
    scheduler.jobFolders().store();
    handover.whenTried(
        () -> {
          backlog.scanEnded();
          whenTried.run();
          scans.inc();
          progress.over = true;
        });
    outages.run("publish what a scan found", announcer::flush);
    return changing;
  }

  private void findDeletions(Scan scan, FileStore store, Options options) throws IOException {
    if (!scan.findDeletions(options) && resources.spec().removesDeletedRows()) {
      owesDeletions.set(true);
      if (!Presence.isEmpty(store)) {
        request();
      }
    }
  }

  private static List<String> finish(Completion completion) throws IOException {
    try {
      return completion.finish();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Stopped while waiting for files to rest");
    }
  }
}
