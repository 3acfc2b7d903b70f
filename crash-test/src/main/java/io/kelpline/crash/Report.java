package io.kelpline.crash;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import java.io.PrintStream;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What happens in a run: told as it happens, and added up at the end. */
final class Report {
  private static final int MOST_LISTED = 10;

  private final PrintStream timeline;
  private final Multiset<Fault> faults = HashMultiset.create();
  private final Multiset<String> writes = TreeMultiset.create();
  private final Multiset<Scenario> scenarios = HashMultiset.create();
  private final Multiset<String> commands = TreeMultiset.create();
  private final Multiset<String> others = TreeMultiset.create();
  private final List<String> lostByFiler = new ArrayList<>();
  private final List<Instant> driversLost = new ArrayList<>();
  private final List<String> problems = new ArrayList<>();

  Report(PrintStream timeline) {
    this.timeline = timeline;
  }

  /** By the clock, as in the processes' own logs. */
  void note(String text) {
    timeline.printf("%tT %s%n", LocalTime.now(ZoneId.systemDefault()), text);
  }

  synchronized void fired(Fault fault) {
    faults.add(fault);
    boolean reads = fault.part() == Fault.Part.DRIVER || fault.part() == Fault.Part.EXECUTOR;
    if (reads && fault.blow() != Fault.Blow.FROZEN) {
      driversLost.add(Instant.now());
    }
    note(fault.toString());
  }

  /** How many were killed or replaced. */
  synchronized long driversLostBetween(Instant from, Instant to) {
    return driversLost.stream().filter(at -> at.isAfter(from) && at.isBefore(to)).count();
  }

  synchronized int timesWritten(String kind) {
    return writes.count(kind);
  }

  synchronized void wrote(String kind) {
    writes.add(kind);
  }

  synchronized void played(RowStates rows) {
    scenarios.add(rows.scenario());
    note(rows + " has ended");
  }

  synchronized int timesPlayed(Scenario scenario) {
    return scenarios.count(scenario);
  }

  synchronized void ran(String command) {
    commands.add(command);
  }

  synchronized void tally(String kind) {
    tally(kind, 1);
  }

  synchronized void tally(String kind, int count) {
    others.add(kind, count);
  }

  synchronized void count(String kind, String detail) {
    tally(kind);
    note(detail);
  }

  synchronized void lostByFiler(String file) {
    lostByFiler.add(file);
  }

  /** Fails the run. */
  synchronized void problem(String text) {
    problems.add(text);
    if (problems.size() <= MOST_LISTED) {
      note("PROBLEM: " + text);
    }
  }

  synchronized List<String> problems() {
    return List.copyOf(problems);
  }

  synchronized int faultsFired() {
    return faults.size();
  }

  synchronized int timesFired(Fault fault) {
    return faults.count(fault);
  }

  synchronized void print(PrintStream out, Plan plan, Expectation.Difference rows) {
    out.println("Faults");
    Stream.concat(plan.faults().stream(), faults.stream())
        .distinct()
        .forEach(fault -> line(out, faults.count(fault), fault));
    line(out, faults.size(), "in all");
    line(
        out,
        faults.stream().filter(fault -> fault.part() == Fault.Part.DRIVER).count(),
        "of them on a driver");
    out.println("Acknowledged writes");
    writes.forEachEntry((kind, count) -> line(out, count, kind));
    out.println("Scenarios played to their end");
    plan.scenarios().forEach(scenario -> line(out, scenarios.count(scenario), scenario.words));
    line(out, scenarios.size(), "in all");
    out.println("Commands run to their end");
    commands.forEachEntry((command, count) -> line(out, count, command));
    out.println("On the way");
    others.forEachEntry((kind, count) -> line(out, count, kind));
    line(out, lostByFiler.size(), "acknowledged files that a filer itself lost");
    list(out, lostByFiler);
    out.println("Rows");
    line(out, rows.expected(), "expected");
    line(out, rows.lost(), "lost");
    line(out, rows.doubled(), "doubled");
    line(out, rows.stray(), "stray");
    out.printf("%s with seed %d%n", problems.isEmpty() ? "PASSED" : "FAILED", plan.seed());
    list(out, problems);
  }

  private static void line(PrintStream out, long count, Object what) {
    out.printf(Locale.ROOT, "%,11d  %s%n", count, what);
  }

  private static void list(PrintStream out, List<String> items) {
    items.stream().limit(MOST_LISTED).forEach(item -> out.println("  " + item));
    if (items.size() > MOST_LISTED) {
      out.printf("  and %d more%n", items.size() - MOST_LISTED);
    }
  }
}
