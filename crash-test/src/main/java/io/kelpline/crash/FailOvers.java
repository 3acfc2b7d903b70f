package io.kelpline.crash;

import java.util.List;

/** Shows from their logs that notifiers and drivers went on with another filer. */
final class FailOvers {
  /** With fewer, each may have struck a filer that was not in use. */
  static final int KILLS_THAT_MUST_SHOW = 4;

  private static final String CHANGE = "Now using the filer at";

  private FailOvers() {}

  /** Takes the logs of all processes of one kind. */
  static void judge(String kind, List<String> logs, Report report) {
    long changes = logs.stream().flatMap(String::lines).filter(at -> at.contains(CHANGE)).count();
    report.tally("changes of filer by a " + kind, Math.toIntExact(changes));
    int kills = report.timesFired(new Fault(Fault.Part.FILER, Fault.Blow.KILLED, null));
    if (changes == 0 && kills >= KILLS_THAT_MUST_SHOW) {
      report.problem("no %s changed its filer, though %d were killed".formatted(kind, kills));
    }
  }
}
