package io.kelpline.benchmarks;

import com.google.common.collect.ImmutableList;
import io.kelpline.core.options.Options;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** One large file at a time, in a heap of 1 GB. */
final class LargeBenchmark {
  private static final String BATCH_JOB = "Spark batch job";
  static final String RATE = "MB/s";
  static final String MEMORY = "peak resident MB";
  static final ImmutableList<String> FORMATS = ImmutableList.of("csv", "json", "parquet");
  // With the whole heap resident from the start, any growth is native memory.
  static final ImmutableList<String> HEAP =
      ImmutableList.of("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch");

  /** Loads the file into a new table, and returns the seconds that it took. */
  interface Loader {
    double load(String format, LargeInput input, Path table) throws IOException;
  }

  private LargeBenchmark() {}

  static void formats(Comparison run) throws Exception {
    int whole = run.sized(300, 1_000);
    int tenth = whole / 10;
    for (String format : FORMATS) {
      LargeInput.of(run.inputs(), format, tenth);
      LargeInput.of(run.inputs(), format, whole);
    }
    run.trial(
        HEAP,
        lab -> {
          try (var kelpline = new Kelpline()) {
            measure(lab, Kelpline.NAME, ours(kelpline), List.of(tenth, whole));
          }
        });
    run.trial(
        HEAP,
        lab -> {
          try (var peer = new FileSource(lab)) {
            measure(lab, BATCH_JOB, theirs(peer.session()), List.of(tenth, whole));
          }
        });
    for (String format : FORMATS) {
      String scenario = scenario(format, whole);
      double lead = run.ratio(Kelpline.NAME, BATCH_JOB, scenario, RATE);
      run.target(Target.atLeast(1, "our MB/s over Spark's, " + scenario, lead));
      double kept =
          run.value(Kelpline.NAME, scenario, RATE)
              / run.value(Kelpline.NAME, scenario(format, tenth), RATE);
      run.target(Target.atLeast(0.9, "our MB/s over that at a tenth, " + scenario, kept));
    }
    double growth =
        run.value(Kelpline.NAME, scenario("all", whole), MEMORY)
            / run.value(Kelpline.NAME, scenario("all", tenth), MEMORY);
    run.target(Target.atMost(1.2, "our memory over that at a tenth", growth));
    run.chart(RATE, MEMORY);
  }

  static void beyondTheHeap(Comparison run) throws Exception {
    int megabytes = run.sized(1_500, 5_000);
    LargeInput.of(run.inputs(), "json", megabytes);
    run.trial(
        HEAP,
        lab -> {
          try (var kelpline = new Kelpline()) {
            String scenario = scenario("json", megabytes);
            lab.record(Kelpline.NAME, scenario, RATE, rate(lab, ours(kelpline), "json", megabytes));
            lab.record(Kelpline.NAME, scenario, MEMORY, Lab.peakResidentMegabytes());
          }
        });
    run.note(
        "Every row of %s MB was loaded with a heap of 1 GB.".formatted(Chart.number(megabytes)));
    run.chart(RATE, MEMORY);
  }

  /** Warms up on the first size. */
  static void measure(Lab lab, String side, Loader loader, List<Integer> sizes) throws Exception {
    for (String format : FORMATS) {
      rate(lab, loader, format, sizes.get(0));
    }
    for (int megabytes : sizes) {
      for (String format : FORMATS) {
        double rate = Lab.medianOfThree(() -> rate(lab, loader, format, megabytes));
        lab.record(side, scenario(format, megabytes), RATE, rate);
      }
      lab.record(side, scenario("all", megabytes), MEMORY, Lab.peakResidentMegabytes());
    }
  }

  private static double rate(Lab lab, Loader loader, String format, int megabytes)
      throws Exception {
    LargeInput input = LargeInput.of(lab.inputs(), format, megabytes);
    Path home = lab.newFolder();
    double seconds = loader.load(format, input, home.resolve("table"));
    Lab.delete(home);
    return input.megabytes() / seconds;
  }

  private static Loader ours(Kelpline kelpline) {
    return ours(kelpline, Kelpline.TYPED);
  }

  static Loader ours(Kelpline kelpline, Options options) {

    return (format, input, table) ->
        kelpline
            .once(Kelpline.spec(input.folder().toString(), table, options), input.rows())
            .seconds();
  }

  private static Loader theirs(SparkSession spark) {
    return (format, input, table) -> {
      long start = System.nanoTime();
      spark
          .read()
          .schema(Events.SCHEMA)
          .option("header", true)
          .format(format)
          .load(input.folder().toString())
          .write()
          .option("compression", "zstd")
          .parquet(table.toString());
      double seconds = Lab.secondsSince(start);
      Outputs.requireRows(input.rows(), Outputs.plain(table));
      return seconds;
    };
  }

  static String scenario(String format, int megabytes) {
    return format + ", " + Chart.number(megabytes) + " MB";
  }
}
