package io.kelpline.cli.service;

import static java.util.Objects.requireNonNull;

import io.kelpline.cli.config.Checkpoints;
import io.kelpline.cli.config.NamedPipeline;
import io.kelpline.cli.http.FileAnswers;
import io.kelpline.cli.http.PipelineFiles;
import io.kelpline.cli.http.ShownPipeline;
import io.kelpline.cli.process.Exit;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.Wait;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.commit.FolderTablesRecord;
import io.kelpline.engine.operate.Advice;
import io.kelpline.engine.reconcile.ScanProgress;
import io.kelpline.engine.schedule.OnDemandJob;
import io.kelpline.engine.schedule.Workers;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.engine.spec.Preflight;
import io.kelpline.ingest.Host;
import io.kelpline.ingest.Pipeline;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One table's pipeline over all its starts in this process. After a failure it is started again,
 * with back-off, unless the run is to end or the failure is the process's.
 */
public final class HostedPipeline implements ShownPipeline {
  private static final Logger LOG = LoggerFactory.getLogger(HostedPipeline.class);
  private static final Duration BETWEEN_LOOKS_AT_A_SUCCESSOR = Duration.ofSeconds(5);
  private static final Duration BETWEEN_LOOKS_FOR_A_HANG = Duration.ofSeconds(1);
  // A start that gets past its checks adds a commit to the table.
  private static final Duration LONGEST_PAUSE_AFTER_A_RUN = Duration.ofMinutes(10);

  /** The other pipelines of the process. */
  interface Neighbours {
    /** Whether any runs and is not stuck. It may never block. */
    boolean anyAlive();

    /** Hears that another driver has this pipeline's table. */
    void takenOver();
  }

  /** One start. */
  private record Life(
      Pipeline pipeline,
      PipelineFiles files,
      CompletableFuture<List<String>> ended,
      long beganNanos) {}

  private final NamedPipeline named;
  private final String name;
  private final Roster.Terms terms;
  private final Neighbours neighbours;
  private final Tally tally = new Tally();
  private final CommitListener listener;
  private final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
  private final Workers workers;
  private final OnDemandJob supervisor;
  private final BackOff betweenAttempts = new BackOff();
  private final BackOff betweenRuns = new BackOff();
  private volatile @Nullable Host host;
  private volatile @Nullable Life life;
  private volatile @Nullable Pipeline lastStarted;
  private volatile @Nullable String problem;
  private volatile Instant idleSince = Instant.now();
  private volatile boolean takenOver;
  private volatile boolean wanted = true;
  private volatile boolean closed;

  /** Drivers up to this epoch are this process's, or older than it. Empty until it has looked. */
  private OptionalInt ownEpoch;

  private int triedEpoch;
  private long dueNanos = System.nanoTime();

  /**
   * Starts nothing yet.
   *
   * @param isNew whether the table did not exist when the process started
   */
  HostedPipeline(NamedPipeline named, boolean isNew, Roster.Terms terms, Neighbours neighbours) {
    this.named = named;
    this.name = terms.isLone() ? Metrics.LONE : named.name();
    this.terms = terms;
    this.neighbours = neighbours;
    ownEpoch = isNew ? OptionalInt.of(0) : OptionalInt.empty();
    listener = tally.andThen(terms.listeners().apply(name, named.arguments()));
    workers = new Workers(name, this::giveUp);
    supervisor = workers.onDemand("supervise", this::supervise);
  }

  void start(Host shared) {
    host = shared;
    if (named.isSuspended()) {
      LOG.info("The pipeline {} is suspended.", name);
    } else if (named.problem().isPresent()) {
      workers.start("supervise", () -> giveUp(named.problem().orElseThrow()));
    } else {
      supervisor.wake();
      // If all are stuck the cause is shared, and the probes have the process restarted.
      workers.repeatIf(
          "supervise",
          BETWEEN_LOOKS_FOR_A_HANG,
          () -> !isAlive() && neighbours.anyAlive(),
          () -> pipeline().filter(Pipeline::isStuck).ifPresent(HostedPipeline::abandon));
    }
  }

  /** The next start fences whatever does not end. */
  private static void abandon(Pipeline stuck) {
    stuck.fail(
        new KelplineException(
            "It has been unable to admit or commit files for longer than stuckAfter, and is started again. If its commits do take that long, raise stuckAfter."));
  }

  /** An unwanted one stops and is not shown, until it is wanted again. */
  void setWanted(boolean now) {
    if (wanted != now) {
      wanted = now;
      supervisor.wake();
    }
  }

  private void supervise() {
    Life current = life;
    if (current != null && (current.ended().isDone() || !wanted)) {
      end(current);
    }
    if (life == null && wanted && !outcome.isDone() && !closed) {
      long early = dueNanos - System.nanoTime();
      if (early > 0) {
        supervisor.wakeIn(Duration.ofNanos(early));
      } else {
        begin();
      }
    }
  }

  private void begin() {
    Pipeline next = null;
    try {
      var around =
          new Pipeline.Surroundings(
              name, existingBefore(), terms.metrics().ofPipeline(name), listener);
      next = new Pipeline(named.spec(), terms.mode(), around);
      boolean isFirstLook = ownEpoch.isEmpty();
      if (terms.isLone() || mayStart(next)) {
        // The claim may wait for Kafka, and a newer driver come meanwhile.
        OptionalInt after = isFirstLook ? OptionalInt.empty() : ownEpoch;
        launch(next, after, new PipelineFiles(next, new Advice(named.arguments())));
      }
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      // Another table's file may have filled the heap.
      failed(e, betweenAttempts.next(BackOff.USUAL_LIMIT));
    } finally {
      if (life == null && next != null) {
        next.close();
        terms.metrics().drop(name);
      }
    }
  }

  private Instant existingBefore() throws IOException {
    PipelineSpec spec = named.spec();
    if (named.parent().isEmpty() || spec.options().get(IngestOptions.INCLUDE_EXISTING_FILES)) {
      return terms.startedAt();
    }
    PipelineSpec whole = named.parent().get().spec();
    return FolderTablesRecord.existingBefore(
        whole.source().relative(spec.source().path()),
        Checkpoints.open(whole.checkpoint(), whole.options()));
  }

  /** Only the start of the process takes a table from a live driver, or two would take turns. */
  private boolean mayStart(Pipeline next) throws IOException {
    int epoch = next.tableEpoch();
    // A claim that seemed to fail was won all the same, unless a rival has left its mark.
    boolean isAnothers =
        epoch > ownEpoch.orElse(epoch)
            && next.markOf(epoch).map(mark -> !mark.stopped()).orElse(epoch != triedEpoch);
    takenOver = isAnothers;
    if (isAnothers) {
      report(
          "Another Kelpline driver has taken over %s. This process goes on with it when that one has stopped; if that one was killed, restart this one."
              .formatted(named.spec().table()));
      pause(betweenAttempts.next(BETWEEN_LOOKS_AT_A_SUCCESSOR));
      endIfOnce();
      neighbours.takenOver();
      return false;
    }
    ownEpoch = OptionalInt.of(epoch);
    Preflight.writable(named.spec());
    TrialStart.of(next);
    return true;
  }

  private synchronized void launch(Pipeline next, OptionalInt after, PipelineFiles files) {
    if (closed) {
      return;
    }
    CompletableFuture<List<String>> ended = next.startAfter(after, requireNonNull(host));
    lastStarted = next;
    betweenAttempts.reset();
    life = new Life(next, files, ended, System.nanoTime());
    if (problem != null) {
      LOG.info("Starting again.");
      problem = null;
    }
    var unused = ended.whenComplete((changing, failure) -> supervisor.wake());
  }

  private void end(Life ending) {
    if (closed) {
      return;
    }
    Pipeline pipeline = ending.pipeline();
    try {
      if (ending.ended().isDone()) {
        outcome.complete(outcomeOf(pipeline, ending.ended().join()));
      }
    } catch (RuntimeException e) {
      if (System.nanoTime() - ending.beganNanos() > LONGEST_PAUSE_AFTER_A_RUN.toNanos()) {
        betweenRuns.reset();
      }
      failed(
          e instanceof CompletionException ? requireNonNull(e.getCause()) : e,
          betweenRuns.next(LONGEST_PAUSE_AFTER_A_RUN));
    }
    if (terms.isLone()) {
      // The process ends with it.
      return;
    }
    idleSince = Instant.now();
    life = null;
    try {
      pipeline.close();
    } catch (RuntimeException | OutOfMemoryError e) {
      // The next start fences it, whatever is left of it.
      LOG.warn("It has not stopped cleanly: {}.", Outages.describe(e));
    }
    lastStarted = null;
    if (!outcome.isDone()) {
      terms.metrics().drop(name);
    }
    pipeline.wonEpoch().ifPresent(epoch -> ownEpoch = OptionalInt.of(epoch));
    triedEpoch = pipeline.claimedEpoch().orElse(triedEpoch);
  }

  private Outcome outcomeOf(Pipeline done, List<String> stillChanging) {
    return new Outcome(
        name,
        named.arguments(),
        Optional.empty(),
        tally,
        done.ledger().map(tally::recountHeld).orElse(0L),
        stillChanging,
        done.scanProgress().map(ScanProgress::unlistable).orElse(Map.of()),
        done.io());
  }

  private void failed(Throwable cause, Duration delay) {
    if (terms.isLone()) {
      outcome.completeExceptionally(cause);
    } else if (!closed) {
      LOG.debug("The failure in full", cause);
      report(
          cause instanceof IOException
              ? "Cannot start: %s.".formatted(Outages.describe(cause))
              : Exit.sentence(cause));
      pause(delay);
      endIfOnce();
    }
  }

  private void pause(Duration delay) {
    dueNanos = System.nanoTime() + delay.toNanos();
    supervisor.wakeIn(delay);
  }

  private void report(String sentence) {
    if (!sentence.equals(problem)) {
      LOG.error("Not running. {}", sentence);
    }
    problem = sentence;
  }

  private void endIfOnce() {
    if (terms.mode() == Pipeline.Mode.ONCE) {
      giveUp(requireNonNull(problem));
    }
  }

  private void giveUp(Throwable cause) {
    if (terms.isLone()) {
      outcome.completeExceptionally(cause);
    } else {
      giveUp(Exit.sentence(cause));
    }
  }

  private void giveUp(String sentence) {
    report(sentence);
    outcome.complete(Outcome.failed(name, sentence, tally));
  }

  /** Completes when it will not be started again. Only a lone pipeline's failure fails it. */
  CompletableFuture<Outcome> outcome() {
    return outcome;
  }

  boolean isWanted() {
    return wanted;
  }

  boolean isTakenOver() {
    return takenOver;
  }

  /** Empty while it does not run. */
  public Optional<Pipeline> pipeline() {
    return Optional.ofNullable(life).map(Life::pipeline);
  }

  /** What it has done since the process started. */
  public Tally tally() {
    return tally;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Optional<String> problem() {
    return named.problem().or(() -> Optional.ofNullable(problem));
  }

  @Override
  public boolean isSuspended() {
    return named.isSuspended();
  }

  @Override
  public Optional<FileAnswers> files() {
    return Optional.ofNullable(life).map(Life::files);
  }

  @Override
  public boolean isAlive() {
    return pipeline().filter(Pipeline::isStuck).isEmpty();
  }

  @Override
  public Instant idleSince() {
    return idleSince;
  }

  @Override
  public List<Wait> waitingFor() {
    return pipeline()
        .map(Pipeline::waitingFor)
        .orElseGet(
            () -> outcome.isDone() ? List.of() : List.of(Wait.of(Pipeline.OPENING, idleSince)));
  }

  /** Finishes the batches in progress, and stops for good. */
  void close() throws InterruptedException {
    synchronized (this) {
      closed = true;
    }
    try {
      // It may be closing already, which an interruption would cut short.
      Optional.ofNullable(lastStarted).ifPresent(Pipeline::close);
      workers.stop();
    } finally {
      outcome.cancel(false);
    }
  }
}
