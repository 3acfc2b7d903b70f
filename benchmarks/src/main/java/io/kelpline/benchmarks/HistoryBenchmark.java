package io.kelpline.benchmarks;

import static java.util.Objects.requireNonNull;

import io.kelpline.core.store.Fingerprint;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.tables.storage.IoCounters;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/** A large ledger beside an empty one, each in a new JVM with a heap of 1 GB and no local copy. */
final class HistoryBenchmark {
  private static final String START = "seconds from the JVM's start to a commit";
  private static final String BYTES = "checkpoint bytes written a batch";
  private static final String MEMORY = "peak resident MB";
  private static final int FILES_PER_FOLDER = 10_000;

  private HistoryBenchmark() {}

  static void run(Comparison run) throws Exception {
    int entries = run.sized(1_000_000, 10_000_000);
    int seconds = run.sized(15, 60);
    try (Lab shared = run.lab()) {
      Map<Integer, String> tables = new TreeMap<>();
      tables.put(0, shared.newFolder().toString());
      tables.put(entries, shared.newFolder().toString());
      run.trial(
          "1g",
          lab -> {
            for (var table : tables.entrySet()) {
              fill(lab, Path.of(table.getValue()), table.getKey());
            }
          });
      for (int size : tables.keySet()) {
        String table = requireNonNull(tables.get(size));
        run.trial(
            List.of("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch"),
            lab -> measure(lab, scenario(size), Path.of(table), seconds));
      }
    }
    requireWithin(run, entries, Trickle.P99, 1.2);
    requireWithin(run, entries, BYTES, 1.1);
    requireWithin(run, entries, START, 2);
    run.chart(Trickle.P50, Trickle.P99, BYTES, START, MEMORY);
  }

  /** With files that have since been deleted, and so need no room on disk. */
  private static void fill(Lab lab, Path table, int entries) throws Exception {
    String source = Landing.Local.withHistory(lab, 0).address();
    var random = new SplittableRandom(1);
    PipelineSpec spec = Kelpline.spec(source, table, Kelpline.EAGER);
    loadFirstFile(spec);
    try (var kelpline = new Kelpline();
        var driver = new Driver(kelpline, spec)) {
      driver.remember(
          entries,
          file -> {
            var id = new UUID(random.nextLong(), random.nextLong());
            String path =
                source + "/hour=" + (1_000_000 + file / FILES_PER_FOLDER) + "/" + id + ".json";
            return Driver.loaded(
                    path,
                    Fingerprint.of(random.nextLong()),
                    Fingerprint.of(random.nextLong()),
                    random.nextInt(8_000))
                .withGoneAt(Instant.now());
          });
    }
  }

  /** Like any table with a history, it has then chosen its format and columns. */
  private static void loadFirstFile(PipelineSpec spec) throws Exception {
    Path file = Path.of(spec.source().path(), Inputs.smallFileName(0));
    try (var kelpline = new Kelpline()) {
      Files.write(file, Events.smallFile(0));
      kelpline.once(spec, Events.ROWS_PER_SMALL_FILE);
    } finally {
      Files.deleteIfExists(file);
    }
  }

  private static void measure(Lab lab, String scenario, Path table, int seconds) throws Exception {
    Landing landing = Landing.Local.withHistory(lab, 0);
    var trickle = new Trickle(landing);
    var batches = new AtomicLong();
    PipelineSpec spec = Kelpline.spec(landing.address(), table, Kelpline.EAGER);
    try (var kelpline = new Kelpline();
        Kelpline.Running running = kelpline.start(spec, (files, at) -> batches.incrementAndGet());
        Commits commits = Commits.ofTable(table)) {
      trickle.sendWhile(() -> batches.get() == 0 && running.isRunning());
      lab.record(
          Kelpline.NAME, scenario, START, ManagementFactory.getRuntimeMXBean().getUptime() / 1e3);
      trickle.measure(commits, LatencyBenchmark.WARM_UP_SECONDS);
      Lab.await("the first scan", running::hasScanned);
      long bytesBefore = checkpointBytes(running);
      long batchesBefore = batches.get();
      lab.record(Kelpline.NAME, scenario, trickle.measure(commits, seconds));
      double bytes = (double) (checkpointBytes(running) - bytesBefore);
      lab.record(Kelpline.NAME, scenario, BYTES, bytes / (batches.get() - batchesBefore));
      lab.record(Kelpline.NAME, scenario, MEMORY, Lab.peakResidentMegabytes());
      Outputs.requireRows(Events.ROWS_PER_SMALL_FILE + trickle.rows(), Outputs.live(table));
    } finally {
      landing.reset();
    }
  }

  private static long checkpointBytes(Kelpline.Running running) {
    return running.pipeline().io().stream()
        .filter(io -> io.purpose() == IoCounters.Purpose.CHECKPOINT)
        .mapToLong(io -> io.total().bytesWritten())
        .sum();
  }

  private static void requireWithin(Comparison run, int entries, String measure, double times) {
    double ratio =
        run.value(Kelpline.NAME, scenario(entries), measure)
            / run.value(Kelpline.NAME, scenario(0), measure);
    run.target(Target.atMost(times, measure + " over an empty ledger's", ratio));
  }

  private static String scenario(int entries) {
    return Chart.number(entries) + " entries";
  }
}
