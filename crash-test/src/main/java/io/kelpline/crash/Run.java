package io.kelpline.crash;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.servers.SeaweedServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;

/** One run: writers, faults and a reader side by side, then a quiet end and the count. */
final class Run {
  private static final int WRITERS = 3;

  private final Plan plan;
  private final SeaweedServer weed;
  private final WorkFolder folder;
  private final Report report;
  private final Random seeds;
  private final Zone zone;
  private final TableSet tables;
  private final Writings writings;
  private final Judge judge;
  private final Dealer dealer;
  private volatile TableRows latest = new TableRows(-1);

  /** Takes a new folder, whose name also keeps this run's files apart on the filer. */
  Run(Plan plan, SeaweedServer weed, Path root, Report report)
      throws IOException, InterruptedException {
    this.plan = plan;
    this.weed = weed;
    this.report = report;
    folder = new WorkFolder(root);
    seeds = new Random(plan.seed());
    dealer = new Dealer(plan, seeds, 3);
    tables = TableSet.of(plan, weed, folder, String.valueOf(root.getFileName()));
    zone = new Zone(weed.filerAddress(), "/" + root.getFileName() + "/in", tables);
    writings = new Writings(plan.mode().lines);
    judge = Judge.of(plan.mode(), tables, writings, report);
  }

  /** The run has passed if the report has no problems. */
  Expectation.Difference perform()
      throws IOException, InterruptedException, ClassNotFoundException {
    for (Site site : Site.values()) {
      site.requireInProduct();
    }
    try (var servers = new Servers(weed, folder, report)) {
      zone.put("_staging/.keep", new byte[1]);
      servers.keepUp();
      var commands = new Commands(tables, servers, folder, report, dealer::faultsGoOn, plan);
      var product =
          new Product(zone.source(), tables, plan.mode(), servers, commands, folder, report);
      Expectation expectation = loadUnderFaults(product);
      if (report.problems().isEmpty()) {
        startOnceMore(product);
      }
      if (report.problems().isEmpty()) {
        audit(commands);
      }
      TableRows rows = new TableReader(tables, plan.mode()).read();
      judge.judge(rows);
      new Statuses(expectation, product.history().records(), report).judge();
      Expectation.Difference difference = judge.difference(expectation, rows);
      if (!difference.isNone()) {
        report.problem("the table differs from the writers' record: " + difference);
      }
      return difference;
    }
  }

  private Expectation loadUnderFaults(Product product) throws IOException, InterruptedException {
    Instant deadline = plan.length().isZero() ? Instant.MAX : Instant.now().plus(plan.length());
    try (var notifiers = new Notifiers(product);
        var drivers = new Drivers(product, plan);
        var writers = new Threads(report);
        var threads = new Threads(report)) {
      for (int i = 0; i < WRITERS; i++) {
        var writer =
            new Writer(zone, writings, judge::hasSeen, report, new Random(seeds.nextLong()));
        writers.start(
            "writer",
            () -> {
              while (dealer.faultsGoOn()) {
                writer.step();
              }
            });
      }
      var heavy = new HeavyWriter(zone, writings, report, new Random(seeds.nextLong()));
      if (plan.heavyFiles()) {
        writers.start("heavy writer", () -> heavy.writeWhile(dealer::faultsGoOn));
      }
      var stage = new Stage(product, zone, () -> latest, dealer::faultsGoOn);
      var scenarios = new Scenarios(plan, stage, writings, new Random(seeds.nextLong()));
      writers.start("scenarios", () -> scenarios.play(drivers::wantedScenario));
      threads.start("reader", () -> read(product));
      threads.start(
          "servers", dealer.lane(product.servers(), deadline, Fault.Part.FILER, Fault.Part.BROKER));
      threads.start("notifiers", dealer.lane(notifiers, deadline, Fault.Part.NOTIFIER));
      threads.start("drivers", dealer.lane(drivers, deadline, Fault.Part.DRIVER));
      writers.join();
      report.note("the faults, the writers and the scenarios have ended");
      Expectation expectation = Expectation.settle(writings, zone, report);
      awaitEveryFile(product, expectation);
      return expectation;
    }
  }

  /** With no new start and so no new scan: the running pipeline must find every file by itself. */
  private void awaitEveryFile(Product product, Expectation expectation)
      throws IOException, InterruptedException {
    Set<FileRecord> retried = new HashSet<>();
    Patience.Condition finished =
        () -> {
          Thread.sleep(1_000);
          var statuses = new Statuses(expectation, product.history().records(), report);
          statuses.retryBlamed(retried, product.commands());
          return statuses.unfinished().isEmpty() && judge.missing(expectation, latest).isEmpty();
        };
    if (!Patience.until(Instant.now().plus(Patience.LIMIT), finished)) {
      report.problem("the running pipeline did not finish every file");
      judge.missing(expectation, latest).forEach(file -> report.problem(file + " did not load"));
    }
  }

  private void read(Product product) throws IOException, InterruptedException {
    var reader = new TableReader(tables, plan.mode());
    while (true) {
      Instant began = Instant.now();
      try {
        TableRows rows = reader.read();
        judge.judge(rows);
        latest = rows;
      } catch (IOException | RuntimeException e) {
        if (!product.mayHaveBeenCutOffSince(began)) {
          throw e;
        }
        report.count("reads that an outage cut off", "the reader was cut off: " + e);
      }
      Thread.sleep(1_000);
    }
  }

  /** What was accepted must still stand, and all else agree. Each audit costs a start of Spark. */
  private void audit(Commands commands) throws IOException, InterruptedException {
    Set<Integer> audited = new HashSet<>();
    for (RowStates rows : writings.scenarios()) {
      if (rows.scenario().isTableWide() && audited.add(tables.numberOf(rows.id()))) {
        Jvm audit = commands.attempt(rows.id(), "audit");
        if (audit.exitCode() != 0) {
          report.problem("the last audit failed: " + audit.lastWords());
        }
      }
    }
  }

  /** A file that the ledger has forgotten would load twice only at the next start. */
  private void startOnceMore(Product product) throws IOException, InterruptedException {
    report.note("every row has loaded; a last start must add none");
    try (Jvm driver = Debugger.start(product::driverOnce, plan).jvm()) {
      Patience.await("the last start to end", () -> !driver.isAlive());
      if (driver.exitCode() != 0) {
        report.problem("the last start failed: " + driver.lastWords());
      }
    }
  }
}
