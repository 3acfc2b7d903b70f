package io.kelpline.cli.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.kelpline.cli.config.NamedPipeline;
import io.kelpline.cli.http.ShownPipeline;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.reconcile.ScanProgress;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.ingest.Host;
import io.kelpline.ingest.Pipeline;
import io.kelpline.ingest.spark.SparkSessions;
import io.kelpline.notifier.Notifier;
import io.kelpline.notifier.Topic;
import io.kelpline.servers.EmbeddedKafka;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.TableState;
import io.kelpline.tables.catalog.Tables;
import io.kelpline.tables.storage.HadoopSettings;
import io.kelpline.testkit.LandingZone;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.apache.spark.sql.SparkSession;
import org.awaitility.core.ThrowingRunnable;

/**
 * A folder of tables, and the parts of {@link Service} on a Spark and a broker that tests share.
 */
final class ManyTables {
  private static final Options OPTIONS =
      Options.of(Map.of("tablePerFolder", "true", "quietPeriod", "0", "minCommitInterval", "0"));

  /** What takes seconds to start. */
  record Servers(ScratchFolder scratch, SparkSession spark, EmbeddedKafka kafka)
      implements AutoCloseable {
    static Servers start() throws IOException {
      ScratchFolder scratch = ScratchFolder.create();
      return new Servers(
          scratch,
          SparkSessions.forIngest(OPTIONS, scratch),
          EmbeddedKafka.start(scratch.resolve("kafka")));
    }

    @Override
    public void close() {
      spark.stop();
      kafka.close();
      scratch.close();
    }
  }

  final LandingZone zone;
  PipelineSpec whole;
  int mostFolders = 100;
  private final Servers servers;
  private final String topicName = "files-" + UUID.randomUUID();

  ManyTables(Servers servers, LandingZone zone, Path lake) {
    this.servers = servers;
    this.zone = zone;
    Location tables = Location.parse("TABLE", lake.toString());
    whole =
        new PipelineSpec(zone.source(), tables, PipelineSpec.defaultCheckpoint(tables), OPTIONS);
  }

  void set(String option, String value) {
    whole = whole.with(whole.options().with(option, value));
  }

  /** Give each file of a table another power of two, and the table's count says which it has. */
  void put(String name, int rows) {
    zone.put(name, "{\"from\":\"%s\"}\n".formatted(name).repeat(rows));
  }

  /** In the data files that the table's log names. */
  long rows(String table) throws IOException {
    Optional<TableState> state =
        Tables.open(whole.table().child(table), OPTIONS, HadoopSettings.of(OPTIONS)).latest();
    List<LiveFile> files = new ArrayList<>();
    if (state.isPresent()) {
      state.get().forEachFile(files::add);
    }
    long rows = 0;
    for (LiveFile live : files) {
      Path file = Path.of(whole.table().child(table).path(), live.file().path());
      try (var footer = ParquetFileReader.open(new LocalInputFile(file))) {
        rows += footer.getRecordCount();
      }
    }
    return rows;
  }

  void awaitRows(String table, long rows) {
    eventually(() -> assertThat(rows(table)).as(table).isEqualTo(rows));
  }

  static void eventually(ThrowingRunnable assertion) {
    await()
        .pollInterval(Duration.ofMillis(50))
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(assertion);
  }

  Running start() {
    return start(name -> (files, at) -> {});
  }

  Running start(Function<String, CommitListener> listeners) {
    return new Running(NamedPipeline.lone(whole, List.of()), /* isLone= */ false, listeners);
  }

  /** As {@code --pipeline} does. */
  Running startOnly(String table) {
    return new Running(
        NamedPipeline.lone(whole, List.of()).folder(table),
        /* isLone= */ true,
        name -> (files, at) -> {});
  }

  /** One process. */
  final class Running implements AutoCloseable {
    final Metrics metrics = new Metrics();
    final Topic topic = new Topic(servers.kafka().bootstrapServers(), topicName, OPTIONS);
    final Topic hostsTopic = new Topic(topic.bootstrapServers(), topicName, whole.options());
    final FileStore store = whole.openStore();
    final Notifier notifier = new Notifier(store, topic, whole.filter(), OPTIONS, metrics);
    final Roster roster;
    final CompletableFuture<?> ended;
    final Host host;

    private Running(
        NamedPipeline pipeline, boolean isLone, Function<String, CommitListener> listeners) {
      notifier.start(failure -> {});
      assertThat(notifier.awaitSubscribed(Duration.ofMinutes(1))).isTrue();
      Host.Tenancy tenancy = isLone ? Host.Tenancy.ONE : Host.Tenancy.MANY;
      host = new Host(tenancy, hostsTopic, servers::spark, servers.scratch(), metrics);
      roster =
          new Roster(
              List.of(pipeline),
              new Roster.Terms(
                  Pipeline.Mode.CONTINUOUS,
                  isLone,
                  Instant.now(),
                  mostFolders,
                  metrics,
                  (name, words) -> listeners.apply(name)));
      ended = roster.start(host);
    }

    Optional<ShownPipeline> shown(String name) {
      return roster.pipelines().stream().filter(each -> each.name().equals(name)).findAny();
    }

    Optional<String> problem(String name) {
      return shown(name).flatMap(ShownPipeline::problem);
    }

    /** From then on, these tables' new files come by their notices. */
    void awaitScanned(String... names) {
      eventually(
          () ->
              assertThat(roster.tables())
                  .filteredOn(
                      each ->
                          each.pipeline()
                              .flatMap(Pipeline::scanProgress)
                              .filter(ScanProgress::isOver)
                              .isPresent())
                  .extracting(HostedPipeline::name)
                  .contains(names));
    }

    @Override
    public void close() {
      notifier.close();
      roster.close();
      host.close();
      hostsTopic.close();
      topic.close();
      store.close();
    }
  }
}
