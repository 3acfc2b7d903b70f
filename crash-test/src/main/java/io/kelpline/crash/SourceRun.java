package io.kelpline.crash;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.core.store.Location;
import io.kelpline.tables.stage.Stages;
import java.io.IOException;
import java.util.List;

/**
 * One run with the Spark source: as {@link Run}, but each of two sinks must have every row once.
 */
final class SourceRun {
  private static final int WRITERS = 2;

  private final Rig rig;
  private final Report report;
  private final Sink parquet;
  private final Sink delta;

  /** A query, and what a reader has seen of its sink. */
  private final class Sink {
    final Query query;
    final TableSet checkpoint;
    final Judge judge = new Watcher(rig.writings, report);
    final TableReader reader;
    volatile TableRows latest = new TableRows(-1);

    Sink(String name) {
      query = new Query(name, rig.folder.resolve("queries"));
      checkpoint = new TableSet(query.checkpoint().toString(), 1);
      reader = new TableReader(new TableSet(query.table().toString(), 1), Mode.PLAIN);
    }

    synchronized void read() throws IOException {
      latest = query.read(reader);
      judge.judge(latest);
    }

    List<FileRecord> history() throws IOException {
      return Product.historyOf(
              new TableSet(
                  Stages.of(Location.parse("TABLE", checkpoint.root() + "/sources/0")).toString(),
                  1),
              0)
          .records();
    }
  }

  SourceRun(Rig rig) {
    this.rig = rig;
    report = rig.report;
    parquet = new Sink("parquet");
    delta = new Sink("delta");
  }

  /** Gives the sum over both sinks. The run has passed if the report has no problems. */
  Expectation.Difference perform() throws IOException, InterruptedException {
    rig.awaitServers();
    var spark = new StockSpark(rig.folder, rig.zone.source(), rig.servers.kafka());
    Expectation expectation = loadUnderFaults(spark);
    if (report.problems().isEmpty()) {
      report.note("every row has loaded; a last start must add none");
      try (Jvm last = spark.launch(/* ends= */ true)) {
        Patience.await("the last start to end", () -> !last.isAlive());
        Commands.requireSuccess(last);
      }
    }
    return count(parquet, expectation).plus(count(delta, expectation));
  }

  private Expectation loadUnderFaults(StockSpark spark) throws IOException, InterruptedException {
    var product = new Product(rig, delta.checkpoint, rig.commandsOn(delta.checkpoint));
    try (var notifiers = new Notifiers(product);
        var drivers = new QueryDrivers(spark, parquet.query, delta.query, report);
        var writers = new Threads(report);
        var threads = new Threads(report)) {
      rig.startWriters(writers, WRITERS, parquet.judge::hasSeen);
      var fickle = new FickleWriter(rig.zone, rig.writings, report, rig.nextRandom());
      writers.start("fickle writer", rig.whileFaultsGoOn(fickle::step));
      threads.start("reader", this::readOnAndOn);
      rig.startFaults(threads, notifiers, drivers);
      writers.join();
      Expectation expectation = rig.settle();
      awaitEveryFile(parquet, expectation);
      awaitEveryFile(delta, expectation);
      return expectation;
    }
  }

  private void readOnAndOn() throws IOException, InterruptedException {
    while (true) {
      parquet.read();
      delta.read();
      Thread.sleep(3_000);
    }
  }

  private void awaitEveryFile(Sink sink, Expectation expectation)
      throws IOException, InterruptedException {
    if (!rig.awaitEveryFile(
        expectation,
        sink::history,
        rig.commandsOn(sink.checkpoint),
        () -> expectation.missingFrom(sink.latest).isEmpty())) {
      report.problem("the running %s query did not finish every file".formatted(sink.query.sink()));
    }
  }

  private Expectation.Difference count(Sink sink, Expectation expectation) throws IOException {
    sink.read();
    List<FileRecord> history = sink.history();
    new Statuses(expectation, history, report).judge();
    Expectation.Difference difference = expectation.against(sink.latest);
    if (!difference.isNone()) {
      report.problem(
          "the %s sink differs from the writers' record: %s"
              .formatted(sink.query.sink(), difference));
    }
    // Also for files that are gone, of which the writers cannot say whether they were read.
    long recorded = history.stream().mapToLong(FileRecord::rows).sum();
    long delivered = sink.latest.files().stream().mapToLong(sink.latest::distinct).sum();
    if (recorded != delivered) {
      report.problem(
          "the %s sink has %d rows, and its history counts %d"
              .formatted(sink.query.sink(), delivered, recorded));
    }
    report.note(
        "the %s query ran %d batches".formatted(sink.query.sink(), sink.query.lastBatch() + 1));
    return difference;
  }
}
