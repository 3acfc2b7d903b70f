package io.kelpline.crash;

import java.io.IOException;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One run: writers, faults and a reader side by side, then a quiet end and the count. */
final class Run {
  private static final int WRITERS = 3;

  private final Rig rig;
  private final Plan plan;
  private final Report report;
  private final Product product;
  private final Judge judge;
  private volatile TableRows latest = new TableRows(-1);

  Run(Rig rig) {
    this.rig = rig;
    plan = rig.plan;
    report = rig.report;
    product = new Product(rig, rig.tables, rig.commandsOn(rig.tables));
    judge = Judge.of(plan.mode(), rig.tables, rig.writings, report);
  }

  /** The run has passed if the report has no problems. */
  Expectation.Difference perform()
      throws IOException, InterruptedException, ClassNotFoundException {
    for (Site site : Site.values()) {
      site.requireInProduct();
    }
    rig.awaitServers();
    Expectation expectation = loadUnderFaults();
    if (report.problems().isEmpty()) {
      startOnceMore();
    }
    if (report.problems().isEmpty()) {
      audit();
    }
    TableRows rows = new TableReader(rig.tables, plan.mode()).read();
    judge.judge(rows);
    new Statuses(expectation, product.history().records(), report).judge();
    Expectation.Difference difference = judge.difference(expectation, rows);
    if (!difference.isNone()) {
      report.problem("the table differs from the writers' record: " + difference);
    }
    judgeDeployment(expectation, rows);
    return difference;
  }

  private Expectation loadUnderFaults() throws IOException, InterruptedException {
    try (var notifiers = new Notifiers(product);
        var drivers = new Drivers(product, plan);
        var writers = new Threads(report);
        var threads = new Threads(report)) {
      rig.startWriters(writers, WRITERS, judge::hasSeen);
      var stage = new Stage(product, rig.zone, () -> latest, rig::faultsGoOn);
      var scenarios = new Scenarios(plan, stage, rig.writings, rig.nextRandom());
      writers.start("scenarios", () -> playOnceUpgraded(scenarios, drivers));
      threads.start("reader", this::read);
      rig.startFaults(threads, notifiers, drivers);
      writers.join();
      Expectation expectation = rig.settle();
      if (!rig.awaitEveryFile(
          expectation,
          () -> product.history().records(),
          product.commands(),
          () -> judge.missing(expectation, latest).isEmpty())) {
        report.problem("the running pipeline did not finish every file");
        judge.missing(expectation, latest).forEach(file -> report.problem(file + " did not load"));
      }
      return expectation;
    }
  }

  /** Release 0.1.0 holds no file, and has few of the commands. */
  private void playOnceUpgraded(Scenarios scenarios, Drivers drivers)
      throws IOException, InterruptedException {
    Patience.until(Instant.MAX, () -> rig.upgrade.isComplete() || !rig.faultsGoOn());
    if (rig.upgrade.isComplete()) {
      scenarios.play(drivers::wantedScenario);
    }
  }

  private void judgeDeployment(Expectation expectation, TableRows rows)
      throws IOException, InterruptedException {
    Cleaning cleaning = plan.deployment().cleaning();
    if (cleaning.isOn()) {
      Whereabouts.read(cleaning, rig.zone, report)
          .judge(expectation, rig.writings.lines(), judge.missing(expectation, rows));
    }
    if (rig.filers.areMany()) {
      for (String kind : List.of(Product.NOTIFIER, Product.DRIVER)) {
        FailOvers.judge(kind, rig.folder.logsOf(kind), report);
      }
    }
  }

  private void read() throws IOException, InterruptedException {
    var reader = new TableReader(rig.tables, plan.mode());
    while (true) {
      Instant began = Instant.now();
      try {
        TableRows rows = reader.read();
        if (!rows.equals(latest)) {
          judge.judge(rows);
          latest = rows;
          rig.upgrade.sawInTable(rows.files().size());
        }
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
  private void audit() throws IOException, InterruptedException {
    Set<Integer> audited = new HashSet<>();
    for (RowStates rows : rig.writings.scenarios()) {
      if (rows.scenario().isTableWide() && audited.add(rig.tables.numberOf(rows.id()))) {
        Jvm audit = product.commands().attempt(rows.id(), "audit");
        if (audit.exitCode() != 0) {
          report.problem("the last audit failed: " + audit.lastWords());
        }
      }
    }
  }

  /** A file that the ledger has forgotten would load twice only at the next start. */
  private void startOnceMore() throws IOException, InterruptedException {
    report.note("every row has loaded; a last start must add none");
    try (Jvm driver = Debugger.start(product::driverOnce, plan, Release.CHECKOUT).jvm()) {
      Patience.await("the last start to end", () -> !driver.isAlive());
      if (driver.exitCode() != 0) {
        report.problem("the last start failed: " + driver.lastWords());
      }
    }
  }
}
