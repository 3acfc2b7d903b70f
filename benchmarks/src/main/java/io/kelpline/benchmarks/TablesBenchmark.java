package io.kelpline.benchmarks;

import io.kelpline.servers.SeaweedServer;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;

/**
 * {@code kelpline run} with 100 tables under {@code tablePerFolder}, beside a lone pipeline that
 * gets the same files at the same pace.
 */
final class TablesBenchmark {
  private static final int MANY = 100;
  private static final String ONE_TABLE = "1 table";
  private static final String MANY_TABLES = MANY + " tables";
  private static final String TRICKLE = "20 files a second";
  private static final String IDLE = "idle";
  private static final String BURST = "after a burst";
  private static final String FLOOD = "beside a flooded table";
  private static final String CORES = "cores";
  private static final String LIVE_HEAP = "MB of live heap";
  private static final String OUTSIDE_HEAP = "MB outside the heap at most";
  // All of it is resident from the start, so the rest of the resident memory is native.
  private static final String HEAP = "-Xms2g -Xmx2g -XX:+AlwaysPreTouch";
  private static final double HEAP_MEGABYTES = (2L << 30) / 1e6;

  private record Sizes(int warmUpSeconds, int seconds, int idleSeconds, int burstFiles)
      implements Serializable {}

  private interface Store extends Serializable {
    /** A folder below the root of this trial's SOURCE, or with "" that root. */
    Landing folder(Path local, String name) throws IOException;
  }

  private TablesBenchmark() {}

  static void onAFolder(Comparison run) throws Exception {
    compare(
        run,
        run.sized(5_000, 50_000),
        (local, name) -> new Landing.Local(Files.createDirectories(local.resolve(name)), 0));
  }

  static void onAFiler(Comparison run) throws Exception {
    try (Lab shared = run.lab();
        SeaweedServer server = FilerFolder.startServer(shared)) {
      run.note(FilerFolder.describe(server));
      String filer = server.filerAddress();
      // One writer uploads far fewer files a second than it can write to a disk.
      compare(
          run,
          run.sized(500, 5_000),
          (local, name) -> new FilerFolder(filer, local.resolve(name).toString(), 0));
    }
  }

  private static void compare(Comparison run, int burstFiles, Store store) throws Exception {
    var sizes = new Sizes(run.sized(30, 120), run.sized(15, 60), run.sized(10, 60), burstFiles);
    run.trial("512m", lab -> measure(lab, ONE_TABLE, 1, store, sizes));
    run.trial("512m", lab -> measure(lab, MANY_TABLES, MANY, store, sizes));
    run.target(
        Target.atMost(
            1.5,
            "the p50 of 100 tables over that of one",
            run.ratio(MANY_TABLES, ONE_TABLE, TRICKLE, Trickle.P50)));
    run.target(Target.atMost(0.1, "100 idle tables' cores", run.value(MANY_TABLES, IDLE, CORES)));
    run.target(
        Target.atMost(
            HEAP_MEGABYTES / 2,
            "100 tables' MB of live heap",
            run.value(MANY_TABLES, BURST, LIVE_HEAP)));
    run.chart(Trickle.P50, Trickle.P99, CORES, LIVE_HEAP, OUTSIDE_HEAP);
  }

  private static void measure(Lab lab, String side, int count, Store store, Sizes sizes)
      throws Exception {
    Path source = lab.newFolder();
    Path lake = lab.newFolder();
    List<Landing> folders = new ArrayList<>();
    List<Path> tables = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      folders.add(store.folder(source, "t" + i));
      tables.add(lake.resolve("t" + i));
      folders.get(i).send(i);
    }
    long began = System.nanoTime();
    try (RunProcess process =
        count == 1
            ? new RunProcess(folders.get(0).address(), tables.get(0), HEAP)
            : new RunProcess(
                store.folder(source, "").address(), lake, HEAP, "-o", "tablePerFolder=true")) {
      for (Path table : tables) {
        Lab.await("the first files", () -> process.isRunning() && Outputs.hasData(table));
      }
      lab.record(side, "start", "s until each table has data", Lab.secondsSince(began));

      var random = new SplittableRandom(1);
      var trickle = new Trickle(file -> folders.get(random.nextInt(count)).send(file));
      try (Commits commits = Commits.ofDeltaTables(tables)) {
        var unusedWarmUp = trickle.measure(commits, sizes.warmUpSeconds());
        lab.record(side, TRICKLE, trickle.measure(commits, sizes.seconds()));

        TimeUnit.SECONDS.sleep(sizes.idleSeconds());
        lab.record(side, IDLE, CORES, process.cores(sizes.idleSeconds()));
        lab.record(side, IDLE, "threads", (double) process.threads());
        recordMemory(lab, side, IDLE, process);

        int before = trickle.sent();
        began = System.nanoTime();
        for (int i = 0; i < sizes.burstFiles(); i++) {
          trickle.sendOne();
        }
        var unusedBurst = trickle.latencies(commits, before);
        lab.record(side, BURST, "s for the burst", (commits.lastAt() - began) / 1e9);
        recordMemory(lab, side, BURST, process);

        if (count > 1) {
          var flood = new Flood(store.folder(source, "flooded"));
          try (flood) {
            lab.record(side, FLOOD, trickle.measure(commits, sizes.seconds()));
          }
          lab.record(side, FLOOD, "files/s into that table", flood.filesPerSecond());
          flood.awaitIn(lake.resolve("flooded"));
          recordMemory(lab, side, FLOOD, process);
        }
      }
      List<Path> dataFiles = new ArrayList<>();
      for (Path table : tables) {
        dataFiles.addAll(Outputs.live(table));
      }
      Outputs.requireRows(trickle.rows() + (long) count * Events.ROWS_PER_SMALL_FILE, dataFiles);
    }
  }

  private static void recordMemory(Lab lab, String side, String scenario, RunProcess process)
      throws IOException {
    lab.record(side, scenario, OUTSIDE_HEAP, process.peakResidentMegabytes() - HEAP_MEGABYTES);
    lab.record(side, scenario, LIVE_HEAP, process.liveHeapMegabytes());
  }
}
