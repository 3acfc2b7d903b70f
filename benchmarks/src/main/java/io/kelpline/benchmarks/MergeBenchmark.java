package io.kelpline.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import io.kelpline.core.ScratchFolder;
import io.kelpline.core.options.Options;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.ingest.spark.SparkSessions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;

/** From a change file's close to its commit, one file at a time, in a table of 10 million keys. */
final class MergeBenchmark {
  private static final String REWRITING = "MERGE";
  private static final String MARKING = "MERGE with deletion vectors";
  private static final String CHECKSUM = "checksum";
  private static final String AT_THE_END = "the table at the end";

  /**
   * Files of one kind.
   *
   * @param latest among how many of the newest keys they change rows
   * @param lead how many times lower our latency should be
   */
  private record Scenario(String name, int rows, long latest, int untimed, int timed, int lead) {}

  private static final List<Scenario> SCENARIOS =
      List.of(
          new Scenario("1,000 recent keys", 1_000, 100_000, 12, 11, 5),
          new Scenario("1,000 scattered keys", 1_000, Long.MAX_VALUE, 1, 3, 1),
          new Scenario("1,000,000 scattered keys", 1_000_000, Long.MAX_VALUE, 0, 3, 1));

  private MergeBenchmark() {}

  static void run(Comparison run, ChangeFiles.Keys keys) throws Exception {
    int orders = run.sized(1_000_000, 10_000_000);
    ChangeFiles.snapshot(run.inputs(), keys, orders);
    run.trial("4g", lab -> ours(lab, keys, orders));
    run.trial("4g", lab -> theirs(lab, MARKING, keys, orders));
    run.trial("4g", lab -> theirs(lab, REWRITING, keys, orders));
    for (String peer : List.of(MARKING, REWRITING)) {
      checkState(
          run.ratio(peer, Kelpline.NAME, AT_THE_END, CHECKSUM) == 1, "%s has other rows", peer);
    }
    for (Scenario scenario : SCENARIOS) {
      double lead =
          Math.min(
              run.ratio(MARKING, Kelpline.NAME, scenario.name, Trickle.P50),
              run.ratio(REWRITING, Kelpline.NAME, scenario.name, Trickle.P50));
      run.target(
          Target.atLeast(
              scenario.lead, "the faster MERGE's p50 over ours, " + scenario.name, lead));
    }
    run.chart(Trickle.P50);
  }

  private static void ours(Lab lab, ChangeFiles.Keys keys, int orders) throws Exception {
    Path source = lab.newFolder();
    Path table = lab.newFolder();
    try (Stream<Path> snapshot = Files.list(ChangeFiles.snapshot(lab.inputs(), keys, orders))) {
      for (Path file : snapshot.toList()) {
        Files.createLink(source.resolve(file.getFileName()), file);
      }
    }
    Options options =
        Kelpline.EAGER
            .with("schema", keys.schema())
            .with("mergeKeys", "id")
            .with("sequenceBy", "seq")
            .with("deleteWhen", "op = 'D'");
    PipelineSpec spec = Kelpline.spec(source.toString(), table, options);
    try (var kelpline = new Kelpline()) {
      lab.record(Kelpline.NAME, "the snapshot", "s", kelpline.once(spec, orders).seconds());
      try (Kelpline.Running running = kelpline.start(spec, (files, at) -> {})) {
        Lab.await("the first scan", running::hasScanned);
        measure(lab, Kelpline.NAME, new ChangeFiles(keys, orders), source, table, () -> {});
      }
    }
    try (var scratch = ScratchFolder.create();
        SparkSession spark = SparkSessions.forQueries(Options.defaults(), scratch)) {
      recordChecksum(lab, Kelpline.NAME, spark, table);
    }
  }

  private static void theirs(Lab lab, String side, ChangeFiles.Keys keys, int orders)
      throws Exception {
    Path source = lab.newFolder();
    Path table = lab.newFolder();
    try (var peer = new SparkMerge(keys, table)) {
      peer.create(ChangeFiles.snapshot(lab.inputs(), keys, orders), side.equals(MARKING));
      StreamingQuery query = peer.start(source, lab.newFolder());
      measure(lab, side, new ChangeFiles(keys, orders), source, table, query::processAllAvailable);
      query.stop();
      recordChecksum(lab, side, peer.spark(), table);
    }
  }

  /** Each file finds the side idle. */
  private static void measure(
      Lab lab, String side, ChangeFiles changes, Path source, Path table, Runnable awaitIdle)
      throws Exception {
    Path staged = lab.newFolder().resolve("staged");
    int number = 0;
    try (Commits commits = Commits.ofTable(table)) {
      for (Scenario scenario : SCENARIOS) {
        var latencies = new Samples();
        for (int file = -scenario.untimed; file < scenario.timed; file++) {
          changes.write(staged, scenario.rows, scenario.latest);
          long closed = System.nanoTime();
          Files.move(
              staged,
              source.resolve("changes-" + number++ + ".json"),
              StandardCopyOption.ATOMIC_MOVE);
          // It throws if the side has failed. The commit is timed by a thread of its own.
          awaitIdle.run();
          long committed = commits.awaitRows();
          if (file >= 0) {
            latencies.add(committed - closed);
          }
          awaitIdle.run();
        }
        lab.record(side, scenario.name, Trickle.P50, latencies.millis(50));
      }
    }
  }

  private static void recordChecksum(Lab lab, String side, SparkSession spark, Path table) {
    long sum =
        spark
            .sql("SELECT sum(abs(xxhash64(id, seq, note) % 1000003)) FROM delta.`" + table + "`")
            .first()
            .getLong(0);
    lab.record(side, AT_THE_END, CHECKSUM, (double) sum);
  }
}
