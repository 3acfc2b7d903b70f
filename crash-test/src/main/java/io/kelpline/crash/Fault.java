package io.kelpline.crash;

import static java.util.Collections.nCopies;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One kind of harm to one process.
 *
 * @param step null for a random moment
 * @param moment in place of a step, for a Spark query's driver
 */
record Fault(Part part, Blow blow, @Nullable Step step, @Nullable Moment moment) {
  /** It is in no deck: it strikes every third command, which is then run again. */
  static final Fault COMMAND_KILLED = new Fault(Part.COMMAND, Blow.KILLED, null);

  enum Part {
    FILER,
    BROKER,
    NOTIFIER,
    DRIVER,
    EXECUTOR,
    COMMAND
  }

  enum Blow {
    KILLED,
    FROZEN,
    /** Frozen until a second driver has committed, then woken. */
    REPLACED
  }

  Fault(Part part, Blow blow, @Nullable Step step) {
    this(part, blow, step, null);
  }

  /** Every fault of a pipeline. One that it is deployed for comes more often. */
  static List<Fault> all(Deployment deployment) {
    List<Fault> all = allAtRandom();
    if (deployment.filers() > 1) {
      all.addAll(nCopies(2 * deployment.filers(), new Fault(Part.FILER, Blow.KILLED, null)));
    }
    for (Blow blow : List.of(Blow.KILLED, Blow.REPLACED)) {
      all.addAll(nCopies(2, new Fault(Part.DRIVER, blow, Step.BEFORE_CLEANING)));
    }
    for (Step step : Step.values()) {
      all.add(new Fault(Part.DRIVER, Blow.KILLED, step));
      all.add(new Fault(Part.DRIVER, Blow.REPLACED, step));
    }
    all.add(COMMAND_KILLED);
    return all;
  }

  /** Every fault of a job with the Spark source. */
  static List<Fault> ofQueries() {
    List<Fault> all = allAtRandom();
    for (Moment moment : Moment.values()) {
      all.add(new Fault(Part.DRIVER, Blow.KILLED, null, moment));
    }
    all.add(new Fault(Part.EXECUTOR, Blow.FROZEN, null));
    all.add(new Fault(Part.EXECUTOR, Blow.KILLED, null));
    all.addAll(nCopies(3, new Fault(Part.EXECUTOR, Blow.KILLED, null, Moment.IN_A_BATCH)));
    return all;
  }

  /** A server takes long to start, so it is frozen more often than killed. */
  private static List<Fault> allAtRandom() {
    List<Fault> all = new ArrayList<>();
    for (Part part : List.of(Part.FILER, Part.BROKER, Part.NOTIFIER, Part.DRIVER)) {
      all.add(new Fault(part, Blow.KILLED, null));
      all.addAll(nCopies(part == Part.NOTIFIER ? 1 : 3, new Fault(part, Blow.FROZEN, null)));
    }
    all.add(new Fault(Part.DRIVER, Blow.REPLACED, null));
    return all;
  }

  /** False if only a scenario that is not played leads to its step, or there is no such step. */
  boolean canComeIn(List<Scenario> played, TableKind kind, Cleaning cleaning) {
    return step == null
        || (step.isStepOf(kind, cleaning) && step.scenario().map(played::contains).orElse(true));
  }

  /** The same blow, at any moment. */
  Fault atRandom() {
    return new Fault(part, blow, null);
  }

  @Override
  public String toString() {
    String when = step != null ? step.words : moment != null ? moment.words : "at random";
    return (part + " " + blow).toLowerCase(Locale.ROOT) + " " + when;
  }
}
