package io.kelpline.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.kelpline.engine.spec.PipelineSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;

/** Small files are corrected in a table that upkeep has compacted, while new ones keep coming. */
final class ReplaceBenchmark {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int ROWS_PER_FILE = 500;
  private static final int FILES_PER_COMMIT = 4;
  private static final int CORRECTIONS = 20;
  private static final String ALONE = "alone";
  private static final String BESIDE = "beside corrections";
  private static final String CORRECTION = "a correction";
  private static final String WRITTEN = "MB written at most";
  private static final String WORST = "worst ms";

  private final Lab lab;
  private final int files;
  private final Landing.Local landing;
  private final List<Long> correctedIn = new CopyOnWriteArrayList<>();

  private ReplaceBenchmark(Lab lab, int files) throws IOException {
    this.lab = lab;
    this.files = files;
    landing = new Landing.Local(lab.newFolder(), 0);
  }

  static void run(Comparison run) throws Exception {
    int files = run.sized(4_000, 12_000);
    run.trial(
        "4g",
        lab -> {
          try (var kelpline = new Kelpline()) {
            new ReplaceBenchmark(lab, files).measure(kelpline);
          }
        });
    run.target(
        Target.atMost(
            4.5, "a correction's " + WRITTEN, run.value(Kelpline.NAME, CORRECTION, WRITTEN)));
    double wait =
        run.value(Kelpline.NAME, BESIDE, Trickle.P50)
            / run.value(Kelpline.NAME, CORRECTION, Trickle.P50);
    run.target(
        Target.atMost(0.25, "a new file's p50 over that of the corrections beside it", wait));
    run.chart(Trickle.P50, WORST, WRITTEN);
  }

  private void measure(Kelpline kelpline) throws Exception {
    Path table = lab.newFolder();
    PipelineSpec spec =
        Kelpline.spec(landing.address(), table, Kelpline.TYPED.with("onChange", "replace"));
    fill(kelpline, spec);
    lab.record(Kelpline.NAME, "the table", "live data files", Outputs.live(table).size());
    lab.record(
        Kelpline.NAME,
        "the table",
        "MB",
        Outputs.live(table).stream().mapToLong(file -> file.toFile().length()).sum() / 1e6);
    var trickle = new Trickle(landing);
    try (Kelpline.Running running =
            kelpline.start(
                spec,
                (landed, at) ->
                    landed.stream()
                        .filter(file -> file.record().sequence() > 0)
                        .forEach(file -> correctedIn.add(file.record().tableVersion())));
        Commits commits = Commits.ofTable(table)) {
      Lab.await("the first scan", running::hasScanned);
      long most = 0;
      for (int i = 0; i < CORRECTIONS; i++) {
        correct(2 * i);
        most = Math.max(most, addedIn(correctedIn.get(i), table));
      }
      lab.record(Kelpline.NAME, CORRECTION, WRITTEN, most / 1e6);
      record(ALONE, trickle.measure(commits, 10));
      var corrections =
          new FutureTask<>(
              () -> {
                var samples = new Samples();
                for (int i = 0; i < CORRECTIONS; i++) {
                  samples.add(correct(2 * i + 1));
                }
                return samples;
              });
      int before = trickle.sent();
      new Thread(corrections, "corrections").start();
      trickle.sendWhile(() -> !corrections.isDone());
      record(BESIDE, trickle.latencies(commits, before));
      record(CORRECTION, corrections.get());
      Outputs.requireRows(
          (long) files * ROWS_PER_FILE - 2 * CORRECTIONS + trickle.rows(), Outputs.live(table));
    }
  }

  /** In small commits, so that it is upkeep which joins their rows. */
  private void fill(Kelpline kelpline, PipelineSpec spec) throws Exception {
    try (var driver = new Driver(kelpline, spec)) {
      for (int first = 0; first < files; first += FILES_PER_COMMIT) {
        String[] names = new String[FILES_PER_COMMIT];
        for (int i = 0; i < names.length; i++) {
          names[i] = Inputs.smallFileName(first + i);
          Files.write(landing.folder().resolve(names[i]), Events.json(first + i, ROWS_PER_FILE));
        }
        driver.ingest(List.of(names));
      }
    }
  }

  /**
   * Replaces one of files that lie evenly over the table, and gives the nanoseconds until it has
   * landed.
   */
  private long correct(int which) throws Exception {
    int file = which * (files / (2 * CORRECTIONS));
    Path staged =
        Files.write(
            lab.newFolder().resolve("staged"), Events.json(files + file, ROWS_PER_FILE - 1));
    int before = correctedIn.size();
    long start = System.nanoTime();
    Files.move(
        staged,
        landing.folder().resolve(Inputs.smallFileName(file)),
        StandardCopyOption.ATOMIC_MOVE);
    Lab.await("a correction", () -> correctedIn.size() > before);
    return System.nanoTime() - start;
  }

  /** The bytes of the data files that one commit brought. */
  private static long addedIn(long version, Path table) throws IOException {
    long bytes = 0;
    for (String action :
        Files.readAllLines(table.resolve("_delta_log/%020d.json".formatted(version)))) {
      bytes += JSON.readTree(action).path("add").path("size").asLong();
    }
    checkState(bytes > 0, "Version %s added nothing", version);
    return bytes;
  }

  private void record(String scenario, Samples latencies) {
    lab.record(Kelpline.NAME, scenario, Trickle.P50, latencies.millis(50));
    lab.record(Kelpline.NAME, scenario, WORST, latencies.millis(100));
  }
}
