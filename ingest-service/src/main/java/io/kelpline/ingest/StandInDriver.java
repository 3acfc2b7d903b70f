package io.kelpline.ingest;

import com.google.common.base.Throwables;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.notice.Notice;
import io.kelpline.engine.Engine;
import io.kelpline.engine.SharedCapacity;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.commit.Takeover;
import io.kelpline.engine.operate.DriverMark;
import io.kelpline.engine.read.Task;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.read.TaskRunner;
import io.kelpline.engine.read.TaskSlots;
import io.kelpline.engine.reconcile.Announcer;
import io.kelpline.engine.schedule.Workers;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.ingest.spark.SparkSessions;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableState;
import io.kelpline.tables.catalog.Tables;
import io.kelpline.tables.storage.CountedStorage;
import io.kelpline.tables.storage.IoCounters;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * A command as a table's driver, for just as long as the waiting requests take. It needs neither
 * Spark nor Kafka, and stores no options.
 */
final class StandInDriver {
  /** Runs each task on the thread that its slot has given it. */
  private static final class InThisProcess implements TaskRunner {
    @Override
    public int slots() {
      return SparkSessions.localTasks();
    }

    @Override
    public <R extends Task.Result> R run(Task<R> task) throws IOException {
      return task.run();
    }
  }

  /** Only scans announce. */
  private static final class NoTopic implements Announcer {
    @Override
    public void publish(Notice notice) {}

    @Override
    public void flush() {}
  }

  private final PipelineSpec spec;
  private final ScratchFolder scratch;
  private final Outages outages;
  private final Metrics metrics = new Metrics();
  private final TaskResources resources;
  private final CountedStorage storage;
  private final TableSink sink;
  private final Takeover takeover;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final Workers workers = new Workers(ended::completeExceptionally);
  private volatile @Nullable Committer committer;
  private volatile @Nullable Engine engine;

  /** It runs once, and then closes the resources. */
  StandInDriver(TaskResources resources, ScratchFolder scratch, Outages outages) {
    this.resources = resources;
    spec = resources.spec();
    this.scratch = scratch;
    this.outages = outages;
    storage = new CountedStorage(spec.checkpoint(), resources.hadoop(), metrics);
    sink = Tables.open(spec.table(), resources.hadoop());
    takeover = new Takeover(spec, sink, storage);
  }

  static int epochOf(Optional<TableState> table) {
    return table.map(state -> state.lastRecord().epoch()).orElse(0);
  }

  /**
   * Succeeds an epoch's driver. It returns early if another has done so or follows this one, and
   * when it is asked to stop.
   */
  void run(int epoch, CompletableFuture<?> stop) throws InterruptedException {
    workers.start("requests", () -> serve(epoch));
    Throwable failure = null;
    try {
      CompletableFuture.anyOf(ended, stop).join();
    } catch (CompletionException e) {
      failure = e.getCause();
    } finally {
      close(failure);
    }
    if (failure != null && !(failure instanceof KelplineException && wasFenced(epoch + 1))) {
      Throwables.throwIfUnchecked(failure);
      throw new IllegalStateException(failure);
    }
  }

  private void serve(int epoch) throws InterruptedException {
    Committer claimed =
        takeover.claimFrom(epoch, scratch.shared("ledgers"), outages, metrics).orElse(null);
    if (claimed != null) {
      committer = claimed;
      Engine started = Engine.forRequests(claimed, surroundings());
      engine = started;
      started.serveRequests();
    }
    ended.complete(null);
  }

  private Engine.Surroundings surroundings() {
    var input = new IoCounters(metrics, spec.source().scheme(), IoCounters.Purpose.INPUT);
    var output = new IoCounters(metrics, spec.table().scheme(), IoCounters.Purpose.OUTPUT);
    return new Engine.Surroundings(
        resources,
        storage,
        new TaskSlots(new InThisProcess(), outages, input, output),
        new SharedCapacity(),
        new NoTopic(),
        scratch.resolve("upkeep"),
        outages,
        workers,
        metrics,
        (files, at) -> {});
  }

  private boolean wasFenced(int ownEpoch) {
    return epochOf(outages.get("open the table " + spec.table(), sink::latest)) > ownEpoch;
  }

  private void close(@Nullable Throwable failure) throws InterruptedException {
    try {
      Engine running = engine;
      if (running != null) {
        running.stop(failure);
      }
      boolean endsEarly = running == null && outages.ongoing().isEmpty();
      workers.stop();
      if (endsEarly) {
        takeover.wonEpoch().ifPresent(epoch -> DriverMark.stopEarly(storage, epoch));
      }
    } finally {
      Optional.ofNullable(committer).ifPresent(Committer::close);
      resources.close();
    }
  }
}
