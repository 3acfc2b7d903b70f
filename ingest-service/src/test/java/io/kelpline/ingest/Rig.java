package io.kelpline.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.codahale.metrics.Gauge;
import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.commit.TableCopy;
import io.kelpline.engine.operate.Audit;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.reconcile.ScanProgress;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.ingest.sql.RowAudit;
import io.kelpline.notifier.Notifier;
import io.kelpline.notifier.Topic;
import io.kelpline.servers.EmbeddedKafka;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableState;
import io.kelpline.tables.catalog.Tables;
import io.kelpline.tables.storage.CountedStorage;
import io.kelpline.tables.storage.HadoopSettings;
import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.StockIceberg;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.spark.sql.Row;
import org.awaitility.core.ThrowingRunnable;

/** A source and a table, with ways to run a pipeline between them and to look at the result. */
public final class Rig {
  public final LandingZone zone;
  public final Location table;
  public Location checkpoint;
  public Metrics metrics = new Metrics();
  public UnaryOperator<FileStore> storeFaults = store -> store;
  public String kafka;
  public String topicName = "files-" + UUID.randomUUID();
  private Options options =
      Options.of(
          Map.of(
              "quietPeriod",
              "0",
              "minCommitInterval",
              "0",
              "outageDeadline",
              "1m",
              "storePatience",
              "1h"));

  public Rig(LandingZone zone, Location table) {
    this.zone = zone;
    this.table = table;
    checkpoint = PipelineSpec.defaultCheckpoint(table);
  }

  public static Rig inFolder(Path folder) {
    return new Rig(LandingZone.folder(folder.resolve("in")), tableIn(folder));
  }

  public static Location tableIn(Path folder) {
    return Location.parse("TABLE", folder.resolve("table").toString());
  }

  /** JSON lines with these ids. */
  public static String ids(int... ids) {
    return Arrays.stream(ids).mapToObj(id -> "{\"id\":" + id + "}\n").collect(Collectors.joining());
  }

  @CanIgnoreReturnValue
  public Rig with(String option, String value) {
    options = options.with(option, value);
    return this;
  }

  @CanIgnoreReturnValue
  public Rig on(EmbeddedKafka broker) {
    kafka = broker.bootstrapServers();
    return this;
  }

  public PipelineSpec spec() {
    return new PipelineSpec(zone.source(), table, checkpoint, options);
  }

  TaskResources resources() {
    return TaskResources.of(spec(), storeFaults.apply(spec().openStore()));
  }

  public Topic topic() {
    return new Topic(kafka == null ? Shared.kafka().bootstrapServers() : kafka, topicName, options);
  }

  public Configuration hadoop() {
    return HadoopSettings.of(options);
  }

  public CheckpointStorage storage() {
    return new CountedStorage(checkpoint, hadoop(), metrics);
  }

  public TableSink sink() {
    return Tables.open(table, options, hadoop());
  }

  /** As another engine has it. */
  public Table iceberg() {
    return StockIceberg.open(table, options, hadoop());
  }

  public TableState version() throws IOException {
    return sink().latest().orElseThrow();
  }

  /** Runs as {@code --once} does, and gives each new entry of the history as "name status". */
  public List<String> once() {
    List<String> landed = new CopyOnWriteArrayList<>();
    try (Topic topic = topic();
        Host host = host(topic);
        Pipeline pipeline =
            pipeline(
                Pipeline.Mode.ONCE,
                (files, at) -> files.forEach(file -> landed.add(brief(file.record()))))) {
      pipeline.start(host).join();
    } catch (CompletionException e) {
      Throwables.throwIfUnchecked(e.getCause());
      throw e;
    }
    return landed;
  }

  /** It starts the metrics afresh, so make it before its pipeline. */
  Host host(Topic topic) {
    metrics = new Metrics();
    return new Host(Host.Tenancy.ONE, topic, Shared::spark, Shared.scratch(), metrics);
  }

  Pipeline pipeline(Pipeline.Mode mode, CommitListener listener) {
    return new Pipeline(resources(), mode, Pipeline.Surroundings.lone(metrics, listener));
  }

  String brief(FileRecord record) {
    return zone.source().relative(record.path()) + " " + Option.spelling(record.status());
  }

  /** A pipeline with its notifier, as {@code run} starts them. */
  public final class Running implements AutoCloseable {
    public final List<String> landed = new CopyOnWriteArrayList<>();
    public final Topic topic = topic();
    public final Host host = host(topic);
    public final Pipeline pipeline =
        pipeline(
            Pipeline.Mode.CONTINUOUS,
            (files, at) -> files.forEach(file -> landed.add(brief(file.record()))));
    public final CompletableFuture<List<String>> ended;
    private final Notifier notifier;

    private Running(Predicate<ScanProgress> isReady) throws IOException {
      notifier = new Notifier(pipeline.store(), topic, spec().filter(), options, metrics);
      notifier.start(failure -> {});
      assertThat(notifier.awaitSubscribed(Duration.ofSeconds(90))).isTrue();
      ended = pipeline.start(host).applyToEither(host.failed(), changing -> changing);
      eventually(
          () ->
              assertThat(pipeline.scanProgress())
                  .hasValueSatisfying(scan -> assertThat(scan).matches(isReady)));
    }

    public void awaitLanded(String... entries) {
      eventually(() -> assertThat(landed).contains(entries));
    }

    public void stopNotifier() {
      notifier.close();
    }

    @Override
    public void close() {
      notifier.close();
      pipeline.close();
      host.close();
      topic.close();
    }
  }

  /** Returns when what its first scan found has landed. */
  public Running start() throws IOException {
    return new Running(ScanProgress::isOver);
  }

  /** Returns when its first scan has listed the source. */
  public Running startScanning() throws IOException {
    return new Running(ScanProgress::listingDone);
  }

  public static void eventually(ThrowingRunnable assertion) {
    await()
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofSeconds(90))
        .untilAsserted(assertion);
  }

  public Driver driver() {
    return new Driver(this, storage -> storage, sink -> sink);
  }

  public Driver driver(
      UnaryOperator<CheckpointStorage> faults, UnaryOperator<TableSink> tableFaults) {
    return new Driver(this, faults, tableFaults);
  }

  /** A query through Delta's own Spark reader, on the table {@code t}. Cells are joined with |. */
  public List<String> sql(String query) {
    return Shared.spark()
        .sql(query.replaceAll("\\bt\\b", Matcher.quoteReplacement(sqlName())))
        .collectAsList()
        .stream()
        .map((Row row) -> row.mkString("|"))
        .toList();
  }

  public String sqlName() {
    return "delta.`" + HadoopSettings.path(table) + "`";
  }

  /**
   * The column {@code id}, through Delta Kernel's own reader, which is far quicker than a query.
   */
  public List<Integer> tableIds() throws IOException {
    return KernelReader.longs(table, HadoopSettings.of(options), "id").stream()
        .map(Math::toIntExact)
        .toList();
  }

  /** As {@link #tableIds}, for STRING and BIGINT columns. Cells are joined with |. */
  public List<String> cells(String... columns) throws IOException {
    return KernelReader.cells(table, hadoop(), List.of(columns));
  }

  public TableCopy copy() throws IOException {
    return TableCopy.open(
        hadoop -> Tables.open(table, options, hadoop), checkpoint, options, Shared.scratch());
  }

  /** What {@code audit} finds among the rows. */
  public List<Audit.Difference> audit() throws IOException {
    List<Audit.Difference> found = new ArrayList<>();
    try (TableCopy copy = copy()) {
      Path claims = Shared.scratch().resolve("claims-" + UUID.randomUUID());
      RowAudit.compare(Shared.spark(), spec(), copy, claims, found::add);
      RowAudit.findRepeatedKeys(Shared.spark(), copy, found::add);
    }
    return found;
  }

  /** The whole history, oldest first within a path. */
  public List<FileRecord> history() throws IOException {
    try (TableCopy copy = copy();
        var records = copy.ledger().all()) {
      return Lists.newArrayList(records);
    }
  }

  /** Of a file's latest version. */
  public String reason(String name) throws IOException {
    return history().stream()
        .filter(record -> record.path().equals(zone.path(name)))
        .reduce((earlier, later) -> later.sequence() > earlier.sequence() ? later : earlier)
        .map(FileRecord::reason)
        .orElseThrow()
        .text();
  }

  /** The kinds of action in a commit of a local table, such as "add". */
  public List<String> actions(long version) throws IOException {
    try (Stream<String> lines =
        Files.lines(Path.of(table.path(), "_delta_log", "%020d.json".formatted(version)))) {
      return lines.map(line -> line.substring(2, line.indexOf('"', 2))).toList();
    }
  }

  /** The live data files. */
  public List<LiveFile> files() throws IOException {
    List<LiveFile> files = new ArrayList<>();
    version().forEachFile(files::add);
    return files;
  }

  /** With those that no commit names. */
  public int dataFilesOnDisk() {
    return new File(table.path()).list((folder, name) -> name.endsWith(".parquet")).length;
  }

  public double gauge(String name) {
    List<Double> values = new ArrayList<>();
    metrics.forEach(
        (series, metric) -> {
          if (series.name().equals("kelpline_" + name)) {
            values.add((Double) ((Gauge<?>) metric).getValue());
          }
        });
    return Iterables.getOnlyElement(values);
  }

  public long counter(Series series) {
    return metrics.counter(series).getCount();
  }
}
