package io.kelpline.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.crash.Fault.Blow;
import io.kelpline.crash.Fault.Part;
import io.kelpline.servers.SeaweedServer;
import io.kelpline.testkit.NeedsSeaweedFs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

@NeedsSeaweedFs
class ShortRunTest {
  private static SeaweedServer weed;

  private final Report report = new Report(System.out);

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  @BeforeAll
  static void start(@TempDir Path data) throws IOException {
    weed = SeaweedServer.start(SeaweedServer.find().orElseThrow(), data);
  }

  @AfterAll
  static void stop() {
    weed.close();
  }

  @Test
  void everyTransformedRowLandsOnceThoughEveryProcessIsKilled() throws Exception {
    List<Fault> faults =
        List.of(
            new Fault(Part.FILER, Blow.KILLED, null),
            new Fault(Part.BROKER, Blow.KILLED, null),
            new Fault(Part.NOTIFIER, Blow.KILLED, null),
            new Fault(Part.NOTIFIER, Blow.FROZEN, null),
            new Fault(Part.DRIVER, Blow.KILLED, Step.AFTER_COMMIT),
            new Fault(Part.DRIVER, Blow.KILLED, Step.IN_LARGE_FILE),
            new Fault(Part.DRIVER, Blow.REPLACED, Step.AFTER_JOURNAL),
            new Fault(Part.DRIVER, Blow.KILLED, Step.AFTER_REMOVAL));
    List<Scenario> scenarios =
        List.of(
            Scenario.CORRECTION_REPLACES,
            Scenario.EXPORT,
            Scenario.MOVE,
            Scenario.JOB_RERUN,
            Scenario.UNLOAD);

    var rows =
        perform(
            new Plan(
                1,
                Mode.TRANSFORM,
                TableKind.DELTA,
                1,
                Deployment.USUAL,
                Extent.ONE_DEAL,
                faults,
                /* heavyFiles= */ true,
                scenarios,
                false,
                false));

    assertThat(report.problems()).isEmpty();
    assertThat(rows.expected()).isPositive();
    assertThat(
            Arrays.stream(Kind.values())
                .filter(kind -> report.timesWritten("new " + kind.words) > 0))
        .anyMatch(Kind::isBad)
        .anyMatch(kind -> kind.rows > 0);
    assertThat(faults).allSatisfy(fault -> assertThat(report.timesFired(fault)).isOne());
    assertThat(scenarios).allSatisfy(each -> assertThat(report.timesPlayed(each)).isPositive());
  }

  @Test
  void icebergTablesWithKeysInOneProcessMatchTheirMapsThoughItIsKilled() throws Exception {
    List<Fault> faults = List.of(new Fault(Part.DRIVER, Blow.KILLED, Step.AFTER_COMMIT));

    var rows =
        perform(
            new Plan(
                1,
                Mode.KEYS,
                TableKind.ICEBERG,
                3,
                Deployment.USUAL,
                Extent.ONE_DEAL,
                faults,
                false,
                List.of(),
                false,
                false));

    assertThat(report.problems()).isEmpty();
    assertThat(rows.expected()).isPositive();
    assertThat(report.timesFired(faults.get(0))).isOne();
  }

  @Test
  void aRunFailsWithDoubledRowsWhenDeduplicationIsSabotaged() throws Exception {
    List<Fault> faults = List.of(new Fault(Part.DRIVER, Blow.FROZEN, null));

    var rows =
        perform(
            new Plan(
                1,
                Mode.PLAIN,
                TableKind.DELTA,
                1,
                Deployment.USUAL,
                Extent.ONE_DEAL,
                faults,
                false,
                List.of(),
                false,
                /* sabotage= */ true));

    assertThat(rows.doubled()).isPositive();
    assertThat(rows.lost()).isZero();
    assertThat(report.problems()).anyMatch(problem -> problem.endsWith(" doubled"));
  }

  private Expectation.Difference perform(Plan plan) throws Exception {
    try (var rig = new Rig(plan, weed, folder, report)) {
      var rows = new Run(rig).perform();
      report.print(System.out, plan, rows);
      return rows;
    }
  }
}
