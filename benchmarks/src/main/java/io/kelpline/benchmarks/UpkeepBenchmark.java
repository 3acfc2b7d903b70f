package io.kelpline.benchmarks;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.kelpline.core.options.Options;
import io.kelpline.engine.spec.PipelineSpec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** One commit straight after another, of one file each, with the table's upkeep beside them. */
final class UpkeepBenchmark {
  private static final String LIVE_FILES = "live data files";
  private static final String METADATA = "KB in metadata.json";
  private static final String DELETED = "data files deleted";
  private static final String NEW_TABLE = "a new table";

  private UpkeepBenchmark() {}

  static void onDelta(Comparison run) throws Exception {
    run(run, Kelpline.EAGER);
  }

  static void onIceberg(Comparison run) throws Exception {
    String aged = run(run, IcebergBenchmark.inIceberg(Kelpline.EAGER));
    run.target(Target.atMost(1_000, METADATA, run.value(Kelpline.NAME, aged, METADATA)));
  }

  /** Gives the old table's scenario. */
  @CanIgnoreReturnValue
  private static String run(Comparison run, Options options) throws Exception {
    int commits = run.sized(8_000, 20_000);
    int window = run.sized(500, 1_000);
    String aged = "after " + Chart.number(commits) + " commits";
    run.inputs().smallFiles(100_000);
    run.trial(
        "1g",
        lab -> {
          try (var kelpline = new Kelpline()) {
            age(lab, kelpline, options, aged, commits, window);
            // Last, since the start of the long run also had the JIT compiler to pay for.
            age(lab, kelpline, options, NEW_TABLE, window, window);
          }
        });
    run.target(Target.atMost(300, LIVE_FILES, run.value(Kelpline.NAME, aged, LIVE_FILES)));
    run.target(Target.atLeast(1, DELETED, run.value(Kelpline.NAME, aged, DELETED)));
    double slowdown =
        run.value(Kelpline.NAME, aged, Trickle.P99)
            / run.value(Kelpline.NAME, NEW_TABLE, Trickle.P99);
    run.target(Target.atMost(1.3, "p99 over a new table's", slowdown));
    run.chart(Trickle.P50, Trickle.P99, LIVE_FILES);
    return aged;
  }

  /** Times the last {@code window} commits. An old table has a sweep beside each such stretch. */
  private static void age(
      Lab lab, Kelpline kelpline, Options options, String scenario, int commits, int window)
      throws Exception {
    Path table = lab.newFolder();
    String source = lab.inputs().smallFiles(100_000).toString();
    var latencies = new Samples();
    PipelineSpec spec = Kelpline.spec(source, table, options);
    if (commits > window) {
      HastyUpkeep.createTable(spec);
    }
    try (var driver = new Driver(kelpline, spec)) {
      HastyUpkeep sweeps = commits > window ? new HastyUpkeep(driver, table) : null;
      for (int file = 0; file < commits; file++) {
        if (sweeps != null && file % window == 0) {
          sweeps.sweep();
        }
        long start = System.nanoTime();
        driver.ingest(List.of(Inputs.smallFileName(file)));
        if (file >= commits - window) {
          latencies.add(System.nanoTime() - start);
        }
      }
      if (sweeps != null) {
        lab.record(Kelpline.NAME, scenario, DELETED, (double) sweeps.filesDeleted());
        lab.record(Kelpline.NAME, scenario, "files on disk", sweeps.files().size());
      }
    }
    List<Path> live = Outputs.live(table);
    Outputs.requireRows(BacklogBenchmark.rows(commits), live);
    lab.record(Kelpline.NAME, scenario, latencies);
    lab.record(Kelpline.NAME, scenario, LIVE_FILES, live.size());
    if (Outputs.isIceberg(table)) {
      String version = Files.readString(table.resolve("metadata/version-hint.text"));
      lab.record(
          Kelpline.NAME,
          scenario,
          METADATA,
          Files.size(table.resolve("metadata/v" + version + ".metadata.json")) / 1e3);
    }
  }
}
