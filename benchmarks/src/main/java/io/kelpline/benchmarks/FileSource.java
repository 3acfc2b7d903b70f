package io.kelpline.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import io.kelpline.hadoop.SeaweedFileSystem;
import io.kelpline.tables.storage.DurableLocalFileSystem;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.iceberg.Schema;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.StructType;
import org.slf4j.LoggerFactory;

/**
 * The peer: Spark's own file source, with a given schema, into its Parquet sink or an Iceberg
 * table.
 */
final class FileSource implements AutoCloseable {
  static final String TUNED = "Tuned file source";
  static final String ARCHIVING = "Tuned file source with cleanSource=archive";
  static final String DEFAULT = "Default file source";

  static final Map<String, String> TUNING =
      Map.of(
          "spark.sql.files.openCostInBytes", "1",
          "spark.sql.sources.parallelPartitionDiscovery.threshold", "2000000000",
          "spark.sql.sources.ignoreDataLocality", "true",
          "spark.sql.artifact.isolation.enabled", "false",
          "spark.sql.streaming.checkpointFileManagerClass",
              "org.apache.spark.sql.execution.streaming.checkpointing.FileSystemBasedCheckpointFileManager");

  private final SparkSession context;
  private SparkSession session;

  /** It starts tuned. */
  FileSource(Lab lab) throws IOException {
    context =
        SparkSession.builder()
            .master("local[*]")
            .config("spark.ui.enabled", "false")
            .config("spark.hadoop.fs.seaweedfs.impl", SeaweedFileSystem.class.getName())
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.sql.warehouse.dir", lab.newFolder().toString())
            .config("spark.sql.catalog.default_iceberg", SparkCatalog.class.getName())
            .config("spark.sql.catalog.default_iceberg.type", "hadoop")
            .config("spark.sql.catalog.default_iceberg.warehouse", lab.newFolder().toString())
            .getOrCreate();
    session = context.newSession();
    TUNING.forEach(session.conf()::set);
    useLocalDisk(DurableLocalFileSystem.class);
  }

  /** Goes back to Spark's defaults, and to Hadoop's local disk, which forks and never syncs. */
  void dropTuning() throws IOException {
    session = context.newSession();
    useLocalDisk(org.apache.hadoop.fs.LocalFileSystem.class);
  }

  private void useLocalDisk(Class<? extends FileSystem> disk) throws IOException {
    Configuration hadoop = context.sparkContext().hadoopConfiguration();
    hadoop.set("fs.file.impl", disk.getName());
    FileSystem.closeAll();
    checkState(FileSystem.getLocal(hadoop).getClass() == disk, "Hadoop kept another file system");
  }

  SparkSession session() {
    return session;
  }

  static Path table(Path home) {
    return home.resolve("table");
  }

  static Path checkpoint(Path home) {
    return home.resolve("checkpoint");
  }

  /** A home whose query writes to Iceberg, through Iceberg's own sink. */
  Path homeWithIceberg(Lab lab) throws IOException {
    SparkSession.setActiveSession(session);
    Path home = lab.newFolder();
    Schema schema = SparkSchemaUtil.convert(StructType.fromDDL(Events.SCHEMA));
    new HadoopTables(context.sparkContext().hadoopConfiguration())
        .create(schema, table(home).toString());
    return home;
  }

  DataStreamReader reader() {
    return session.readStream().schema(Events.SCHEMA);
  }

  static StreamingQuery write(Dataset<Row> rows, Path home, Trigger trigger)
      throws TimeoutException {
    return rows.writeStream()
        .format(Outputs.isIceberg(table(home)) ? "iceberg" : "parquet")
        .trigger(trigger)
        .option("checkpointLocation", checkpoint(home).toString())
        .start(table(home).toString());
  }

  /** Loads what is there, and returns the seconds that it took. */
  double once(String source, Path home, Map<String, String> options, long rows) throws Exception {
    return once(() -> reader().options(options).json(source), home, rows);
  }

  static double once(Supplier<Dataset<Row>> stream, Path home, long rows) throws Exception {
    long start = System.nanoTime();
    write(stream.get(), home, Trigger.AvailableNow()).awaitTermination();
    double seconds = Lab.secondsSince(start);
    Outputs.requireRows(rows, Outputs.plain(table(home)));
    return seconds;
  }

  /** Times a trickle of files into a query that has seen the folder's history. */
  Samples trickle(Landing landing, Path home, int seconds) throws Exception {
    long rowsBefore = landing.history() == 0 ? 0 : remember(landing, home);
    return trickle(
        reader().json(landing.address()), landing, home, seconds, rowsBefore, () -> true);
  }

  /**
   * The same for a query that moves each file away, and so always lists a folder that is near
   * empty.
   */
  Samples trickleAndArchive(Lab lab, int seconds) throws Exception {
    var landing = new Landing.Local(lab.newFolder(), 0);
    Dataset<Row> rows =
        reader()
            .option("cleanSource", "archive")
            .option("sourceArchiveDir", lab.newFolder().toString())
            .json(landing.address());
    return trickle(rows, landing, lab.newFolder(), seconds, 0, () -> true);
  }

  /** The same for any source, from when it is settled. */
  static Samples trickle(
      Dataset<Row> rows,
      Landing landing,
      Path home,
      int seconds,
      long rowsBefore,
      Callable<Boolean> isSettled)
      throws Exception {
    var trickle = new Trickle(landing);
    try {
      StreamingQuery query = write(rows, home, Trigger.ProcessingTime(0));
      try (Commits commits = Commits.ofFileSink(table(home))) {
        Lab.await("the query to settle", isSettled);
        Samples latencies = trickle.measure(commits, seconds);
        Outputs.requireRows(rowsBefore + trickle.rows(), Outputs.plain(table(home)));
        return latencies;
      } finally {
        query.stop();
        if (query.exception().isDefined()) {
          LoggerFactory.getLogger(FileSource.class)
              .error("The query failed", query.exception().get());
        }
      }
    } finally {
      landing.reset();
    }
  }

  /**
   * Enters a history in the source's own log without reading it. A query on two other files makes
   * the log, and the history takes their place: nearly all in the first batch, since a restart
   * opens the files of the last.
   *
   * @return the rows that this has put in the table
   */
  private long remember(Landing landing, Path home) throws Exception {
    Path seeds = Files.createDirectory(home.resolve("seeds"));
    for (int file = 0; file < 2; file++) {
      Files.write(seeds.resolve(file + ".json"), Events.smallFile(file));
    }
    long rows = 2L * Events.ROWS_PER_SMALL_FILE;
    once(seeds.toString(), home, Map.of("maxFilesPerTrigger", "1"), rows);
    rewriteBatch(home, 0, landing, IntStream.range(1, landing.history()));
    rewriteBatch(home, 1, landing, IntStream.of(0));
    return rows;
  }

  private static void rewriteBatch(Path home, int batch, Landing landing, IntStream files)
      throws IOException {
    Path log = checkpoint(home).resolve("sources/0/" + batch);
    List<String> lines = Files.readAllLines(log);
    Matcher seed =
        Pattern.compile("(file:/*)" + Pattern.quote(home.toString()) + "/seeds/\\d\\.json")
            .matcher(lines.get(1));
    // Spark takes file:/x and file:///x for two files, and each local file system spells it one
    // way.
    String scheme = landing instanceof Landing.Local ? "$1" : "";
    Files.deleteIfExists(log.resolveSibling("." + batch + ".crc"));
    try (BufferedWriter out = Files.newBufferedWriter(log)) {
      out.write(lines.get(0));
      for (int file : files.toArray()) {
        String path = landing.address() + "/" + Inputs.smallFileName(file);
        out.write("\n" + seed.replaceFirst(scheme + Matcher.quoteReplacement(path)));
      }
    }
  }

  @Override
  public void close() {
    context.stop();
  }
}
