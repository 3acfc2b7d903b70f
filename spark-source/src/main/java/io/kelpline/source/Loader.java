package io.kelpline.source;

import com.google.common.base.Throwables;
import io.kelpline.checkpoint.Unresolved;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.engine.Engine;
import io.kelpline.engine.SharedCapacity;
import io.kelpline.engine.TableDriver;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.operate.Advice;
import io.kelpline.engine.read.TaskCapacity;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.reconcile.Announcer;
import io.kelpline.engine.schedule.WaitingFiles;
import io.kelpline.engine.schedule.Workers;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.engine.spec.Preflight;
import io.kelpline.ingest.spark.SparkTasks;
import io.kelpline.tables.stage.StageQueue;
import io.kelpline.tables.stage.StageSink;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the engine that fills a query's stage, in the background on the query's driver. */
final class Loader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Loader.class);
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(5);
  private static final Duration FOR_THE_FIRST_SCAN = Duration.ofSeconds(10);
  private static final Duration FOR_FILES_ON_THEIR_WAY = Duration.ofSeconds(1);
  private static final Duration FOR_READS_AT_A_STOP = Duration.ofSeconds(2);

  private final Source source;
  private final TaskResources resources;
  private final StageSink stage;
  private final boolean once;
  private final Instant startedAt = Instant.now();
  private final Metrics metrics = new Metrics();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final Workers workers = new Workers(ended::completeExceptionally);
  private final ScratchFolder scratch = ScratchFolder.create();
  private final Outages outages;
  private final TableDriver driver;
  private final NoticeFeed feed;

  /** Starts at once. If it runs {@code once}, it ends with the files of one scan. */
  Loader(Source source, TaskResources resources, StageSink stage, boolean once) {
    this.source = source;
    this.resources = resources;
    this.stage = stage;
    this.once = once;
    outages =
        once
            ? Outages.fatalAfter(resources.spec().options().get(IngestOptions.OUTAGE_DEADLINE))
            : Outages.waitedOut();
    driver = new TableDriver(resources, uncounted -> stage, outages, workers, metrics);
    feed = new NoticeFeed(resources, workers, outages, metrics);
    workers.start("start", this::run);
  }

  private void run() throws InterruptedException {
    Preflight.writable(resources.spec());
    Committer committer = driver.claim(OptionalInt.empty(), scratch).orElseThrow();
    driver.rememberOptions();
    var advice = new Advice(List.of(resources.spec().table().toString()));
    var troubles = new Troubles(advice);
    var tasks = new SparkTasks(source::spark);
    if (!once) {
      tasks.leaveOneCore();
    }
    Engine.Surroundings around =
        driver.surroundings(
            TaskCapacity.forOne(tasks), new SharedCapacity(), Announcer.NONE, scratch, troubles);
    Engine engine = driver.start(claimed -> new Engine(claimed, around, once, source.loadedAt()));
    if (once) {
      engine
          .runOnce()
          .forEach(path -> LOG.warn("Still changing, so left for the next run: {}", path));
      ended.complete(null);
      return;
    }
    // First, so that the scan finds whatever was announced before.
    feed.start(source.options().newTopic(), engine, committer, ended::completeExceptionally);
    engine.keepUp();
  }

  /**
   * Waits for what a trigger should take. A run that ends gives full batches until it has. Any
   * other waits briefly for files that it knows of, as the next trigger may be an hour away.
   */
  void awaitBatch() throws InterruptedException {
    StageQueue queue = stage.queue();
    Instant began = Instant.now();
    while (!ended.isDone() && !isTime(queue, began)) {
      queue.awaitEntry(BETWEEN_LOOKS);
    }
    Optional<Throwable> failure = failure();
    // What was read before a failure goes first, or one unreadable file would keep it from every
    // run.
    boolean givesRestFirst =
        once && queue.isLimited() && driver.engine().isPresent() && queue.hasAnyToOffer();
    if (failure.isPresent() && !givesRestFirst) {
      Throwables.throwIfInstanceOf(failure.get(), KelplineException.class);
      throw new IllegalStateException("Reading the source's files failed", failure.get());
    }
  }

  private boolean isTime(StageQueue queue, Instant began) {
    Engine engine = driver.engine().orElse(null);
    if (engine == null || once || queue.hasFullBatch()) {
      return engine != null && queue.hasFullBatch();
    }
    Instant now = Instant.now();
    Instant lately = now.minus(FOR_FILES_ON_THEIR_WAY);
    WaitingFiles waiting = engine.scheduler().waiting();
    if (now.isBefore(startedAt.plus(FOR_THE_FIRST_SCAN))
        && !engine.reconciler().progress().isOver()) {
      return queue.hasAnyToOffer() && waiting.count() == 0 && began.isBefore(lately);
    }
    return queue.hasAnyToOffer()
        || began.isBefore(lately)
        || waiting.oldest().filter(lately::isBefore).isEmpty();
  }

  private Optional<Throwable> failure() {
    return Optional.ofNullable(
        ended.isDone() ? ended.handle((result, failure) -> failure).join() : null);
  }

  /** The files that are known and not yet in the stage. */
  StageQueue.Amount waiting() {
    return driver
        .engine()
        .map(engine -> engine.scheduler().waiting())
        .map(files -> new StageQueue.Amount(files.count(), files.bytes()))
        .orElse(StageQueue.Amount.NONE);
  }

  Optional<Unresolved> unresolved() {
    return driver.committer().map(owner -> owner.ledger().unresolved());
  }

  @Override
  public void close() {
    boolean interrupted = Thread.interrupted();
    try (scratch;
        driver;
        feed) {
      Optional<Throwable> failure = failure();
      boolean isSound = failure.isEmpty() && !outages.anyOngoing();
      driver.stop(failure.orElse(null), FOR_READS_AT_A_STOP);
      if (isSound && driver.engine().isPresent()) {
        driver.engine().get().cleanUp();
        stage.prune();
      }
    } catch (IOException e) {
      LOG.debug("Left old entries for the next start", e);
    } catch (InterruptedException e) {
      interrupted = true;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
