package io.kelpline.engine;

import static java.util.Objects.requireNonNull;

import io.kelpline.core.Outages;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.commit.StoredOptions;
import io.kelpline.engine.commit.Takeover;
import io.kelpline.engine.operate.DriverMark;
import io.kelpline.engine.read.TaskCapacity;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.read.TaskSlots;
import io.kelpline.engine.reconcile.Announcer;
import io.kelpline.engine.schedule.Workers;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.storage.CountedStorage;
import io.kelpline.tables.storage.IoCounters;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One driver of one table, from its takeover to its last commit: a pipeline, a command that stands
 * in for one, or a Spark query's source.
 */
public final class TableDriver implements AutoCloseable {
  /** How long a driver that is asked to stop usually waits for its batches. */
  public static final Duration LAST_BATCH_PATIENCE = Duration.ofSeconds(60);

  private final TaskResources resources;
  private final Outages outages;
  private final Workers workers;
  private final Metrics metrics;
  private final CountedStorage storage;
  private final IoCounters input;
  private final IoCounters output;
  private final TableSink sink;
  private final Takeover takeover;
  private volatile @Nullable Committer committer;
  private volatile @Nullable Engine engine;

  /** It closes the resources, and stops the workers. The sink is given its counters of output. */
  public TableDriver(
      TaskResources resources,
      Function<IoCounters, TableSink> opener,
      Outages outages,
      Workers workers,
      Metrics metrics) {
    this.resources = resources;
    this.outages = outages;
    this.workers = workers;
    this.metrics = metrics;
    PipelineSpec spec = resources.spec();
    storage = new CountedStorage(spec.checkpoint(), resources.hadoop(), metrics);
    input = new IoCounters(metrics, spec.source().scheme(), IoCounters.Purpose.INPUT);
    output = new IoCounters(metrics, spec.table().scheme(), IoCounters.Purpose.OUTPUT);
    sink = opener.apply(output);
    takeover = new Takeover(spec, sink, storage);
  }

  public TableSink sink() {
    return sink;
  }

  public Takeover takeover() {
    return takeover;
  }

  public CountedStorage storage() {
    return storage;
  }

  public IoCounters input() {
    return input;
  }

  public IoCounters output() {
    return output;
  }

  /** Takes the table over. Given an epoch, it is empty if another driver has followed that one. */
  public Optional<Committer> claim(OptionalInt after, ScratchFolder scratch) {
    Path ledgers = scratch.shared("ledgers");
    Optional<Committer> claimed =
        after.isEmpty()
            ? Optional.of(takeover.claim(ledgers, outages, metrics))
            : takeover.claimFrom(after.getAsInt(), ledgers, outages, metrics);
    committer = claimed.orElse(null);
    return claimed;
  }

  /** For later starts and commands. */
  public void rememberOptions() {
    PipelineSpec spec = resources.spec();
    outages.run(
        "write the checkpoint",
        spec.checkpoint(),
        () -> StoredOptions.replace(storage, spec.options()));
  }

  public Engine.Surroundings surroundings(
      TaskCapacity slots,
      SharedCapacity shared,
      Announcer announcer,
      ScratchFolder scratch,
      CommitListener listener) {
    return new Engine.Surroundings(
        resources,
        storage,
        new TaskSlots(slots, outages, input, output),
        shared,
        announcer,
        scratch.resolve("upkeep"),
        outages,
        workers,
        metrics,
        listener);
  }

  /** After {@link #claim}. */
  public Engine start(Function<Committer, Engine> maker) {
    Engine started = maker.apply(requireNonNull(committer));
    engine = started;
    return started;
  }

  public Optional<Committer> committer() {
    return Optional.ofNullable(committer);
  }

  public Optional<Engine> engine() {
    return Optional.ofNullable(engine);
  }

  /** See {@link Engine#stop}. The ledger stays open until {@link #close}. */
  public void stop(@Nullable Throwable failure, Duration patience) throws InterruptedException {
    Engine running = engine;
    if (running != null) {
      running.stop(failure, patience);
    }
    boolean endsEarly = running == null && !outages.anyOngoing();
    workers.stop();
    if (endsEarly) {
      takeover.wonEpoch().ifPresent(epoch -> DriverMark.stopEarly(storage, epoch));
    }
  }

  @Override
  public void close() {
    Optional<Committer> closing = committer();
    committer = null;
    closing.ifPresent(Committer::close);
    resources.close();
  }
}
