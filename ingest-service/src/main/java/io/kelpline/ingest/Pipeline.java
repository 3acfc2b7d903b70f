package io.kelpline.ingest;

import static java.util.Objects.requireNonNull;

import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.KelplineException;
import io.kelpline.core.LogName;
import io.kelpline.core.Outages;
import io.kelpline.core.UsageException;
import io.kelpline.core.Wait;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.pending.PendingFiles;
import io.kelpline.core.store.FileStore;
import io.kelpline.engine.Engine;
import io.kelpline.engine.IngestMetrics;
import io.kelpline.engine.TableDriver;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.commit.LateOptions;
import io.kelpline.engine.commit.Settings;
import io.kelpline.engine.commit.StoredOptions;
import io.kelpline.engine.operate.DriverMark;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.reconcile.ScanProgress;
import io.kelpline.engine.schedule.Workers;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.ingest.stream.NoticeRouter;
import io.kelpline.ingest.stream.Subscription;
import io.kelpline.notifier.Topic;
import io.kelpline.tables.TableState;
import io.kelpline.tables.catalog.Tables;
import io.kelpline.tables.storage.IoCounters;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One table's loading on a {@link Host}, from its takeover of the table to its last commit. */
public final class Pipeline implements AutoCloseable {
  /** What a pipeline first waits for. */
  public static final String OPENING = "the table and its checkpoint to open";

  private static final Logger LOG = LoggerFactory.getLogger(Pipeline.class);

  /** How long a pipeline runs. */
  public enum Mode {
    CONTINUOUS,
    /** Until one scan's files are committed. */
    ONCE
  }

  /**
   * What its process tells a pipeline.
   *
   * @param name for its log lines. Empty if it has the process to itself
   * @param existingBefore for {@code includeExistingFiles}, if this is the table's first start
   */
  public record Surroundings(
      String name, Instant existingBefore, Metrics metrics, CommitListener listener) {
    /** For a pipeline that has the process to itself from now on. */
    public static Surroundings lone(Metrics metrics, CommitListener listener) {
      return new Surroundings(Metrics.LONE, Instant.now(), metrics, listener);
    }
  }

  private final PipelineSpec spec;
  private final Mode mode;
  private final Surroundings around;
  private final Outages outages;
  private final TaskResources resources;
  private final TableDriver driver;
  private final IngestMetrics ingestMetrics;
  private final CompletableFuture<List<String>> ended = new CompletableFuture<>();
  private final Workers workers;
  private volatile @Nullable Throwable failure;

  private volatile @Nullable Host host;
  private volatile Runnable unsubscribe = () -> {};

  private final Instant createdAt = Instant.now();
  private final OnTheirWay onTheirWay;
  private volatile boolean starting = true;
  private final Object closing = new Object();
  private boolean closed;

  public Pipeline(PipelineSpec spec, Mode mode, Surroundings around) {
    this(TaskResources.of(spec), mode, around);
  }

  Pipeline(TaskResources resources, Mode mode, Surroundings around) {
    this.resources = resources;
    this.spec = resources.spec();
    this.mode = mode;
    this.around = around;
    workers = new Workers(around.name(), this::fail);
    outages =
        mode == Mode.ONCE
            ? Outages.fatalAfter(spec.options().get(IngestOptions.OUTAGE_DEADLINE))
            : Outages.waitedOut();

    driver =
        new TableDriver(
            resources,
            output -> Tables.open(spec.table(), spec.options(), resources.hadoop(), output),
            outages,
            workers,
            around.metrics());
    ingestMetrics = new IngestMetrics(around.metrics());
    onTheirWay = new OnTheirWay(spec, driver, around.metrics());
  }

  public PipelineSpec spec() {
    return spec;
  }

  public FileStore store() {
    return resources.store();
  }

  /**
   * Tries the table, the checkpoint and the options once, and changes nothing.
   *
   * @return the table, if it exists
   */
  public Optional<TableState> check() throws IOException {
    Optional<TableState> table = driver.takeover().check();
    if (table.isPresent()) {
      new LateOptions(spec, table.get(), StoredOptions.readIfIntact(driver.storage())).refuse();
    }
    return table;
  }

  /** The epoch of the table's latest driver, or 0. */
  public int tableEpoch() throws IOException {
    return StandInDriver.epochOf(driver.sink().latest());
  }

  /** Empty until an epoch's driver has given a sign of life. */
  public Optional<DriverMark.State> markOf(int epoch) throws IOException {
    return DriverMark.read(driver.storage(), epoch);
  }

  public OptionalInt wonEpoch() {
    return driver.takeover().wonEpoch();
  }

  /** The epoch that this pipeline has won, or may have. */
  public OptionalInt claimedEpoch() {
    return driver.takeover().claimedEpoch();
  }

  /**
   * Starts in the background. In one process with a notifier, call it once that has subscribed.
   *
   * @return fails if the pipeline does. For {@link Mode#ONCE}, the files that were still changing
   */
  public CompletableFuture<List<String>> start(Host shared) {
    return startAfter(OptionalInt.empty(), shared);
  }

  /**
   * As {@link #start}. Given an epoch, it fails instead if another driver has followed that one.
   */
  public CompletableFuture<List<String>> startAfter(OptionalInt epoch, Host shared) {
    host = shared;
    onTheirWay.add(shared.announcing());
    workers.start("start", () -> run(epoch, shared));
    return ended;
  }

  /** Ends it with a failure. It still has to be closed. */
  public synchronized void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
    ended.completeExceptionally(cause);
  }

  private void run(OptionalInt after, Host host) throws InterruptedException {
    Optional<Topic.Extent> before =
        host.topic().map(topic -> outages.get("reach Kafka", topic::extent));
    Committer committer =
        driver
            .claim(after, host.scratch())
            .orElseThrow(
                () ->
                    new KelplineException(
                        "Another Kelpline driver has just taken over %s.".formatted(spec.table())));
    driver.rememberOptions();
    Engine engine = driver.start(claimed -> newEngine(claimed, host));
    if (mode == Mode.ONCE) {
      starting = false;
      ended.complete(engine.runOnce());
      return;
    }
    Topic.Extent extent = before.orElseThrow();
    // First, so that the scan finds whatever was announced before.
    subscribe(host, new Subscription(spec, engine, extent, around.metrics()), extent, committer);
    engine.keepUp();
    starting = false;
  }

  private void subscribe(
      Host host, Subscription subscription, Topic.Extent extent, Committer committer) {
    NoticeRouter router =
        host.subscribe(subscription, extent, committer.ledger().setting(Settings.TOPIC_POSITION));
    unsubscribe = () -> router.remove(subscription);
    onTheirWay.add(subscription, router);
    committer.follow(Settings.TOPIC_POSITION, () -> router.positionOf(subscription).stored());
    around
        .metrics()
        .gauge(
            Series.named("backlog_notices", "Notices on the topic that are not yet processed."),
            () -> router.backlogOf(subscription));
  }

  /** Only the first files show that partitionBy is wrong, and by then it has been stored. */
  private void forgetRefusedPartitions() {
    Committer owner = driver.committer().orElse(null);
    if (failure instanceof UsageException
        && spec.options().isSet(IngestOptions.PARTITION_BY)
        && owner != null
        && Settings.awaitsFirstBatch(owner.ledger())) {
      try {
        StoredOptions.replace(driver.storage(), spec.options().without(IngestOptions.PARTITION_BY));
      } catch (IOException e) {
        LOG.warn(
            "Cannot forget partitionBy: {}. Give another, or --reset partitionBy.",
            Outages.describe(e));
      }
    }
  }

  private Engine newEngine(Committer committer, Host host) {
    return new Engine(
        committer,
        driver.surroundings(
            host.slots(),
            host.capacity(),
            host.announcer(),
            host.scratch(),
            ingestMetrics.andThen((files, at) -> host.countScratchIo()).andThen(around.listener())),
        mode == Mode.ONCE,
        around.existingBefore());
  }

  /** What keeps the pipeline from loading files now. */
  public List<Wait> waitingFor() {
    List<Wait> ongoing = outages.ongoing();
    if (!ongoing.isEmpty()) {
      return ongoing;
    }
    Engine engine = driver.engine().orElse(null);
    if (starting || engine == null) {
      return List.of(Wait.of(OPENING, createdAt));
    }
    if (mode == Mode.CONTINUOUS && !engine.reconciler().letsNewFilesIn()) {
      return List.of(Wait.of("the first scan of a new table", createdAt));
    }
    return engine.scheduler().unavailability().stream().toList();
  }

  /** The files that this process knows of and that have not landed. */
  public PendingFiles pending() {
    return onTheirWay.files();
  }

  /** Whether the driver has long been unable to admit or commit, with no outage to explain it. */
  public boolean isStuck() {
    return driver.engine().filter(Engine::isStuck).isPresent();
  }

  /** The driver's own ledger, while it is open. */
  public Optional<LedgerView> ledger() {
    return driver.committer().map(Committer::ledger);
  }

  public Optional<ScanProgress> scanProgress() {
    return driver.engine().map(running -> running.reconciler().progress());
  }

  /** For a pipeline that has been started. That of the scratch folder is its host's. */
  public List<IoCounters> io() {
    return List.of(
        driver.input(),
        requireNonNull(host).countScratchIo(),
        driver.output(),
        driver.storage().io());
  }

  /** Finishes the batches in progress, unless the pipeline has failed, and stops. */
  @Override
  public void close() {
    synchronized (closing) {
      if (!closed) {
        closed = true;
        try (var unused = LogName.set(around.name())) {
          stop();
        }
      }
    }
  }

  private void stop() {
    try {
      driver.stop(
          failure != null || host == null ? failure : host.failure(),
          TableDriver.LAST_BATCH_PATIENCE);
      forgetRefusedPartitions();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      unsubscribe.run();
      driver.close();
      ended.cancel(false);
    }
  }
}
