package io.kelpline.benchmarks;

import com.google.common.base.Suppliers;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.reconcile.ScanProgress;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.ingest.Host;
import io.kelpline.ingest.LocalTasks;
import io.kelpline.ingest.Pipeline;
import io.kelpline.ingest.spark.SparkSessions;
import io.kelpline.notifier.Notifier;
import io.kelpline.notifier.Topic;
import io.kelpline.servers.EmbeddedKafka;
import io.kelpline.tables.storage.IoCounters;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Our side: one Spark and one broker, as {@code kelpline run} has, for one pipeline after another.
 */
final class Kelpline implements AutoCloseable {
  static final String NAME = "Kelpline";

  /** The defaults, but for the two deliberate waits. */
  static final Options EAGER = Options.of(Map.of("quietPeriod", "0", "minCommitInterval", "0"));

  /** With the schema that the peers are given. Without it, a first batch is read twice. */
  static final Options TYPED = EAGER.with("schema", Events.SCHEMA);

  private final ScratchFolder scratch = ScratchFolder.create();
  private final Supplier<SparkSession> spark =
      Suppliers.memoize(() -> SparkSessions.forIngest(Options.defaults(), scratch));
  private @Nullable EmbeddedKafka broker;

  static PipelineSpec spec(String source, Path table, Options options) {
    Location location = Location.parse("TABLE", table.toString());
    return new PipelineSpec(
        Location.parseSource(source), location, PipelineSpec.defaultCheckpoint(location), options);
  }

  SparkSession spark() {
    return spark.get();
  }

  Path scratch(String name) {
    return scratch.resolve(name);
  }

  Topic newTopic(Options options) throws IOException {
    if (broker == null) {
      broker = EmbeddedKafka.start(scratch("kafka"));
    }
    var topic = new Topic(broker.bootstrapServers(), "files-" + UUID.randomUUID(), options);
    topic.ensureExists();
    return topic;
  }

  /** What a topic's messages take on the broker's disk. */
  long bytesOf(Topic topic) throws IOException {
    try (Stream<Path> files = Files.list(scratch("kafka").resolve(topic.name() + "-0"))) {
      return files
          .filter(file -> file.toString().endsWith(".log"))
          .mapToLong(file -> file.toFile().length())
          .sum();
    }
  }

  /**
   * What a {@code --once} run came to.
   *
   * @param seconds from opening the table to the last commit
   */
  record Loaded(double seconds, List<IoCounters> io) {}

  Loaded once(PipelineSpec spec, long rows) throws IOException {
    return once(spec, rows, Optional.empty());
  }

  /** With a topic, to which the scan publishes what it finds. */
  Loaded once(PipelineSpec spec, long rows, Optional<Topic> topic) throws IOException {
    var lastCommit = new AtomicLong();
    CommitListener listener = (files, at) -> lastCommit.set(System.nanoTime());
    long start = System.nanoTime();
    var metrics = new Metrics();
    try (var host = new Host(Host.Tenancy.ONE, topic, new LocalTasks(), scratch, metrics);
        Pipeline pipeline = newPipeline(spec, Pipeline.Mode.ONCE, metrics, listener)) {
      pipeline.start(host).join();
      Outputs.requireRows(rows, Outputs.live(Path.of(spec.table().path())));
      return new Loaded((lastCommit.get() - start) / 1e9, pipeline.io());
    }
  }

  private Host newHost(Topic topic, Metrics metrics) {
    return new Host(Host.Tenancy.ONE, topic, spark, scratch, metrics);
  }

  private static Pipeline newPipeline(
      PipelineSpec spec, Pipeline.Mode mode, Metrics metrics, CommitListener listener) {
    return new Pipeline(spec, mode, Pipeline.Surroundings.lone(metrics, listener));
  }

  /** A pipeline with its notifier. */
  final class Running implements AutoCloseable {
    private final Topic topic;
    private final Host host;
    private final Pipeline pipeline;
    private final Notifier notifier;
    private final CompletableFuture<List<String>> ended;

    private Running(PipelineSpec spec, CommitListener listener) throws IOException {
      var metrics = new Metrics();
      topic = newTopic(spec.options());
      host = newHost(topic, metrics);
      pipeline = newPipeline(spec, Pipeline.Mode.CONTINUOUS, metrics, listener);
      notifier = new Notifier(pipeline.store(), topic, spec.filter(), spec.options(), metrics);
      CompletableFuture<List<String>> failed = host.failed();
      notifier.start(failed::completeExceptionally);
      notifier.awaitSubscribed(Duration.ofMinutes(1));
      ended = pipeline.start(host).applyToEither(failed, changing -> changing);
    }

    Pipeline pipeline() {
      return pipeline;
    }

    /** True, or it throws the pipeline's failure. */
    boolean isRunning() {
      if (ended.isDone()) {
        ended.join();
      }
      return true;
    }

    /** Whether the scan that follows every start is over. */
    boolean hasScanned() {
      return isRunning() && pipeline.scanProgress().filter(ScanProgress::isOver).isPresent();
    }

    @Override
    public void close() {
      notifier.close();
      pipeline.close();
      host.close();
      topic.close();
    }
  }

  Running start(PipelineSpec spec, CommitListener listener) throws IOException {
    return new Running(spec, listener);
  }

  /** Times a trickle of files into a pipeline that has done its first scan. */
  Samples trickle(PipelineSpec spec, Landing landing, int seconds, CommitListener listener)
      throws Exception {
    Path table = Path.of(spec.table().path());
    var trickle = new Trickle(landing);
    try (Running running = start(spec, listener)) {
      Lab.await("the first scan", running::hasScanned);
      try (Commits commits = Commits.ofTable(table)) {
        Samples latencies = trickle.measure(commits, seconds);
        Outputs.requireRows(trickle.rows(), Outputs.live(table));
        return latencies;
      }
    } finally {
      landing.reset();
    }
  }

  @Override
  public void close() {
    if (broker != null) {
      broker.close();
    }
    SparkSession.getDefaultSession()
        .foreach(
            session -> {
              session.stop();
              return session;
            });
    scratch.close();
  }
}
