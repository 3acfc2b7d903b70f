package io.kelpline.cli.service;

import com.google.common.io.Closer;
import com.google.common.primitives.Ints;
import io.kelpline.cli.config.CheckpointFlag;
import io.kelpline.cli.config.Checkpoints;
import io.kelpline.cli.config.NamedPipeline;
import io.kelpline.cli.config.Pipelines;
import io.kelpline.cli.http.Endpoint;
import io.kelpline.cli.http.Health;
import io.kelpline.cli.http.StatusServer;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.Wait;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.read.TaskRunner;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.engine.spec.Preflight;
import io.kelpline.ingest.Host;
import io.kelpline.ingest.LocalTasks;
import io.kelpline.ingest.Pipeline;
import io.kelpline.ingest.spark.SparkSessions;
import io.kelpline.ingest.spark.SparkTasks;
import io.kelpline.notifier.Notifier;
import io.kelpline.notifier.Topic;
import io.kelpline.servers.EmbeddedKafka;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A process that loads tables, with a notifier and a Kafka of its own if it is to have them. */
public final class Service implements Health, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Service.class);
  private static final Duration SUBSCRIPTION_PATIENCE = Duration.ofSeconds(10);
  private static final long HEAP_FOR_A_TABLE = 4L << 20;

  /** Which parts run in this process. */
  public enum Parts {
    JOB_ONCE,
    JOB,
    JOB_AND_NOTIFIER
  }

  private final Pipelines pipelines;
  private final boolean isLone;
  private final Parts parts;
  private final Instant startedAt = Instant.now();
  private final Metrics metrics = new Metrics();
  private final Closer closer = Closer.create();
  private final ScratchFolder scratch = ScratchFolder.create();
  private final CompletableFuture<SparkSession> spark = new CompletableFuture<>();
  private final CompletableFuture<List<Outcome>> ended = new CompletableFuture<>();
  private final Roster roster;
  private volatile @Nullable Host host;
  private volatile @Nullable Notifier notifier;
  private volatile @Nullable Lookout lookout;
  private final AtomicReference<Instant> withoutExecutorsSince = new AtomicReference<>();

  /** For one table. */
  public Service(PipelineSpec spec, Parts parts, CommitListener listener) {
    this(
        Pipelines.of(
            NamedPipeline.lone(spec, CheckpointFlag.words(spec.table(), spec.checkpoint()))),
        /* isLone= */ true,
        parts,
        (name, words) -> listener);
  }

  /**
   * Starts nothing yet.
   *
   * @param isLone it is for one table, whose failure is then the process's
   * @param listeners gives the listener of the pipeline with a name and arguments
   */
  public Service(
      Pipelines pipelines,
      boolean isLone,
      Parts parts,
      BiFunction<String, List<String>, CommitListener> listeners) {
    this.pipelines = pipelines;
    this.isLone = isLone;
    this.parts = parts;
    closer.register(scratch::close);
    Pipeline.Mode mode = parts == Parts.JOB_ONCE ? Pipeline.Mode.ONCE : Pipeline.Mode.CONTINUOUS;
    int mostFolders = Ints.saturatedCast(Runtime.getRuntime().maxMemory() / HEAP_FOR_A_TABLE);
    roster =
        new Roster(
            pipelines.all(),
            new Roster.Terms(mode, isLone, startedAt, mostFolders, metrics, listeners));
  }

  public Roster roster() {
    return roster;
  }

  public Metrics metrics() {
    return metrics;
  }

  /** Starts the HTTP endpoint, and returns its address. */
  public String serve(Endpoint endpoint) {
    var server = new StatusServer(endpoint, metrics, this, roster);
    closer.register(server::close);
    return server.url();
  }

  /** Refuses what would keep the whole process from working, before anything heavy starts. */
  private void check(FileStore store) throws IOException {
    NamedPipeline first = pipelines.all().get(0);
    if (isLone) {
      TrialStart.of(first.spec());
      if (first.parent().isPresent()) {
        Checkpoints.joinFolderOfTables(first.parent().get().spec(), startedAt);
      }
      return;
    }
    Preflight.source(store);
    Preflight.noGlob(store.source(), pipelines.options());
    if (first.name().isEmpty()) {
      Checkpoints.checkFolderOfTables(first.spec());
    }
  }

  /**
   * Checks and starts.
   *
   * @param external empty to start a broker in this process
   * @param embedded the topic at such a broker's address
   * @return completes when {@link Parts#JOB_ONCE} is done, and fails if the process does
   */
  public CompletableFuture<List<Outcome>> start(
      Optional<Topic> external, Function<String, Topic> embedded) throws IOException {
    Options options = pipelines.options();
    FileStore store = closer.register(PipelineSpec.openStore(pipelines.source(), options));
    check(store);
    if (external.isPresent()) {
      closer.register(external.get()::close);
      external.get().ensureExists();
    }
    Host.Tenancy tenancy = isLone ? Host.Tenancy.ONE : Host.Tenancy.MANY;
    Host shared;
    if (parts == Parts.JOB_ONCE) {
      // Nobody could subscribe to a broker of its own, and only an option can ask for a cluster.
      TaskRunner tasks =
          options.under("spark.").isEmpty()
              ? new LocalTasks()
              : new SparkTasks(startSpark(options));
      shared = new Host(tenancy, external, tasks, scratch, metrics);
    } else {
      Supplier<SparkSession> session = startSpark(options);
      Topic topic = external.isPresent() ? external.get() : startBroker(embedded);
      if (parts == Parts.JOB_AND_NOTIFIER) {
        startNotifier(store, topic);
      }
      shared = new Host(tenancy, topic, session, scratch, metrics);
      Optional.ofNullable(notifier).ifPresent(shared::runsBeside);
      lookout = closer.register(new Lookout(store, topic, metrics));
    }
    closer.register(shared::close);
    host = shared;
    return roster
        .start(shared)
        .applyToEither(shared.failed(), outcomes -> outcomes)
        .applyToEither(ended, outcomes -> outcomes);
  }

  /** The result waits until it is up. */
  private Supplier<SparkSession> startSpark(Options options) {
    var unused =
        spark.completeAsync(
            () -> SparkSessions.forIngest(options, scratch),
            task -> new Thread(task, "kelpline-spark").start());
    closer.register(
        () ->
            spark
                .handle((session, failure) -> Optional.ofNullable(session))
                .join()
                .ifPresent(SparkSession::stop));
    return spark::join;
  }

  private void startNotifier(FileStore store, Topic topic) {
    var started = new Notifier(store, topic, pipelines.filter(), pipelines.options(), metrics);
    notifier = started;
    started.start(ended::completeExceptionally);
    // If it subscribes after the first scan has begun, its gap notice brings another.
    started.awaitSubscribed(SUBSCRIPTION_PATIENCE);
  }

  private Topic startBroker(Function<String, Topic> topicAt) throws IOException {
    EmbeddedKafka broker = EmbeddedKafka.start(scratch.resolve("kafka"));
    closer.register(broker::close);
    var unused = broker.failure().thenAccept(ended::completeExceptionally);
    Topic topic = topicAt.apply(broker.bootstrapServers());
    closer.register(topic::close);
    if (parts == Parts.JOB_AND_NOTIFIER) {
      // Whoever subscribes on reading this must find the topic.
      topic.ensureExists();
      LOG.info(
          "Started Kafka at {}, with the topic {}. Any Kafka client on this machine can subscribe.",
          topic.bootstrapServers(),
          topic.name());
    }
    return topic;
  }

  @Override
  public boolean isAlive() {
    Notifier running = notifier;
    return (running == null || running.isAlive())
        && startedSpark().filter(SparkContext::isStopped).isEmpty();
  }

  private Optional<SparkContext> startedSpark() {
    return spark.isDone() && !spark.isCompletedExceptionally()
        ? Optional.of(spark.join().sparkContext())
        : Optional.empty();
  }

  /** Spark lists the driver among the executors. With dynamic allocation, none is normal. */
  private static boolean lacksExecutors(SparkContext context) {
    return !context.isLocal()
        && !context.getConf().getBoolean("spark.dynamicAllocation.enabled", false)
        && context.statusTracker().getExecutorInfos().length <= 1;
  }

  @Override
  public List<Wait> waitingFor() {
    return Wait.merge(
        Stream.of(
                Optional.ofNullable(host)
                    .map(Host::waitingFor)
                    .orElse(List.of(Wait.of(Host.SPARK_TO_START, startedAt))),
                Optional.ofNullable(lookout).map(Lookout::waitingFor).orElse(List.of()),
                Optional.ofNullable(notifier).map(Notifier::waitingFor).orElse(List.of()),
                executorsAwaited())
            .flatMap(List::stream));
  }

  private List<Wait> executorsAwaited() {
    if (startedSpark().filter(Service::lacksExecutors).isEmpty()) {
      withoutExecutorsSince.set(null);
      return List.of();
    }
    Instant since =
        withoutExecutorsSince.updateAndGet(known -> known == null ? Instant.now() : known);
    return List.of(Wait.of("a Spark executor", since));
  }

  @Override
  public void close() throws IOException {
    closer.register(roster::close);
    Optional.ofNullable(notifier).ifPresent(running -> closer.register(running::close));
    closer.close();
  }
}
