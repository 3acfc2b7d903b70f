package io.kelpline.benchmarks;

import com.google.common.collect.Iterables;
import io.kelpline.core.notice.Notice;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.spec.PipelineSpec;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** Many small files that are there before the start. */
final class BacklogBenchmark {
  static final String RATE = "files/s";
  private static final int WARM_UP_FILES = 10_000;
  private static final String BACKFILL = "during a backfill";
  private static final String BATCH = "mean batch ms";

  private BacklogBenchmark() {}

  static void throughput(Comparison run) throws Exception {
    int files = run.sized(WARM_UP_FILES, 100_000);
    String cold = scenario(files) + " in a new JVM";
    run.inputs().smallFiles(files);
    run.trial(
        "4g",
        lab -> {
          try (var kelpline = new Kelpline()) {
            lab.record(Kelpline.NAME, cold, RATE, ours(lab, kelpline, files));
            lab.record(
                Kelpline.NAME,
                scenario(files),
                RATE,
                Lab.medianOfThree(() -> ours(lab, kelpline, files)));
          }
        });
    run.trial(
        "4g",
        lab -> {
          try (var peer = new FileSource(lab)) {
            lab.record(FileSource.TUNED, cold, RATE, theirs(lab, peer, files));
            lab.record(
                FileSource.TUNED,
                scenario(files),
                RATE,
                Lab.medianOfThree(() -> theirs(lab, peer, files)));
            peer.dropTuning();
            // At its pace, the whole backlog would take minutes.
            lab.record(FileSource.DEFAULT, scenario(1_000), RATE, theirs(lab, peer, 1_000));
          }
        });
    double lead = run.ratio(Kelpline.NAME, FileSource.TUNED, scenario(files), RATE);
    run.target(Target.atLeast(5, "our files/s over the tuned file source's", lead));
    run.target(
        Target.atLeast(
            3, "the same in a new JVM", run.ratio(Kelpline.NAME, FileSource.TUNED, cold, RATE)));
    run.chart(RATE);
  }

  static double ours(Lab lab, Kelpline kelpline, int files) throws Exception {
    String source = Landing.Local.withHistory(lab, files).address();
    PipelineSpec spec = Kelpline.spec(source, lab.newFolder(), Kelpline.TYPED);
    return files / kelpline.once(spec, rows(files)).seconds();
  }

  private static double theirs(Lab lab, FileSource peer, int files) throws Exception {
    String source = Landing.Local.withHistory(lab, files).address();
    return files / peer.once(source, lab.newFolder(), Map.of(), rows(files));
  }

  static void liveFirst(Comparison run) throws Exception {
    int files = run.sized(50_000, 100_000);
    run.inputs().smallFiles(files);
    run.trial(
        "4g",
        lab -> {
          try (var kelpline = new Kelpline()) {
            ours(lab, kelpline, WARM_UP_FILES);
            // That ran no query on the topic.
            Landing empty = Landing.Local.withHistory(lab, 0);
            var unused =
                kelpline.trickle(
                    Kelpline.spec(empty.address(), lab.newFolder(), Kelpline.EAGER),
                    empty,
                    1,
                    (landed, at) -> {});
            duringABackfill(lab, kelpline, Landing.Local.withHistory(lab, files));
          }
        });
    double batches =
        run.value(Kelpline.NAME, BACKFILL, Trickle.P99) / run.value(Kelpline.NAME, BACKFILL, BATCH);
    run.target(Target.atMost(2, "new files' p99, in batches", batches));
    run.chart(Trickle.P50, Trickle.P99, BATCH);
  }

  private static void duringABackfill(Lab lab, Kelpline kelpline, Landing landing)
      throws Exception {
    Path table = lab.newFolder();
    PipelineSpec spec = Kelpline.spec(landing.address(), table, Kelpline.EAGER);
    List<Instant> backfillCommits = new CopyOnWriteArrayList<>();
    CommitListener listener =
        (landed, at) -> {
          if (landed.stream().anyMatch(file -> file.notice().foundBy() == Notice.FoundBy.SCAN)) {
            backfillCommits.add(at);
          }
        };
    var trickle = new Trickle(landing);
    try (Kelpline.Running running = kelpline.start(spec, listener)) {
      Lab.await("the first batch", () -> running.hasScanned() || !backfillCommits.isEmpty());
      try (Commits commits = Commits.ofTable(table)) {
        trickle.sendWhile(() -> !running.hasScanned());
        lab.record(Kelpline.NAME, BACKFILL, trickle.latencies(commits, 0));
      }
      Outputs.requireRows(rows(landing.history()) + trickle.rows(), Outputs.live(table));
    } finally {
      landing.reset();
    }
    Duration all = Duration.between(backfillCommits.get(0), Iterables.getLast(backfillCommits));
    lab.record(Kelpline.NAME, BACKFILL, BATCH, all.toMillis() / (backfillCommits.size() - 1.0));
    lab.record(Kelpline.NAME, BACKFILL, "new files", trickle.sent());
  }

  static long rows(int files) {
    return (long) files * Events.ROWS_PER_SMALL_FILE;
  }

  static String scenario(int files) {
    return Chart.number(files) + " files";
  }
}
