package io.kelpline.benchmarks;

import io.kelpline.core.options.Options;
import io.kelpline.engine.spec.PipelineSpec;
import java.util.List;

/** From a file's close to its commit, at 20 files a second, by the number of files before it. */
final class LatencyBenchmark {
  static final int WARM_UP_SECONDS = 20;
  static final String DEFAULTS = Kelpline.NAME + " with its defaults";

  private LatencyBenchmark() {}

  static void onAFolder(Comparison run) throws Exception {
    int seconds = run.sized(15, 60);
    List<Integer> histories = List.of(1_000, 100_000);
    run.trial(
        "4g",
        lab -> {
          try (var peer = new FileSource(lab)) {
            warmUp(lab, peer);
            lab.record(FileSource.ARCHIVING, scenario(0), peer.trickleAndArchive(lab, seconds));
            for (String side : List.of(FileSource.TUNED, FileSource.DEFAULT)) {
              for (int history : histories) {
                theirs(lab, peer, side, Landing.Local.withHistory(lab, history), seconds);
              }
              peer.dropTuning();
            }
          }
        });
    run.trial(
        "4g",
        lab -> {
          try (var kelpline = new Kelpline()) {
            warmUp(lab, kelpline);
            for (int history : histories) {
              ours(lab, kelpline, Landing.Local.withHistory(lab, history), seconds);
            }
            Landing landing = Landing.Local.withHistory(lab, 100_000);
            ours(lab, kelpline, DEFAULTS, Options.defaults(), landing, seconds);
          }
        });
    requireLead(run, 1_000, 3);
    requireLead(run, 100_000, 40);
    double lead =
        run.value(FileSource.ARCHIVING, scenario(0), Trickle.P50)
            / run.value(Kelpline.NAME, scenario(100_000), Trickle.P50);
    run.target(
        Target.atLeast(1, "the archiving source's p50 over ours, " + scenario(100_000), lead));
    run.chart(Trickle.P50, Trickle.P99);
  }

  static void afterAMillion(Comparison run) throws Exception {
    int history = run.sized(200_000, 1_000_000);
    int seconds = run.sized(15, 30);
    run.inputs().smallFiles(history);
    run.trial(
        "4g",
        lab -> {
          try (var kelpline = new Kelpline()) {
            warmUp(lab, kelpline);
            ours(lab, kelpline, Landing.Local.withHistory(lab, history), seconds);
          }
        });
    run.trial(
        "4g",
        lab -> {
          try (var peer = new FileSource(lab)) {
            warmUp(lab, peer);
            theirs(lab, peer, FileSource.TUNED, Landing.Local.withHistory(lab, history), seconds);
          }
        });
    requireLead(run, history, history / 20_000);
    run.chart(Trickle.P50, Trickle.P99);
  }

  static void warmUp(Lab lab, Kelpline kelpline) throws Exception {
    warmUp(lab, kelpline, Kelpline.EAGER);
  }

  static void warmUp(Lab lab, Kelpline kelpline, Options options) throws Exception {
    Landing landing = Landing.Local.withHistory(lab, 0);
    PipelineSpec spec = Kelpline.spec(landing.address(), lab.newFolder(), options);
    kelpline.trickle(spec, landing, WARM_UP_SECONDS, (files, at) -> {});
  }

  static void warmUp(Lab lab, FileSource peer) throws Exception {
    peer.trickle(Landing.Local.withHistory(lab, 0), lab.newFolder(), WARM_UP_SECONDS);
  }

  static void ours(Lab lab, Kelpline kelpline, Landing landing, int seconds) throws Exception {
    ours(lab, kelpline, Kelpline.NAME, Kelpline.EAGER, landing, seconds);
  }

  static void ours(
      Lab lab, Kelpline kelpline, String side, Options options, Landing landing, int seconds)
      throws Exception {
    PipelineSpec spec = Kelpline.spec(landing.address(), lab.newFolder(), options);
    try (var driver = new Driver(kelpline, spec)) {
      driver.remember(landing);
    }
    var stages = new Stages();
    lab.record(side, scenario(landing.history()), kelpline.trickle(spec, landing, seconds, stages));
    stages.record(lab, side, scenario(landing.history()));
  }

  static void theirs(Lab lab, FileSource peer, String side, Landing landing, int seconds)
      throws Exception {
    lab.record(side, scenario(landing.history()), peer.trickle(landing, lab.newFolder(), seconds));
  }

  static void requireLead(Comparison run, int history, int times) {
    double lead = run.ratio(FileSource.TUNED, Kelpline.NAME, scenario(history), Trickle.P50);
    run.target(Target.atLeast(times, "the tuned p50 over ours, " + scenario(history), lead));
  }

  static String scenario(int history) {
    return Chart.number(history) + " files before";
  }
}
