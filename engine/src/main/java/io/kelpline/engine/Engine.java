package io.kelpline.engine;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.commit.Rebuild;
import io.kelpline.engine.operate.RequestDesk;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.read.TaskSlots;
import io.kelpline.engine.reconcile.Announcer;
import io.kelpline.engine.reconcile.Baseline;
import io.kelpline.engine.reconcile.Cleaner;
import io.kelpline.engine.reconcile.Reconciler;
import io.kelpline.engine.schedule.Handover;
import io.kelpline.engine.schedule.Scheduler;
import io.kelpline.engine.schedule.Suspects;
import io.kelpline.engine.schedule.Workers;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.tables.TableSink;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** All that one pipeline does on its driver, once that has taken the table over. */
public final class Engine {
  static final Duration BETWEEN_PROBES = Duration.ofSeconds(1);
  private static final Duration LAST_BATCH_PATIENCE = Duration.ofSeconds(60);

  /**
   * What an engine uses and does not own.
   *
   * @param workers runs its threads, which {@link #stop} ends
   */
  public record Surroundings(
      TaskResources resources,
      CheckpointStorage storage,
      TaskSlots slots,
      Announcer announcer,
      Path scratch,
      Outages outages,
      Workers workers,
      Metrics metrics,
      CommitListener listener) {}

  private final Surroundings around;
  private final Workers workers;
  private final Outages outages;
  private final Suspects suspects;
  private final Cleaner cleaner;
  private final Scheduler scheduler;
  private final Reconciler reconciler;
  private final RequestDesk desk;
  private final UpkeepSchedule upkeep;
  private final Liveness liveness;

  /**
   * Prepares the ledger, and starts to take notices.
   *
   * @param once whether it is for {@link #runOnce} and not for {@link #keepUp}
   * @param startedAt files from before then are the existing ones
   */
  public Engine(Committer committer, Surroundings around, boolean once, Instant startedAt) {
    this.around = around;
    workers = around.workers();
    outages = around.outages();
    TaskResources resources = around.resources();
    TableSink table = committer.table();
    outages.run(
        "rebuild the ledger",
        () -> Rebuild.finishIfPending(committer, resources.dataFiles(table.current().layout())));
    Baseline.establish(resources, committer, outages, startedAt);
    int epoch = table.current().lastRecord().epoch();
    suspects =
        outages.get(
            "read the checkpoint " + resources.spec().checkpoint(),
            () -> Suspects.open(around.storage(), epoch, outages));
    Cleaner cleaner = new Cleaner(resources);
    this.cleaner = cleaner;
    var scanRequests = new Semaphore(0);
    CommitListener cleanUp = (files, at) -> cleaner.committed(files);
    scheduler =
        new Scheduler(
            new Scheduler.Surroundings(
                resources,
                committer,
                around.slots(),
                suspects,
                outages,
                workers,
                once,
                cleanUp.andThen(around.listener()),
                scanRequests::release));
    reconciler =
        new Reconciler(
            resources,
            committer,
            scheduler,
            around.announcer(),
            scanRequests,
            cleaner,
            outages,
            around.metrics());
    desk = new RequestDesk(around.storage(), committer.ledger(), resources.store(), scheduler);
    upkeep =
        new UpkeepSchedule(
            table.upkeep(committer.lock(), resources::dataFiles, around.scratch()),
            scheduler::inFlightSince,
            around.metrics());
    liveness =
        new Liveness(
            committer,
            scheduler,
            outages,
            resources.spec().options().get(IngestOptions.STUCK_AFTER));
    addGauges(around.metrics());
    scheduler.start();
    workers.repeat("note", Duration.ofMillis(250), suspects::updateNote);
    workers.repeat("upkeep", Duration.ofMillis(500), upkeep::runWhatIsDue);
    workers.repeat("probe", BETWEEN_PROBES, liveness::probe);
  }

  private void addGauges(Metrics metrics) {
    metrics.gauge(
        Series.named(
            "oldest_waiting_seconds",
            "How long ago the oldest file that is being read, or is unavailable, was announced."),
        () ->
            scheduler
                .oldestWaiting()
                .map(at -> Duration.between(at, Instant.now()).toMillis() / 1000.0)
                .orElse(0.0));
    metrics.gauge(
        Series.named(
            "unavailable_files",
            "Files that the store does not give for now, which are tried again."),
        scheduler::unavailable);
  }

  /**
   * Starts the scans, the requests and the cleaning of a pipeline that runs until it is stopped.
   */
  public void keepUp() {
    workers.start("scan", () -> reconciler.run(suspects::relax));
    workers.repeat("requests", Duration.ofSeconds(2), this::serveRequests);
    workers.repeat("cleaner", Duration.ofMillis(200), cleaner::catchUp);
  }

  /**
   * Loads what one scan finds and what the requests ask for.
   *
   * @return the files that were still changing after one quiet period
   */
  public List<String> runOnce() throws InterruptedException {
    List<String> changing;
    Handover found;
    do {
      found = new Handover(scheduler);
      changing = reconciler.scan(found, () -> {});
      found.awaitEnd();
    } while (found.anyDropped());
    suspects.relax();
    while (serveRequests()) {
      desk.awaitEnd();
    }
    cleaner.catchUp();
    upkeep.runWhatIsDue();
    return changing;
  }

  @CanIgnoreReturnValue
  private boolean serveRequests() {
    return outages.get("serve retry and reload requests", desk::serve);
  }

  public Scheduler scheduler() {
    return scheduler;
  }

  public Reconciler reconciler() {
    return reconciler;
  }

  /** Whether a restart would help. */
  public boolean isStuck() {
    return liveness.isStuck();
  }

  /**
   * Lets the batches in progress be committed, unless the pipeline has failed, and ends all
   * threads.
   *
   * @param failure what ended the pipeline, if not a request to stop
   */
  public void stop(@Nullable Throwable failure) throws InterruptedException {
    // What waits out an outage would not end, and loses nothing by being dropped.
    boolean inOutage = outages.ongoing().isPresent();
    if (failure == null) {
      scheduler.finish(inOutage || isStuck() ? Duration.ZERO : LAST_BATCH_PATIENCE);
    }
    workers.stop();
    around.slots().close();
    if (!inOutage) {
      suspects.close(/* crashed= */ failure != null && !(failure instanceof KelplineException));
    }
  }
}
