package io.kelpline.benchmarks;

import io.kelpline.servers.SeaweedServer;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** The CPU that {@code kelpline run} takes, its broker included, while no file arrives. */
final class IdleBenchmark {
  private static final String CORES = "cores";
  private static final String IDLE = "idle";

  private IdleBenchmark() {}

  static void onAFolder(Comparison run) throws Exception {
    measure(run, lab -> new Landing.Local(lab.newFolder(), 0));
  }

  static void onAFiler(Comparison run) throws Exception {
    try (Lab shared = run.lab();
        SeaweedServer server = FilerFolder.startServer(shared)) {
      run.note(FilerFolder.describe(server));
      String filer = server.filerAddress();
      measure(run, lab -> new FilerFolder(filer, "/landing", 0));
    }
  }

  private interface Source extends Serializable {
    Landing in(Lab lab) throws IOException;
  }

  private static void measure(Comparison run, Source source) throws Exception {
    int settling = run.sized(15, 60);
    int seconds = run.sized(10, 60);
    run.trial("256m", lab -> watch(lab, source.in(lab), settling, seconds));
    run.target(Target.atMost(0.05, "an idle run's cores", run.value(Kelpline.NAME, IDLE, CORES)));
    run.chart(CORES);
  }

  private static void watch(Lab lab, Landing landing, int settling, int seconds) throws Exception {
    Path table = lab.newFolder().resolve("table");
    var trickle = new Trickle(landing);
    // This makes a filer's folder, without which a run does not start.
    trickle.sendOne();
    try (var process = new RunProcess(landing.address(), table, "")) {
      Lab.await("the first file", () -> process.isRunning() && Outputs.hasData(table));
      try (Commits commits = Commits.ofTable(table)) {
        // A file before and after shows that what idles is a whole pipeline, which still listens.
        landOne(trickle, commits);
        TimeUnit.SECONDS.sleep(settling);
        double first = process.cores(seconds / 2);
        double second = process.cores(seconds / 2);
        landOne(trickle, commits);
        lab.record(Kelpline.NAME, IDLE, CORES, (first + second) / 2);
        lab.record(Kelpline.NAME, "its first half", CORES, first);
        lab.record(Kelpline.NAME, "its second half", CORES, second);
      }
      Outputs.requireRows(trickle.rows(), Outputs.live(table));
    }
  }

  private static void landOne(Trickle trickle, Commits commits) throws Exception {
    trickle.sendOne();
    trickle.latencies(commits, trickle.sent() - 1);
  }
}
