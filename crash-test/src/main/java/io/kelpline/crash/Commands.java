package io.kelpline.crash;

import io.kelpline.cli.Main;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;

/** Runs Kelpline's commands on the table as an operator would: again, if one is cut short. */
final class Commands {
  /** The exit code of a command that has done its work, and found something. */
  static final int NEEDS_A_LOOK = 3;

  private static final Duration STANDS_IN_AFTER = Duration.ofSeconds(30);
  private static final String REQUEST_LEFT = "Waiting for the pipeline";

  private final TableSet tables;
  private final Servers servers;
  private final WorkFolder folder;
  private final Report report;
  private final BooleanSupplier faultsGoOn;
  private final boolean killsSome;
  private final Random random;
  private int begun;
  private volatile Instant lastLongWait = Instant.MIN;

  Commands(
      TableSet tables,
      Servers servers,
      WorkFolder folder,
      Report report,
      BooleanSupplier faultsGoOn,
      Plan plan) {
    this.tables = tables;
    this.servers = servers;
    this.folder = folder;
    this.report = report;
    this.faultsGoOn = faultsGoOn;
    killsSome = plan.faults().contains(Fault.COMMAND_KILLED);
    random = new Random(plan.seed());
  }

  /** A command that has long heard nothing of a driver takes the table over. */
  boolean mayHaveStoodInSince(Instant time) {
    return lastLongWait.isAfter(time);
  }

  /** As {@link #attempt}, and it must end with 0. */
  void run(int id, String command, String... arguments) throws IOException, InterruptedException {
    requireSuccess(attempt(id, command, arguments));
  }

  static void requireSuccess(Jvm ended) throws IOException {
    if (ended.exitCode() != 0) {
      throw new IOException("a command failed: " + ended.lastWords());
    }
  }

  /**
   * Runs on the table of the file or scenario with this id. Gives the first process that neither a
   * kill nor an outage has ended.
   */
  Jvm attempt(int id, String command, String... arguments)
      throws IOException, InterruptedException {
    List<String> all = new ArrayList<>(tables.arguments(tables.numberOf(id)));
    all.addAll(List.of(arguments));
    return attempt(command, all, command + " " + String.join(" ", arguments));
  }

  /** The same with all of its arguments, and the line that stands for it in the timeline. */
  Jvm attempt(String command, List<String> arguments, String line)
      throws IOException, InterruptedException {
    List<String> words = new ArrayList<>(List.of(Main.class.getName(), command));
    words.addAll(arguments);
    if (isNextToBeKilled()) {
      kill(launch(command, words, line), command);
    }
    while (true) {
      try (Jvm process = launch(command, words, line)) {
        Patience.awaitPastFaults("`" + line + "` to end", faultsGoOn, () -> hasEnded(process));
        if (process.exitCode() != 1 || servers.haveServedSince(process.startedAt())) {
          report.ran(command);
          return process;
        }
        report.count("commands that an outage cut off", process.lastWords());
      }
    }
  }

  private synchronized boolean isNextToBeKilled() {
    return killsSome && faultsGoOn.getAsBoolean() && begun++ % 3 == 0;
  }

  private Jvm launch(String command, List<String> words, String line)
      throws IOException, InterruptedException {
    Patience.await("the servers", servers::areServing);
    report.note("kelpline " + line);
    return folder.launch(command, words);
  }

  /** Once it has left its request, or at a random moment before. Spark takes longer to start. */
  private void kill(Jvm process, String command) throws IOException, InterruptedException {
    long life = random.nextLong(1_000, command.matches("sql|audit") ? 25_000 : 8_000);
    try (process) {
      Patience.until(
          Instant.now().plusMillis(life), () -> hasEnded(process) || process.hasSaid(REQUEST_LEFT));
      if (process.isAlive()) {
        report.fired(Fault.COMMAND_KILLED);
      }
    }
  }

  private boolean hasEnded(Jvm process) {
    Instant now = Instant.now();
    if (process.startedAt().plus(STANDS_IN_AFTER).isBefore(now)) {
      lastLongWait = now;
    }
    return !process.isAlive();
  }
}
