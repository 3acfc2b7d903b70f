package io.kelpline.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.kelpline.cli.Main;
import io.kelpline.tables.storage.DurableLocalFileSystem;
import io.kelpline.testkit.LandingZone;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.awaitility.core.ThrowingRunnable;

/** A user's job on a local folder, with a sink that honours batch ids. */
final class Job implements AutoCloseable {
  static final SparkSession SPARK =
      SparkSession.builder()
          .master("local[2]")
          .config("spark.ui.enabled", false)
          // As many jobs have them.
          .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
          .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
          .config("spark.driver.bindAddress", "127.0.0.1")
          .config("spark.sql.shuffle.partitions", 1)
          .config("spark.sql.session.timeZone", "Europe/Oslo")
          .config("spark.sql.warehouse.dir", System.getProperty("java.io.tmpdir") + "/no-warehouse")
          // The stock one starts a process for each of Spark's own files.
          .config("spark.hadoop.fs.file.impl", DurableLocalFileSystem.class.getName())
          .config(
              "spark.sql.streaming.checkpointFileManagerClass",
              "org.apache.spark.sql.execution.streaming.checkpointing.FileSystemBasedCheckpointFileManager")
          .getOrCreate();

  record Command(int code, String out, String err) {}

  final Path folder;
  final LandingZone zone;
  final Map<String, String> options = new HashMap<>(Map.of("quietPeriod", "0"));
  final NavigableMap<Long, List<String>> batches = new ConcurrentSkipListMap<>();
  String checkpoint;
  String schema;
  UnaryOperator<Dataset<Row>> select = rows -> rows.select("id");
  volatile boolean sinkIsDown;
  StreamingQuery query;

  Job(Path folder) {
    this.folder = folder;
    zone = LandingZone.folder(folder.resolve("in"));
    checkpoint = folder.resolve("checkpoint").toString();
    options.put("schemaLocation", folder.resolve("schema").toString());
  }

  Job with(String name, String value) {
    options.put(name, value);
    return this;
  }

  /** JSON lines with these ids. */
  void put(String name, int... ids) {
    zone.put(name, lines(ids));
  }

  static String lines(int... ids) {
    return Arrays.stream(ids).mapToObj(id -> "{\"id\":" + id + "}\n").collect(Collectors.joining());
  }

  Dataset<Row> load() {
    DataStreamReader reader = SPARK.readStream().format("kelpline").options(options);
    return (schema == null ? reader : reader.schema(schema)).load(zone.source().toString());
  }

  void start() throws Exception {
    start(Trigger.ProcessingTime(0));
  }

  void start(Trigger trigger) throws Exception {
    VoidFunction2<Dataset<Row>, Long> sink =
        (batch, id) -> {
          List<String> rows =
              batch.collectAsList().stream().map(row -> row.mkString("|")).sorted().toList();
          if (sinkIsDown) {
            throw new IOException("the sink is down");
          }
          batches.putIfAbsent(id, rows);
        };
    query =
        select
            .apply(load())
            .writeStream()
            .option("checkpointLocation", checkpoint)
            .trigger(trigger)
            .foreachBatch(sink)
            .start();
  }

  /** Runs it with availableNow, and gives the rows that this added. */
  @CanIgnoreReturnValue
  List<String> run() throws Exception {
    long before = batches.isEmpty() ? -1 : batches.lastKey();
    start(Trigger.AvailableNow());
    query.awaitTermination();
    return sorted(batches.tailMap(before, false));
  }

  List<String> rows() {
    return sorted(batches);
  }

  private static List<String> sorted(Map<Long, List<String>> some) {
    return some.values().stream().flatMap(List::stream).sorted().toList();
  }

  /**
   * Also waits for Spark to record their batch, which it would otherwise run again after a stop.
   */
  void awaitRows(String... expected) {
    eventually(() -> assertThat(rows()).containsExactlyInAnyOrder(expected));
    eventually(() -> assertThat(Path.of(checkpoint, "commits/" + batches.lastKey())).exists());
  }

  void eventually(ThrowingRunnable check) {
    await()
        .atMost(Duration.ofSeconds(60))
        .pollInterval(Duration.ofMillis(20))
        .failFast(
            () ->
                assertThat(query.exception().isDefined() ? query.exception().get() : null).isNull())
        .untilAsserted(check);
  }

  Map<String, String> metrics() {
    return query.lastProgress().sources()[0].metrics();
  }

  Path stage() {
    return Path.of(checkpoint, "sources/0/kelpline.stage");
  }

  Command kelpline(String command, String... more) {
    return kelplineOn(checkpoint, command, more);
  }

  static Command kelplineOn(String table, String command, String... more) {
    var out = new StringWriter();
    var err = new StringWriter();
    String[] args =
        Stream.concat(Stream.of(command, table), Stream.of(more)).toArray(String[]::new);
    return new Command(
        Main.run(new PrintWriter(out), new PrintWriter(err, true), args),
        out.toString(),
        err.toString());
  }

  @Override
  public void close() throws TimeoutException {
    if (query != null) {
      query.stop();
    }
  }
}
