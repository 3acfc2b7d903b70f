package io.kelpline.crash;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.core.store.Location;
import io.kelpline.servers.SeaweedServer;
import io.kelpline.tables.stage.Stages;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * One run with the Spark source: as {@link Run}, but each of two sinks must have every row once.
 */
final class SourceRun {
  private static final int WRITERS = 2;

  private final Plan plan;
  private final SeaweedServer weed;
  private final WorkFolder folder;
  private final Report report;
  private final Random seeds;
  private final Dealer dealer;
  private final Zone zone;
  private final Writings writings = new Writings(Lines.PLAIN);
  private final Sink parquet;
  private final Sink delta;

  /** A query, and what a reader has seen of its sink. */
  private final class Sink {
    final Query query;
    final TableSet checkpoint;
    final Judge judge = new Watcher(writings, report);
    final TableReader reader;
    volatile TableRows latest = new TableRows(-1);

    Sink(String name) {
      query = new Query(name, folder.resolve("queries"));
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

  SourceRun(Plan plan, SeaweedServer weed, Path root, Report report) throws IOException {
    this.plan = plan;
    this.weed = weed;
    this.report = report;
    folder = new WorkFolder(root);
    seeds = new Random(plan.seed());
    dealer = new Dealer(plan, seeds, 3);
    zone = new Zone(weed.filerAddress(), "/" + root.getFileName() + "/in", new TableSet("", 1));
    parquet = new Sink("parquet");
    delta = new Sink("delta");
  }

  /** Gives the sum over both sinks. The run has passed if the report has no problems. */
  Expectation.Difference perform() throws IOException, InterruptedException {
    try (var servers = new Servers(weed, folder, report)) {
      zone.put("_staging/.keep", new byte[1]);
      servers.keepUp();
      var spark = new StockSpark(folder, zone.source(), servers.kafka());
      Expectation expectation = loadUnderFaults(servers, spark);
      if (report.problems().isEmpty()) {
        report.note("every row has loaded; a last start must add none");
        try (Jvm last = spark.launch(/* ends= */ true)) {
          Patience.await("the last start to end", () -> !last.isAlive());
          Commands.requireSuccess(last);
        }
      }
      return count(parquet, expectation).plus(count(delta, expectation));
    }
  }

  private Commands commands(Sink sink, Servers servers) {
    return new Commands(sink.checkpoint, servers, folder, report, dealer::faultsGoOn, plan);
  }

  private Expectation loadUnderFaults(Servers servers, StockSpark spark)
      throws IOException, InterruptedException {
    Instant deadline = plan.length().isZero() ? Instant.MAX : Instant.now().plus(plan.length());
    var product =
        new Product(
            zone.source(),
            delta.checkpoint,
            Mode.PLAIN,
            servers,
            commands(delta, servers),
            folder,
            report);
    try (var notifiers = new Notifiers(product);
        var drivers = new QueryDrivers(spark, parquet.query, delta.query, report);
        var writers = new Threads(report);
        var threads = new Threads(report)) {
      for (int i = 0; i < WRITERS; i++) {
        var writer =
            new Writer(
                zone, writings, parquet.judge::hasSeen, report, new Random(seeds.nextLong()));
        writers.start("writer", whileFaultsGoOn(writer::step));
      }
      writers.start(
          "fickle writer",
          whileFaultsGoOn(
              new FickleWriter(zone, writings, report, new Random(seeds.nextLong()))::step));
      var heavy = new HeavyWriter(zone, writings, report, new Random(seeds.nextLong()));
      writers.start("heavy writer", () -> heavy.writeWhile(dealer::faultsGoOn));
      threads.start("reader", this::readOnAndOn);
      threads.start("servers", dealer.lane(servers, deadline, Fault.Part.FILER, Fault.Part.BROKER));
      threads.start("notifiers", dealer.lane(notifiers, deadline, Fault.Part.NOTIFIER));
      threads.start(
          "drivers", dealer.lane(drivers, deadline, Fault.Part.DRIVER, Fault.Part.EXECUTOR));
      writers.join();
      report.note("the faults and the writers have ended");
      Expectation expectation = Expectation.settle(writings, zone, report);
      for (Sink sink : List.of(parquet, delta)) {
        awaitEveryFile(sink, expectation, commands(sink, servers));
      }
      return expectation;
    }
  }

  private Threads.Job whileFaultsGoOn(Threads.Job step) {
    return () -> {
      while (dealer.faultsGoOn()) {
        step.run();
      }
    };
  }

  private void readOnAndOn() throws IOException, InterruptedException {
    while (true) {
      parquet.read();
      delta.read();
      Thread.sleep(3_000);
    }
  }

  private void awaitEveryFile(Sink sink, Expectation expectation, Commands commands)
      throws IOException, InterruptedException {
    Set<FileRecord> retried = new HashSet<>();
    Patience.Condition finished =
        () -> {
          Thread.sleep(1_000);
          var statuses = new Statuses(expectation, sink.history(), report);
          statuses.retryBlamed(retried, commands);
          return statuses.unfinished().isEmpty() && expectation.missingFrom(sink.latest).isEmpty();
        };
    if (!Patience.until(Instant.now().plus(Patience.LIMIT), finished)) {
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
