package io.kelpline.crash;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.crash.Fault.Part;
import io.kelpline.servers.SeaweedServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;

/** What a run has around the thing that loads: servers, writers, and the dealer of faults. */
final class Rig implements AutoCloseable {
  interface HistoryReader {
    List<FileRecord> read() throws IOException;
  }

  final Plan plan;
  final Report report;
  final WorkFolder folder;
  final TableSet tables;
  final FilerSet filers;
  final Servers servers;
  final Zone zone;
  final Writings writings;
  final Upgrade upgrade;

  private final Random seeds;
  private final Dealer dealer;
  private volatile Instant faultsBegan = Instant.now();

  /** Takes a new folder, whose name also keeps this run's files apart on the filer. */
  Rig(Plan plan, SeaweedServer weed, Path root, Report report)
      throws IOException, InterruptedException {
    this.plan = plan;
    this.report = report;
    folder = new WorkFolder(root);
    tables = TableSet.of(plan, weed, folder, String.valueOf(root.getFileName()));
    filers = new FilerSet(weed, plan.deployment().filers(), folder, report);
    servers = new Servers(filers, folder, report);
    zone = new Zone(filers, "/" + root.getFileName(), tables);
    writings = new Writings(plan.mode().lines);
    upgrade = new Upgrade(plan.deployment().upgrades(), plan.seed(), this::shareOfRun, report);
    seeds = new Random(plan.seed());
    dealer = new Dealer(plan, seeds, 3, this::isTimeToEnd);
  }

  private double shareOfRun() {
    return plan.extent()
        .shareAfter(Duration.between(faultsBegan, Instant.now()), report.faultsFired());
  }

  /** After a problem, more faults would only bury its traces. */
  private boolean isTimeToEnd() {
    return !plan.extent().isOneDeal()
        && (!report.problems().isEmpty() || (shareOfRun() >= 1 && upgrade.isComplete()));
  }

  boolean faultsGoOn() {
    return dealer.faultsGoOn();
  }

  /** Each user of chance has its own, so that their timing does not change what they draw. */
  Random nextRandom() {
    return new Random(seeds.nextLong());
  }

  void awaitServers() throws IOException, InterruptedException {
    zone.put("_staging/.keep", new byte[1]);
    servers.keepUp();
  }

  Commands commandsOn(TableSet target) {
    return new Commands(target, servers, folder, report, this::faultsGoOn, plan);
  }

  /** The ordinary ones, and the one of large and bad files. */
  void startWriters(Threads threads, int count, IntPredicate isLoaded) {
    boolean comesBack = !plan.deployment().cleaning().isOn();
    for (int i = 0; i < count; i++) {
      var writer = new Writer(zone, writings, comesBack, isLoaded, report, nextRandom());
      threads.start("writer", whileFaultsGoOn(writer::step));
    }
    var heavy = new HeavyWriter(zone, writings, report, nextRandom());
    if (plan.heavyFiles()) {
      threads.start("heavy writer", () -> heavy.writeWhile(this::faultsGoOn));
    }
  }

  Threads.Job whileFaultsGoOn(Threads.Job step) {
    return () -> {
      while (faultsGoOn()) {
        step.run();
      }
    };
  }

  void startFaults(Threads threads, Notifiers notifiers, Victim drivers) {
    faultsBegan = Instant.now();
    threads.start("servers", dealer.lane(servers, Part.FILER, Part.BROKER));
    threads.start("notifiers", dealer.lane(notifiers, Part.NOTIFIER));
    threads.start("drivers", dealer.lane(drivers, Part.DRIVER, Part.EXECUTOR));
  }

  /** Once the writers have ended. */
  Expectation settle() throws IOException, InterruptedException {
    report.note("the faults and the writers have ended");
    return new ReadBack(writings, zone, plan.deployment().cleaning(), report).settle();
  }

  /**
   * With no new start and so no new scan: what is running must find every file by itself.
   *
   * @return false if it has not in time
   */
  boolean awaitEveryFile(
      Expectation expectation, HistoryReader history, Commands commands, BooleanSupplier hasRows)
      throws IOException, InterruptedException {
    Set<FileRecord> retried = new HashSet<>();
    return Patience.until(
        Instant.now().plus(Patience.LIMIT),
        () -> {
          Thread.sleep(1_000);
          var statuses = new Statuses(expectation, history.read(), report);
          statuses.retryBlamed(retried, commands);
          return statuses.unfinished().isEmpty() && hasRows.getAsBoolean();
        });
  }

  @Override
  public void close() {
    servers.close();
    filers.close();
  }
}
