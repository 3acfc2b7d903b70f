package io.kelpline.engine.reconcile;

import com.codahale.metrics.Counter;
import com.google.common.collect.Lists;
import io.kelpline.core.Outages;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.commit.Settings;
import io.kelpline.engine.read.Workplace;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.ingest.batch.Deletions;
import io.kelpline.ingest.stream.Flow;
import io.kelpline.notifier.Completion;
import io.kelpline.notifier.Topic;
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
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Scans the source at every start, after every gap and on an interval, since events can be lost.
 */
public final class Reconciler {
  private static final int ACTIVE_FOLDERS = 64;
  private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(1);

  private final Workplace workplace;
  private final Committer committer;
  private final Topic topic;
  private final Flow flow;
  private final Cleaner cleaner;
  private final Outages outages;
  private final Metrics metrics;
  private final Counter scans;
  private final CountDownLatch firstNotices = new CountDownLatch(1);
  private final Semaphore requests = new Semaphore(0);
  private final Set<String> activeFolders = new LinkedHashSet<>();
  // Set while the source is empty: its next file shows that it was not just unmounted.
  private final AtomicBoolean owesDeletions = new AtomicBoolean();
  private volatile ScanProgress progress = new ScanProgress();
  private volatile Duration lastListing = Duration.ZERO;

  public Reconciler(
      Workplace workplace,
      Committer committer,
      Topic topic,
      Flow flow,
      Cleaner cleaner,
      Outages outages,
      Metrics metrics) {
    this.workplace = workplace;
    this.committer = committer;
    this.topic = topic;
    this.flow = flow;
    this.cleaner = cleaner;
    this.outages = outages;
    this.metrics = metrics;
    scans = metrics.counter(Series.named("scans_total", "Reconciling scans that have ended."));
    metrics.gauge(
        Series.named("scan_duration_seconds", "How long the last scan took to list the source."),
        () -> lastListing.toMillis() / 1000.0);
  }

  /** Asks for a scan that begins after now. Any number of requests make one scan. */
  public void request() {
    requests.release();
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

  public ScanProgress progress() {
    return progress;
  }

  /** Waits until the first scan has published a full batch, or all that had come to rest. */
  public void awaitFirstNotices() throws InterruptedException {
    firstNotices.await();
  }

  /** Scans until the thread is interrupted. */
  public void run() throws InterruptedException {
    Duration interval = workplace.spec().options().get(IngestOptions.BACKFILL_INTERVAL);
    while (true) {
      requests.drainPermits();
      scan();
      // A store that keeps failing must not keep one scan following another.
      Duration pause = Collections.max(List.of(SHORTEST_PAUSE, lastListing));
      Duration wait = Collections.max(List.of(interval, lastListing.multipliedBy(10)));
      Thread.sleep(pause.toMillis());
      var unused = requests.tryAcquire(wait.minus(pause).toMillis(), TimeUnit.MILLISECONDS);
    }
  }

  /**
   * Scans, and returns when what it found is committed.
   *
   * @return the files that were still changing after one quiet period
   */
  public List<String> runOnce() throws InterruptedException {
    Optional<List<String>> changing = Optional.empty();
    while (changing.isEmpty()) {
      changing = scan();
    }
    return changing.get();
  }

  /** Empty if Kafka lost notices meanwhile. */
  private Optional<List<String>> scan() throws InterruptedException {
    FileStore store = workplace.store();
    Options options = workplace.spec().options();
    outages.run("reach " + store.source(), store::check);
    progress = new ScanProgress();
    try (var window = new Window(topic, flow, outages, metrics, firstNotices::countDown)) {
      var completion =
          new Completion(store, options, Notice.FoundBy.SCAN, Clock.systemUTC(), window);
      var scan = new Scan(store, committer, completion, cleaner, progress);
      Instant began = Instant.now();
      String from =
          committer.ledger().setting(Settings.SCAN_POSITION).orElse(store.source().path());
      new Walk(store, workplace.spec().filter(), outages, scan).all(mostActiveFirst(), from);
      committer.note(Settings.SCAN_POSITION, null);
      outages.run("look for deleted files", () -> findDeletions(scan, store, options));
      lastListing = Duration.between(began, Instant.now());
      progress.listingDone = true;
      List<String> changing = outages.get("look at new files again", () -> finish(completion));
      boolean whole = window.drain();
      scans.inc();
      progress.over = true;
      return whole ? Optional.of(changing) : Optional.empty();
    }
  }

  private void findDeletions(Scan scan, FileStore store, Options options) throws IOException {
    if (!scan.findDeletions(options.get(IngestOptions.LEDGER_RETENTION))
        && options.get(IngestOptions.ON_DELETE) == IngestOptions.OnDelete.REMOVE) {
      owesDeletions.set(true);
      if (!Deletions.isEmpty(store)) {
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
