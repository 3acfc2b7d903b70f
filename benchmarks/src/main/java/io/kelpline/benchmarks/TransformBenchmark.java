package io.kelpline.benchmarks;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.math.Quantiles;
import io.kelpline.core.options.Options;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The same loads with and without a projection and a filter. The sides take turns in one JVM, so
 * that a busy moment of the machine meets both.
 */
final class TransformBenchmark {
  // It keeps every row and every column, so that no saved work hides its cost.
  private static final String QUERY =
      "SELECT file, id, customer AS buyer, amount, country, note FROM source WHERE amount >= 0 AND country <> 'XX'";
  private static final Side WITHOUT = new Side("without a transform", Kelpline.TYPED, 1);
  private static final Side WITH =
      new Side("with a transform", Kelpline.TYPED.with("transform", QUERY), 1);
  // Columns are copied whole only from a batch that keeps all its rows.
  private static final Side DROPPING =
      new Side(
          "with one that drops a tenth",
          Kelpline.TYPED.with("transform", QUERY + " AND id % 10 <> 0"),
          0.9);
  private static final String TRICKLE = "20 files a second";
  private static final String SECONDS = "seconds";
  private static final double MOST_COST = 0.15;
  private static final int TURNS = 5;

  private record Side(String name, Options options, double shareOfRows) {}

  private interface Measure {
    double of(Side side) throws Exception;
  }

  private TransformBenchmark() {}

  static void latency(Comparison run) throws Exception {
    int seconds = run.sized(8, 20);
    run.trial(
        "4g",
        lab -> {
          try (var kelpline = new Kelpline()) {
            LatencyBenchmark.warmUp(lab, kelpline);
            Landing landing = Landing.Local.withHistory(lab, 0);
            inTurns(
                lab,
                List.of(WITHOUT, WITH),
                TRICKLE,
                Trickle.P50,
                side ->
                    kelpline
                        .trickle(
                            Kelpline.spec(landing.address(), lab.newFolder(), side.options()),
                            landing,
                            seconds,
                            (files, at) -> {})
                        .millis(50));
          }
        });
    run.target(
        Target.atMost(
            1 + MOST_COST,
            "p50 with it over that without",
            run.ratio(WITH.name(), WITHOUT.name(), TRICKLE, Trickle.P50)));
    run.chart(Trickle.P50);
  }

  static void throughput(Comparison run) throws Exception {
    int files = run.sized(10_000, 100_000);
    int megabytes = run.sized(100, 300);
    Map<String, LargeInput> loads = new LinkedHashMap<>();
    loads.put(
        BacklogBenchmark.scenario(files),
        new LargeInput(run.inputs().smallFiles(files), BacklogBenchmark.rows(files), 0));
    for (String format : List.of("json", "csv", "parquet")) {
      loads.put(
          "%s, %d MB".formatted(format, megabytes), LargeInput.of(run.inputs(), format, megabytes));
    }
    for (var load : loads.entrySet()) {
      String scenario = load.getKey();
      String source = load.getValue().folder().toString();
      long rows = load.getValue().rows();
      run.trial(
          "4g",
          lab -> {
            try (var kelpline = new Kelpline()) {
              inTurns(
                  lab,
                  List.of(WITHOUT, WITH, DROPPING),
                  scenario,
                  SECONDS,
                  side ->
                      kelpline
                          .once(
                              Kelpline.spec(source, lab.newFolder(), side.options()),
                              Math.round(rows * side.shareOfRows()))
                          .seconds());
            }
          });
      for (Side side : List.of(WITH, DROPPING)) {
        run.target(
            Target.atLeast(
                1 - MOST_COST,
                "throughput %s over that without, %s".formatted(side.name(), scenario),
                run.ratio(WITHOUT.name(), side.name(), scenario, SECONDS)));
      }
    }
    run.chart(SECONDS);
  }

  /** Records each side's median, after one turn that warms it up. */
  private static void inTurns(
      Lab lab, List<Side> sides, String scenario, String unit, Measure measure) throws Exception {
    ListMultimap<String, Double> figures = ArrayListMultimap.create();
    for (int turn = 0; turn <= TURNS; turn++) {
      for (Side side : sides) {
        figures.put(side.name(), measure.of(side));
      }
    }
    for (Side side : sides) {
      List<Double> warm = figures.get(side.name()).subList(1, TURNS + 1);
      lab.record(side.name(), scenario, unit, Quantiles.median().compute(warm));
    }
  }
}
