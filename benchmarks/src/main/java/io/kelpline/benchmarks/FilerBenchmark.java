package io.kelpline.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.filer.FilerStore;
import io.kelpline.servers.SeaweedServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** On a real filer, which shares the machine. The tables stay on the local disk. */
final class FilerBenchmark {
  private static final String BARE = "Bare parallel GETs";

  private FilerBenchmark() {}

  static void throughput(Comparison run) throws Exception {
    int files = run.sized(4_000, 20_000);
    String scenario = BacklogBenchmark.scenario(files);
    try (Lab shared = run.lab();
        SeaweedServer server = FilerFolder.startServer(shared)) {
      run.note(FilerFolder.describe(server));
      var folder = new FilerFolder(server.filerAddress(), "/landing", files);
      folder.fill();
      // Each side reads every file twice, and the second time counts.
      run.trial(
          "4g",
          lab -> {
            FilerFolder.inParallel(files, folder::get);
            long start = System.nanoTime();
            FilerFolder.inParallel(files, folder::get);
            lab.record(BARE, scenario, BacklogBenchmark.RATE, files / Lab.secondsSince(start));
          });
      run.trial(
          "4g",
          lab -> {
            try (var kelpline = new Kelpline()) {
              load(lab, kelpline, folder, files);
              lab.record(
                  Kelpline.NAME,
                  scenario,
                  BacklogBenchmark.RATE,
                  load(lab, kelpline, folder, files));
            }
          });
    }
    double share = run.ratio(Kelpline.NAME, BARE, scenario, BacklogBenchmark.RATE);
    run.target(Target.atLeast(0.8, "our files/s over that of bare GETs", share));
    run.chart(BacklogBenchmark.RATE);
  }

  private static double load(Lab lab, Kelpline kelpline, FilerFolder folder, int files)
      throws IOException {
    PipelineSpec spec = Kelpline.spec(folder.address(), lab.newFolder(), Kelpline.TYPED);
    return files / kelpline.once(spec, BacklogBenchmark.rows(files)).seconds();
  }

  static void latency(Comparison run) throws Exception {
    int seconds = run.sized(15, 30);

    List<Integer> histories = List.of(1_000, run.sized(10_000, 100_000));
    try (Lab shared = run.lab();
        SeaweedServer server = FilerFolder.startServer(shared)) {
      run.note(FilerFolder.describe(server));
      List<FilerFolder> folders = new ArrayList<>();
      for (int history : histories) {
        var folder = new FilerFolder(server.filerAddress(), "/after-" + history, history);
        folder.fill();
        requireListedWhole(folder);
        folders.add(folder);
      }
      run.trial(
          "4g",
          lab -> {
            try (var kelpline = new Kelpline()) {
              LatencyBenchmark.warmUp(lab, kelpline);
              for (FilerFolder folder : folders) {
                LatencyBenchmark.ours(lab, kelpline, folder, seconds);
              }
              LatencyBenchmark.ours(
                  lab,
                  kelpline,
                  LatencyBenchmark.DEFAULTS,
                  Options.defaults(),
                  folders.get(0),
                  seconds);
            }
          });
      run.trial(
          "4g",
          lab -> {
            try (var peer = new FileSource(lab)) {
              LatencyBenchmark.warmUp(lab, peer);
              for (FilerFolder folder : folders) {
                LatencyBenchmark.theirs(lab, peer, FileSource.TUNED, folder, seconds);
              }
            }
          });
    }
    histories.forEach(
        history -> LatencyBenchmark.requireLead(run, history, Math.max(1, history / 10_000)));
    run.chart(Trickle.P50, Trickle.P99);
  }

  /** With one more file, the larger folder is past the 100,000 at which a filer's listing stops. */
  private static void requireListedWhole(FilerFolder folder) throws IOException {
    folder.send(Trickle.FIRST_FILE);
    long listed = 0;
    try (var store = new FilerStore(Location.parseSource(folder.address()), Options.defaults());
        FileStore.Listing listing = store.list(folder.path())) {
      while (listing.next() != null) {
        listed++;
      }
    }
    checkState(listed == folder.history() + 1, "A listing has only %s files", listed);
    folder.reset();
  }
}
