package io.kelpline.engine;

import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.commit.Rebuild;
import io.kelpline.engine.commit.RightOfWay;
import io.kelpline.engine.commit.TableRewriter;
import io.kelpline.engine.operate.DriverMark;
import io.kelpline.engine.operate.RequestDesk;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.read.TaskSlots;
import io.kelpline.engine.reconcile.Announcer;
import io.kelpline.engine.reconcile.Baseline;
import io.kelpline.engine.reconcile.Cleaner;
import io.kelpline.engine.reconcile.Reconciler;
import io.kelpline.engine.schedule.Handover;
import io.kelpline.engine.schedule.OnDemandJob;
import io.kelpline.engine.schedule.Scheduler;
import io.kelpline.engine.schedule.Suspects;
import io.kelpline.engine.schedule.Workers;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.tables.TableSink;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** All that one pipeline does on its driver, once that has taken the table over. */
public final class Engine {

  private static final Duration BETWEEN_LOOKS_FOR_REQUESTS = Duration.ofSeconds(2);

  // Well over the longest back-off of the driver that is starting.
  private static final Duration LONGEST_PAUSE_FOR_A_START = Duration.ofSeconds(30);

  /**
   * What an engine uses and does not own.
   *
   * @param workers runs its threads, which {@link #stop} ends
   */
  public record Surroundings(
      TaskResources resources,
      CheckpointStorage storage,
      TaskSlots slots,
      SharedCapacity shared,
      Announcer announcer,
      Path scratch,
      Outages outages,
      Workers workers,
      Metrics metrics,
      CommitListener listener) {}

  private final Surroundings around;
  private final Workers workers;
  private final Outages outages;
  private final DriverMark mark;
  private volatile @Nullable OnDemandJob requests;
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
    this(
        committer,
        around,
        once,
        () -> Baseline.establish(around.resources(), committer, around.outages(), startedAt));
    workers.repeatIf("upkeep", Duration.ofMillis(500), upkeep::mayBeDue, upkeep::runWhatIsDue);
  }

  /**
   * For {@link #serveRequests} alone. It leaves the source and the table's upkeep to a pipeline.
   */
  public static Engine forRequests(Committer committer, Surroundings around) {
    return new Engine(committer, around, /* once= */ true, /* beforeAnyFile= */ () -> {});
  }

  private Engine(Committer committer, Surroundings around, boolean once, Runnable beforeAnyFile) {
    this.around = around;
    workers = around.workers();
    outages = around.outages();
    TaskResources resources = around.resources();
    TableSink table = committer.table();
    int epoch = table.current().lastRecord().epoch();
    mark =
        outages.get(
            "write the checkpoint",
            resources.spec().checkpoint(),
            () -> DriverMark.set(around.storage(), epoch));
    // A job of its own, since a command takes a silent driver for a dead one.
    workers.repeat("presence", BETWEEN_LOOKS_FOR_REQUESTS, this::acknowledgeRequests);
    outages.run("rebuild the ledger", () -> Rebuild.finishIfPending(committer, resources));
    beforeAnyFile.run();
    suspects =
        outages.get(
            "read the checkpoint",
            resources.spec().checkpoint(),
            () -> Suspects.open(around.storage(), epoch, outages, around.shared().flights()));
    Cleaner cleaner = new Cleaner(resources, table, committer.ledger());
    this.cleaner = cleaner;

    CommitListener cleanUp = (files, at) -> cleaner.committed(files);
    scheduler =
        new Scheduler(
            new Scheduler.Surroundings(
                resources,
                committer,
                around.storage(),
                around.slots(),
                suspects,
                around.shared().backlogs(),
                outages,
                workers,
                once,
                cleanUp.andThen(around.listener()),
                () -> reconciler().request()));
    reconciler =
        new Reconciler(
            resources,
            committer,
            scheduler,
            around.announcer(),
            cleaner,
            outages,
            around.metrics());
    desk =
        new RequestDesk(
            around.storage(),
            committer,
            resources.store(),
            scheduler,
            new TableRewriter(committer, resources, around.slots(), outages),
            outages);
    upkeep =
        new UpkeepSchedule(
            table.upkeep(committer.lock(), resources::dataFiles, around.scratch()),
            table.current().layout().keys().isPresent(),
            () -> table.current().number(),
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
    workers.repeatIf("note", Duration.ofMillis(250), suspects::mayNeedNote, suspects::updateNote);
    workers.repeat("probe", liveness.betweenProbes(), liveness::probe);
    var rightOfWay =
        new RightOfWay(around.storage(), committer, outages, LONGEST_PAUSE_FOR_A_START);
    workers.repeatIf(
        "give-way", BETWEEN_LOOKS_FOR_REQUESTS, rightOfWay::isLookDue, rightOfWay::giveIfAsked);
  }

  private void addGauges(Metrics metrics) {
    metrics.gauge(
        Series.named(
            "oldest_waiting_seconds",
            "How long ago the oldest file that is being read, or is unavailable, was announced."),
        () ->
            scheduler
                .waiting()
                .oldest()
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
    reconciler.keepUp(workers, suspects::relax);
    requests = workers.onDemand("requests", desk::serve);
    workers.repeatIf("cleaner", Duration.ofMillis(200), cleaner::hasWork, cleaner::catchUp);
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
    scheduler.settleCopies();
    serveRequests();
    cleaner.finish();
    upkeep.runWhatIsDue();
    return changing;
  }

  /** For {@code cleanSource}, once more rows have been delivered. */
  public void cleanUp() {
    cleaner.finish();
  }

  /** Carries out requests until none waits. */
  public void serveRequests() throws InterruptedException {
    while (desk.serve()) {
      // More may have come meanwhile.
    }
  }

  private void acknowledgeRequests() {
    if (outages.get("look for requests", mark::acknowledge)) {
      Optional.ofNullable(requests).ifPresent(OnDemandJob::wake);
    }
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
   * @param patience how long those batches may take
   */
  public void stop(@Nullable Throwable failure, Duration patience) throws InterruptedException {
    // What waits out an outage would not end, and loses nothing by being dropped.
    boolean inOutage = outages.anyOngoing();
    if (failure == null) {
      scheduler.finish(inOutage || isStuck() ? Duration.ZERO : patience);
    }
    workers.stop();
    around.slots().close();
    suspects.leaveProcess();
    scheduler.backlog().leave();
    if (!inOutage) {
      suspects.close(/* crashed= */ failure != null && !(failure instanceof KelplineException));
      mark.stop();
    }
  }
}
