package io.kelpline.crash;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Status;
import io.kelpline.crash.Operator.Order;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;

/**
 * One scenario, step by step. Each step waits for the outcome of the one before, so that just one
 * result is right whatever the faults do.
 */
final class ScenarioRun {
  private static final Span FIRST = new Span(0, 20);
  private static final Span CORRECTED = new Span(5, 22);
  private static final Span CORRECTED_AGAIN = new Span(8, 26);
  private static final Span LONGER = new Span(0, 30);
  private static final Span LONGEST = new Span(0, 45);
  private static final Span NEXT_DAY = new Span(100, 120);
  private static final Span THIRD_DAY = new Span(200, 210);
  // Sooner, three kills can hardly have been blamed on it, and a look at the history is costly.
  private static final Duration BLAME_POSSIBLE_AFTER = Duration.ofSeconds(20);

  private final Stage stage;
  private final RowStates rows;
  private final Random random;
  private final String name;
  private final String jobFolder;
  private final Set<FileRecord> retried = new HashSet<>();
  private int jobRuns;

  ScenarioRun(Stage stage, RowStates rows, Random random) {
    this.stage = stage;
    this.rows = rows;
    this.random = random;
    name = "deliveries/%d-0.json".formatted(rows.id());
    jobFolder = "job" + rows.id();
  }

  void play() throws IOException, InterruptedException {
    if (rows.scenario() == Scenario.JOB_RERUN || rows.scenario() == Scenario.JOB_CORRECTED) {
      runJobFirst();
    } else {
      load(FIRST);
    }
    switch (rows.scenario()) {
      case CORRECTION_REPLACES -> correct(Order.REPLACE, CORRECTED);
      case CORRECTION_APPENDED -> correct(Order.APPEND, CORRECTED);
      case CORRECTION_RELOADED -> appendAndReload();
      case TWO_CORRECTIONS_REPLACE -> correct(Order.REPLACE, CORRECTED, CORRECTED_AGAIN);
      case TWO_CORRECTIONS_APPENDED -> correct(Order.APPEND, CORRECTED, CORRECTED_AGAIN);
      case CORRECTION_MERGES -> mergeCorrection();
      case EXPORT -> exportTwiceMore();
      case NAME_REUSED -> reuseName();
      case MOVE -> move();
      case JOB_RERUN -> rerunJob();
      case JOB_CORRECTED -> correctJob();
      case UNLOAD -> unloadAndSendAgain();
      case UNLOAD_AND_RETRY -> unloadAndRetry();
      case RETYPE -> retypeThereAndBack();
      case DELETE -> deleteAndAccept();
    }
  }

  /** Sends the file, whose rows are then to be just these. */
  private void load(Span span) throws IOException, InterruptedException {
    rows.expect(span);
    deliver(span);
  }

  /** With {@code cleanSource}, a name is free for the next delivery once the file has left. */
  private void deliver(Span span) throws IOException, InterruptedException {
    send(name, span);
    awaitRows();
    if (stage.cleaning().isOn()) {
      await("its file to leave", () -> !stage.zone().of(rows.id()).hasForCertain(name));
    }
  }

  /** The second day's file comes twice, as from a sender that misses it in SOURCE. */
  private void reuseName() throws IOException, InterruptedException {
    rows.expect(FIRST, NEXT_DAY);
    deliver(NEXT_DAY);
    deliver(NEXT_DAY);
    rows.expect(FIRST, NEXT_DAY, THIRD_DAY);
    deliver(THIRD_DAY);
  }

  private void correct(Order order, Span... corrections) throws IOException, InterruptedException {
    for (int i = 0; i < corrections.length; i++) {
      send(name, corrections[i]);
      awaitHeld(i + 1);
    }
    settle(order, corrections);
  }

  private void settle(Order order, Span... held) throws IOException, InterruptedException {
    carryOut(
        order,
        () -> {
          List<Span> loaded = new ArrayList<>(List.of(FIRST));
          for (Span span : held) {
            if (order == Order.REPLACE) {
              loaded.clear();
            }
            loaded.add(span);
            rows.expect(loaded.toArray(Span[]::new));
          }
        });
  }

  private void appendAndReload() throws IOException, InterruptedException {
    correct(Order.APPEND, CORRECTED);
    carryOut(Order.RELOAD, () -> rows.expect(CORRECTED));
  }

  private void mergeCorrection() throws IOException, InterruptedException {
    rows.expect(new Span(FIRST.from(), CORRECTED.to()));
    send(name, CORRECTED);
    awaitRows();
  }

  private void exportTwiceMore() throws IOException, InterruptedException {
    load(LONGER);
    load(LONGEST);
  }

  /** The mover is sometimes slower than the quiet period, and its copy is held meanwhile. */
  private void move() throws IOException, InterruptedException {
    String archived = name.replace("deliveries/", "archive/");
    send(archived, FIRST);
    if (random.nextBoolean()) {
      awaitHeld(1);
    }
    stage.zone().of(rows.id()).deleteForCertain(name);
    awaitRecords(
        "its move",
        records ->
            records.stream()
                .anyMatch(record -> record.path().endsWith(archived) && record.content() != null));
  }

  /** In one part, since the parts of a first run land one by one. */
  private void runJobFirst() throws IOException, InterruptedException {
    rows.expect(FIRST);
    runJob(FIRST, 1);
    awaitRows();
    await(
        "its marker to be seen",
        () -> stage.history().jobFolders().stream().anyMatch(at -> at.endsWith("/" + jobFolder)));
  }

  private void rerunJob() throws IOException, InterruptedException {
    rows.expect(LONGER);
    runJob(LONGER, 3);
    awaitRows();
    rows.expect(LONGER, NEXT_DAY);
    runJob(NEXT_DAY, 2);
    awaitRows();
  }

  private void correctJob() throws IOException, InterruptedException {
    runJob(CORRECTED, 2);
    awaitHeld(2);
    settle(Order.REPLACE, CORRECTED);
  }

  /** As Spark does in overwrite mode. */
  private void runJob(Span span, int parts) throws IOException, InterruptedException {
    if (jobRuns++ > 0) {
      stage.zone().of(rows.id()).deleteForCertain(jobFolder);
    }
    for (int part = 0; part < parts; part++) {
      Thread.sleep(random.nextLong(600));
      send(
          "%s/%d-run%d_part%d.json".formatted(jobFolder, rows.id(), jobRuns, part),
          span.part(part, parts));
    }
    stage.zone().of(rows.id()).putForCertain(jobFolder + "/_SUCCESS", new byte[0]);
  }

  private void unloadAndSendAgain() throws IOException, InterruptedException {
    carryOut(Order.UNLOAD, rows::expect);
    send(name, FIRST);
    awaitRecords(
        "its second version",
        records ->
            records.stream().filter(record -> record.status() == Status.SKIPPED).count() == 2);
  }

  private void unloadAndRetry() throws IOException, InterruptedException {
    carryOut(Order.UNLOAD, rows::expect);
    carryOut(Order.RETRY, () -> rows.expect(FIRST));
  }

  /** In between, a delivery is compared with rows that were loaded as another type. */
  private void retypeThereAndBack() throws IOException, InterruptedException {
    retype("STRING");
    load(LONGER);
    retype("BIGINT");
  }

  private void retype(String type) throws IOException, InterruptedException {
    stage.commands().run(rows.id(), "retype", "`%s` %s".formatted(Lines.CHECK, type));
    await("the type " + type, () -> stage.latest().hasTextChecks() == type.equals("STRING"));
  }

  private void deleteAndAccept() throws IOException, InterruptedException {
    var kept = new Span(5, FIRST.to());
    rows.expect(kept);
    stage
        .commands()
        .run(
            rows.id(),
            "sql",
            "DELETE FROM t WHERE `%s` = %d AND `%s` < %d"
                .formatted(Lines.FILE, rows.id(), Lines.ROW, kept.from()));
    awaitRows();
    Jvm audit = stage.commands().attempt(rows.id(), "audit", "--accept");
    // Files that have yet to load are differences too, which it cannot accept.
    if (audit.exitCode() != Commands.NEEDS_A_LOOK) {
      Commands.requireSuccess(audit);
    }
    if (audit.hasSaid("differences in row counts")) {
      throw new IOException("an audit accepted more than the one DELETE: " + audit.lastWords());
    }
  }

  private void send(String target, Span span) throws IOException, InterruptedException {
    byte[] content = span.content(stage.lines(), rows.id());
    rows.sends(content);
    stage.zone().of(rows.id()).putForCertain(target, content);
  }

  private void carryOut(Order order, Runnable expectation)
      throws IOException, InterruptedException {
    stage.operator().give(order, rows, expectation);
    awaitRows();
  }

  private void awaitRows() throws IOException, InterruptedException {
    await("its rows", rows::isLastSeen);
  }

  private void awaitHeld(int versions) throws IOException, InterruptedException {
    awaitRecords(
        versions + " held",
        records -> records.stream().filter(record -> record.hold() != null).count() == versions);
  }

  private void awaitRecords(String what, Predicate<List<FileRecord>> condition)
      throws IOException, InterruptedException {
    await(what, () -> condition.test(stage.history().of(rows)));
  }

  private void await(String what, Patience.Condition condition)
      throws IOException, InterruptedException {
    Instant suspectFrom = Instant.now().plus(BLAME_POSSIBLE_AFTER);
    Patience.awaitPastFaults(
        "%s: %s".formatted(rows, what),
        stage.faultsGoOn(),
        () -> {
          Thread.sleep(200);
          if (Instant.now().isAfter(suspectFrom)) {
            retryIfBlamedForKills();
          }
          return condition.holds();
        });
  }

  private void retryIfBlamedForKills() throws IOException, InterruptedException {
    for (FileRecord record : stage.history().of(rows)) {
      if (Statuses.isBlamedForKills(record, rows.begunAt(), stage.report())
          && retried.add(record)) {
        stage.operator().give(Order.RETRY, rows, () -> {});
      }
    }
  }
}
