package io.kelpline.simulation.product;

import com.google.common.base.Throwables;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.Outages;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.engine.Engine;
import io.kelpline.engine.SharedCapacity;
import io.kelpline.engine.TableDriver;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.commit.Settings;
import io.kelpline.engine.read.TaskCapacity;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.schedule.Workers;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.ingest.stream.NoticePoller;
import io.kelpline.ingest.stream.NoticeRouter;
import io.kelpline.ingest.stream.Subscription;
import io.kelpline.ingest.stream.TopicPosition;
import io.kelpline.notifier.Topic;
import io.kelpline.simulation.world.Broker;
import io.kelpline.simulation.world.SimulatedProcess;
import io.kelpline.tables.catalog.Tables;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** What {@code kelpline ingest} runs, with no Spark between the topic and the engine. */
final class Driver {
  private final PipelineSpec spec;
  private final Outages outages = Outages.waitedOut();
  private final Metrics metrics = new Metrics();
  private final CompletableFuture<Void> failed = new CompletableFuture<>();
  private final Workers workers = new Workers(failed::completeExceptionally);
  private @Nullable TableDriver driver;

  Driver(PipelineSpec spec) {
    this.spec = spec;
  }

  /** Runs until the process is stopped or fails. */
  void run(ScratchFolder scratch) throws InterruptedException {
    TaskResources resources = TaskResources.of(spec);
    try (var own =
        new TableDriver(
            resources,
            output -> Tables.open(spec.table(), spec.options(), resources.hadoop(), output),
            outages,
            workers,
            metrics)) {
      driver = own;
      workers.start("start", () -> start(own, scratch));
      Throwable failure = null;
      try {
        CompletableFuture.anyOf(failed, SimulatedProcess.current().signal()).get();
      } catch (ExecutionException e) {
        failure = e.getCause();
      }
      own.stop(failure, TableDriver.LAST_BATCH_PATIENCE);
      if (failure != null) {
        Throwables.throwIfUnchecked(failure);
        throw new IllegalStateException(failure);
      }
    }
  }

  private void start(TableDriver own, ScratchFolder scratch) {
    Broker broker = SimulatedProcess.current().world().broker();
    Topic.Extent extent = outages.get("reach Kafka", broker::extent);
    Committer committer = own.claim(OptionalInt.empty(), scratch).orElseThrow();
    own.rememberOptions();
    Engine.Surroundings around =
        own.surroundings(
            TaskCapacity.forOne(new Executors()),
            new SharedCapacity(),
            new Producer(broker),
            scratch,
            (files, at) -> files.forEach(file -> trace(file.record())));
    Engine engine = own.start(it -> new Engine(it, around, /* once= */ false, Instant.now()));
    TopicPosition start =
        TopicPosition.resume(committer.ledger().setting(Settings.TOPIC_POSITION), extent);
    var router = new NoticeRouter(start, /* pushesBack= */ true, notice -> {}, metrics);
    var subscription = new Subscription(spec, engine, extent, metrics);
    router.add(subscription);
    committer.follow(Settings.TOPIC_POSITION, () -> router.positionOf(subscription).stored());
    workers.start("stream", new NoticePoller(broker, router, outages)::run);
    engine.keepUp();
  }

  private static void trace(FileRecord record) {
    SimulatedProcess process = SimulatedProcess.current();
    process
        .world()
        .trace()
        .add(
            "%s records %s as %s %s"
                .formatted(process, record.path(), record.status(), record.reason()));
  }

  Optional<LedgerView> ledger() {
    return Optional.ofNullable(driver).flatMap(TableDriver::committer).map(Committer::ledger);
  }
}
