package io.kelpline.benchmarks;

import io.kelpline.core.options.Options;
import java.util.List;

/** Kelpline into an Iceberg path table, beside itself into Delta and Spark into Iceberg. */
final class IcebergBenchmark {

  private static final String ICEBERG = Kelpline.NAME + " into Iceberg";
  private static final String DELTA = Kelpline.NAME + " into Delta";
  private static final String PEER = FileSource.TUNED + " into Iceberg";

  private IcebergBenchmark() {}

  static Options inIceberg(Options options) {
    return options.with("tableFormat", "iceberg");
  }

  static void latency(Comparison run) throws Exception {
    int seconds = run.sized(15, 60);
    int history = 100_000;
    String scenario = LatencyBenchmark.scenario(history);
    run.trial(
        "4g",
        lab -> {
          try (var peer = new FileSource(lab)) {
            peer.trickle(
                Landing.Local.withHistory(lab, 0),
                peer.homeWithIceberg(lab),
                LatencyBenchmark.WARM_UP_SECONDS);
            lab.record(
                PEER,
                scenario,
                peer.trickle(
                    Landing.Local.withHistory(lab, history), peer.homeWithIceberg(lab), seconds));
          }
        });
    for (String side : List.of(DELTA, ICEBERG)) {
      Options options = side.equals(ICEBERG) ? inIceberg(Kelpline.EAGER) : Kelpline.EAGER;
      run.trial(
          "4g",
          lab -> {
            try (var kelpline = new Kelpline()) {
              LatencyBenchmark.warmUp(lab, kelpline, options);
              LatencyBenchmark.ours(
                  lab, kelpline, side, options, Landing.Local.withHistory(lab, history), seconds);
            }
          });
    }
    run.target(
        Target.atMost(
            2,
            "p50 into Iceberg over that into Delta",
            run.ratio(ICEBERG, DELTA, scenario, Trickle.P50)));
    run.target(
        Target.atLeast(
            5,
            "the tuned file source's p50 over ours",
            run.ratio(PEER, ICEBERG, scenario, Trickle.P50)));
    run.chart(Trickle.P50, Trickle.P99);
  }

  /** Each side has a JVM of its own, which warms up on a tenth. */
  static void large(Comparison run) throws Exception {
    int megabytes = run.sized(300, 1_000);
    for (String format : LargeBenchmark.FORMATS) {
      LargeInput.of(run.inputs(), format, megabytes / 10);
      LargeInput.of(run.inputs(), format, megabytes);
    }
    for (String side : List.of(DELTA, ICEBERG)) {
      Options options = side.equals(ICEBERG) ? inIceberg(Kelpline.TYPED) : Kelpline.TYPED;
      run.trial(
          LargeBenchmark.HEAP,
          lab -> {
            try (var kelpline = new Kelpline()) {
              LargeBenchmark.measure(
                  lab,
                  side,
                  LargeBenchmark.ours(kelpline, options),
                  List.of(megabytes / 10, megabytes));
            }
          });
    }
    for (String format : LargeBenchmark.FORMATS) {
      String scenario = LargeBenchmark.scenario(format, megabytes);
      double ratio = run.ratio(ICEBERG, DELTA, scenario, LargeBenchmark.RATE);
      run.target(Target.atLeast(0.9, "MB/s into Iceberg over that into Delta, " + scenario, ratio));
    }
    run.chart(LargeBenchmark.RATE);
  }
}
