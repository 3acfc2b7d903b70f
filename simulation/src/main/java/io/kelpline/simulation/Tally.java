package io.kelpline.simulation;

import io.kelpline.simulation.world.Fault;
import java.io.PrintStream;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The sums of many runs. */
final class Tally {
  private final Map<Fault, Integer> faults = new EnumMap<>(Fault.class);
  private final Set<String> steps = new TreeSet<>();
  private final Set<String> killedAt = new TreeSet<>();
  private int runs;
  private int failed;
  private long stories;
  private long versions;
  private long blamedFiles;

  synchronized void add(Outcome outcome) {
    outcome.faults().forEach((fault, count) -> faults.merge(fault, count, Integer::sum));
    steps.addAll(outcome.steps());
    killedAt.addAll(outcome.killedAt());
    runs++;
    failed += outcome.failure() == null ? 0 : 1;
    stories += outcome.stories();
    versions += outcome.versions();
    blamedFiles += outcome.blamedFiles();
  }

  synchronized int faults() {
    return faults.values().stream().mapToInt(count -> count).sum();
  }

  synchronized int failed() {
    return failed;
  }

  synchronized void print(PrintStream out) {
    line(out, "Runs", runs);
    line(out, "Faults", faults());
    faults.forEach((fault, count) -> line(out, "  " + fault, count));
    line(out, "Kinds of step", steps.size());
    line(out, "  with a kill", killedAt.size());
    line(out, "Stories", stories);
    line(out, "Table versions checked", versions);
    line(out, "Retries of blamed files", blamedFiles);
    line(out, "Failed runs", failed);
  }

  private static void line(PrintStream out, String name, long count) {
    out.printf(Locale.ROOT, "%-26s %,10d%n", name, count);
  }
}
