package io.kelpline.benchmarks;

import com.google.common.math.Quantiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** {@code run --once} on one small file and then {@code sql}, each from its launch to its end. */
final class StartBenchmark {
  private static final String RELEASE = "Release 0.1.0";
  private static final String UNPREPARED = "Kelpline without its archive of classes";
  private static final String DEFAULTS = "defaults";
  private static final String EAGER = "quietPeriod=0";
  private static final String BOTH = "seconds for both";

  private final Lab lab;
  private final String side;
  private final Launcher launcher;

  private StartBenchmark(Lab lab, String side, Launcher launcher) {
    this.lab = lab;
    this.side = side;
    this.launcher = launcher;
  }

  static void run(Comparison run) throws Exception {
    run.trial(
        "256m",
        lab -> {
          var ours = new StartBenchmark(lab, Kelpline.NAME, Launcher.ofThisCheckout());
          var release = new StartBenchmark(lab, RELEASE, Launcher.ofTheRelease());
          for (String scenario : List.of(DEFAULTS, EAGER)) {
            ours.measure(scenario);
            release.measure(scenario);
          }
          new StartBenchmark(lab, UNPREPARED, Launcher.ofThisCheckout().withoutItsArchive())
              .measure(EAGER);
        });
    for (String scenario : List.of(DEFAULTS, EAGER)) {
      double share = run.ratio(Kelpline.NAME, RELEASE, scenario, BOTH);
      run.target(Target.atMost(0.4, "our time over that of 0.1.0, " + scenario, share));
    }
    run.chart(BOTH);
  }

  private void measure(String scenario) throws Exception {
    List<Double> loads = new ArrayList<>();
    List<Double> queries = new ArrayList<>();
    for (int round = 0; round < 3; round++) {
      Path source = lab.newFolder();
      Files.write(source.resolve(Inputs.smallFileName(0)), Events.smallFile(0));
      String table = lab.newFolder().resolve("table").toString();
      List<String> load = new ArrayList<>(List.of("run", source.toString(), table, "--once"));
      load.addAll(scenario.equals(EAGER) ? List.of("-o", EAGER) : List.of());
      loads.add(launcher.seconds(load, "10 rows"));
      queries.add(
          launcher.seconds(
              List.of("sql", table, "SELECT concat('sum ', sum(id)) FROM t"), "sum 45"));
    }
    double load = Quantiles.median().compute(loads);
    double query = Quantiles.median().compute(queries);
    lab.record(side, scenario, "seconds for run --once", load);
    lab.record(side, scenario, "seconds for sql", query);
    lab.record(side, scenario, BOTH, load + query);
  }
}
