package io.kelpline.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import io.kelpline.engine.commit.CommitListener;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Small files that arrive, at 20 a second, for as long as one large file takes to load. */
final class IsolationBenchmark {
  private static final String ALONE = "alone";
  private static final String WORST = "worst ms";
  private static final String LOAD = "seconds to load the large file";
  private static final int WARM_UP_MEGABYTES = 100;
  private static final int ALONE_SECONDS = 5;
  private static final int LEAD_IN_FILES = 40;
  private static final int LEAST_LOAD_SECONDS = 10;
  private static final int MOST_LOAD_SECONDS = 300;

  private interface Kind extends Serializable {
    LargeInput of(Inputs inputs, int megabytes) throws IOException, InterruptedException;
  }

  private IsolationBenchmark() {}

  // A longer load would flatter the ratio, so the full sizes take little over ten seconds.
  static void gzip(Comparison run) throws Exception {
    compare(run, "gzip", "4g", null, LargeInput::gzippedJson, run.sized(600, 2_500));
  }

  static void splittable(Comparison run) throws Exception {
    compare(
        run,
        "json",
        "4g",
        null,
        (inputs, size) -> LargeInput.of(inputs, "json", size),
        run.sized(600, 3_000));
  }

  /** An export comes again with one more row, and is compared in a heap of 1 GB. */
  static void redelivery(Comparison run) throws Exception {
    compare(
        run,
        "an export that comes again",
        "1g",
        (inputs, size) -> LargeInput.export(inputs, size, /* later= */ false),
        (inputs, size) -> LargeInput.export(inputs, size, /* later= */ true),
        run.sized(300, 1_000));
  }

  private static void compare(
      Comparison run, String name, String heap, @Nullable Kind earlier, Kind kind, int megabytes)
      throws Exception {
    String scenario = "beside %s MB of %s".formatted(Chart.number(megabytes), name);
    kind.of(run.inputs(), WARM_UP_MEGABYTES);
    kind.of(run.inputs(), megabytes);
    if (earlier != null) {
      earlier.of(run.inputs(), megabytes);
    }
    run.trial(
        heap,
        lab -> {
          try (var kelpline = new Kelpline()) {
            LargeInput first = kind.of(lab.inputs(), WARM_UP_MEGABYTES);
            kelpline.once(
                Kelpline.spec(first.folder().toString(), lab.newFolder(), Kelpline.EAGER),
                first.rows());
            LatencyBenchmark.warmUp(lab, kelpline);
            measure(
                lab,
                kelpline,
                scenario,
                earlier == null ? null : earlier.of(lab.inputs(), megabytes),
                kind.of(lab.inputs(), megabytes));
          }
        });
    double load = run.value(Kelpline.NAME, scenario, LOAD);
    if (load < LEAST_LOAD_SECONDS) {
      run.note(
          "The load took %s s, and the target is meant for one of %d s or more."
              .formatted(Chart.number(load), LEAST_LOAD_SECONDS));
    }
    double share = run.value(Kelpline.NAME, scenario, WORST) / 1e3 / load;
    run.target(Target.atMost(0.05, "the worst small file's latency over the load's time", share));
    run.chart(Trickle.P50, WORST, LOAD);
  }

  private static void measure(
      Lab lab, Kelpline kelpline, String scenario, @Nullable LargeInput earlier, LargeInput large)
      throws Exception {
    var landing = new Landing.Local(lab.newFolder(), 0);
    Path table = lab.newFolder();
    Path staged = Files.createLink(lab.newFolder().resolve("staged"), large.file());
    Path arrived = landing.folder().resolve(large.file().getFileName());
    var loaded = new AtomicBoolean();
    CommitListener listener =
        (files, at) -> {
          if (files.stream().anyMatch(file -> file.record().path().equals(arrived.toString()))) {
            loaded.set(true);
          }
        };
    var trickle = new Trickle(landing);
    try (Kelpline.Running running =
        kelpline.start(Kelpline.spec(landing.address(), table, Kelpline.EAGER), listener)) {
      Lab.await("the first scan", running::hasScanned);
      if (earlier != null) {
        long began = System.nanoTime();
        Files.createLink(arrived, earlier.file());
        Lab.await("the first delivery", () -> running.isRunning() && loaded.getAndSet(false));
        lab.record(
            Kelpline.NAME, scenario, "seconds to load the first delivery", Lab.secondsSince(began));
      }
      try (Commits commits = Commits.ofTable(table)) {
        record(lab, ALONE, trickle.measure(commits, ALONE_SECONDS));
        int before = trickle.sent() + LEAD_IN_FILES;
        trickle.sendWhile(() -> trickle.sent() < before);

        long closed = System.nanoTime();
        Files.move(staged, arrived, StandardCopyOption.ATOMIC_MOVE);
        trickle.sendWhile(
            () ->
                !loaded.get()
                    && running.isRunning()
                    && Lab.secondsSince(closed) < MOST_LOAD_SECONDS);
        checkState(loaded.get(), "The large file never landed");

        record(lab, scenario, trickle.latencies(commits, before));
        lab.record(Kelpline.NAME, scenario, "small files", trickle.sent() - before);
        lab.record(
            Kelpline.NAME,
            scenario,
            LOAD,
            (commits.awaitFile(earlier == null ? LargeInput.FILE_NUMBER : LargeInput.LATER)
                    - closed)
                / 1e9);
      }
      Outputs.requireRows(large.rows() + trickle.rows(), Outputs.live(table));
    }
  }

  private static void record(Lab lab, String scenario, Samples latencies) {
    lab.record(Kelpline.NAME, scenario, latencies);
    lab.record(Kelpline.NAME, scenario, WORST, latencies.millis(100));
  }
}
