package io.kelpline.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import io.kelpline.core.store.Location;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * One query and sink in one tuned session, with {@code format("kelpline")} and with Spark's source.
 */
final class SourceBenchmark {
  private static final String RATE = "MB/s";
  private static final double IDLE_CORES = 0.3;

  /** Either source, on a folder. */
  private interface Side extends Serializable {
    Dataset<Row> load(FileSource spark, String format, String folder);
  }

  private static final Side OURS =
      (spark, format, folder) ->
          spark
              .reader()
              .format("kelpline")
              .option("format", format)
              .option("quietPeriod", "0")
              .load(folder);
  private static final Side THEIRS =
      (spark, format, folder) -> spark.reader().format(format).option("header", true).load(folder);
  private static final ImmutableMap<String, Side> SIDES =
      ImmutableMap.of(Kelpline.NAME, OURS, FileSource.TUNED, THEIRS);

  private SourceBenchmark() {}

  static void latency(Comparison run) throws Exception {
    latency(run, List.of(1_000, 100_000), run.sized(15, 60));
    LatencyBenchmark.requireLead(run, 1_000, 1);
    LatencyBenchmark.requireLead(run, 100_000, 15);
  }

  static void afterAMillion(Comparison run) throws Exception {
    int history = run.sized(200_000, 1_000_000);
    latency(run, List.of(history), run.sized(15, 30));
    LatencyBenchmark.requireLead(run, history, history / 10_000);
  }

  private static void latency(Comparison run, List<Integer> histories, int seconds)
      throws Exception {
    for (int history : histories) {
      run.inputs().smallFiles(history);
    }
    run.trial(
        "4g",
        lab -> {
          try (var spark = new FileSource(lab)) {
            var unused =
                ours(
                    lab,
                    spark,
                    Landing.Local.withHistory(lab, 0),
                    LatencyBenchmark.WARM_UP_SECONDS);
            for (int history : histories) {
              lab.record(
                  Kelpline.NAME,
                  LatencyBenchmark.scenario(history),
                  ours(lab, spark, Landing.Local.withHistory(lab, history), seconds));
            }
          }
        });
    run.trial(
        "4g",
        lab -> {
          try (var spark = new FileSource(lab)) {
            LatencyBenchmark.warmUp(lab, spark);
            for (int history : histories) {
              LatencyBenchmark.theirs(
                  lab, spark, FileSource.TUNED, Landing.Local.withHistory(lab, history), seconds);
            }
          }
        });
    run.chart(Trickle.P50, Trickle.P99);
  }

  private static Samples ours(Lab lab, FileSource spark, Landing landing, int seconds)
      throws Exception {
    Path home = lab.newFolder();
    Location stage =
        io.kelpline.tables.stage.Stages.of(
            Location.parse("TABLE", FileSource.checkpoint(home).resolve("sources/0").toString()));
    // Not closed, which would stop the session that it has never asked for.
    var unstarted = new Kelpline();
    try (var driver =
        new Driver(
            unstarted, Kelpline.spec(landing.address(), Path.of(stage.path()), Kelpline.TYPED))) {
      driver.remember(landing);
    }
    return FileSource.trickle(
        OURS.load(spark, "json", landing.address()),
        landing,
        home,
        seconds,
        0,
        SourceBenchmark::isIdle);
  }

  /**
   * A query does not say when the scan that follows its start is over, but the process shows it.
   */
  private static boolean isIdle() throws InterruptedException {
    Duration before = cpu();
    Thread.sleep(2_000);
    return cpu().minus(before).toMillis() < 2_000 * IDLE_CORES;
  }

  private static Duration cpu() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }

  static void backlog(Comparison run) throws Exception {
    int files = run.sized(10_000, 100_000);
    String scenario = BacklogBenchmark.scenario(files);
    run.inputs().smallFiles(files);
    for (String name : SIDES.keySet()) {
      Side side = requireNonNull(SIDES.get(name));
      run.trial(
          "4g",
          lab -> {
            try (var spark = new FileSource(lab)) {
              String folder = Landing.Local.withHistory(lab, files).address();
              Callable<Double> rate =
                  () ->
                      files
                          / FileSource.once(
                              () -> side.load(spark, "json", folder),
                              lab.newFolder(),
                              BacklogBenchmark.rows(files));
              lab.record(name, scenario + " in a new JVM", BacklogBenchmark.RATE, rate.call());
              lab.record(name, scenario, BacklogBenchmark.RATE, Lab.medianOfThree(rate));
            }
          });
    }
    double lead = run.ratio(Kelpline.NAME, FileSource.TUNED, scenario, BacklogBenchmark.RATE);
    run.target(Target.atLeast(2, "our files/s over the tuned file source's", lead));
    run.chart(BacklogBenchmark.RATE);
  }

  /** What it costs that a file is parsed whole, and kept, before the query has any of it. */
  static void large(Comparison run) throws Exception {
    int megabytes = run.sized(100, 300);
    List<String> formats = List.of("csv", "json", "parquet");
    for (String format : formats) {
      LargeInput.of(run.inputs(), format, megabytes);
    }
    for (String name : SIDES.keySet()) {
      Side side = requireNonNull(SIDES.get(name));
      run.trial(
          "4g",
          lab -> {
            try (var spark = new FileSource(lab)) {
              for (String format : formats) {
                LargeInput input = LargeInput.of(lab.inputs(), format, megabytes);
                for (String columns : List.of("*", "id")) {
                  Callable<Double> rate =
                      () ->
                          input.megabytes()
                              / FileSource.once(
                                  () ->
                                      side.load(spark, format, input.folder().toString())
                                          .select(columns),
                                  lab.newFolder(),
                                  input.rows());
                  lab.record(
                      name,
                      "%s, %d MB, SELECT %s".formatted(format, megabytes, columns),
                      RATE,
                      Lab.medianOfThree(rate));
                }
              }
            }
          });
    }
    run.chart(RATE);
  }
}
