package io.kelpline.crash;

import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.crash.Expectation.Rows;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The checks of a run with several filers can fail, and excuse only what the filers did. */
class FilersJudgementTest {
  private final Report report = new Report(new PrintStream(OutputStream.nullOutputStream()));
  private final WrittenFile file = new WrittenFile(0, Kind.PLAIN);

  @Test
  void rowsThatEveryFilerHasAreOwed() {
    file.offer("a.json", 4);
    file.acknowledge();

    assertThat(ReadBack.inPlace(file, List.of(4, 4), report)).isEqualTo(new Rows(file, 4, 4, true));
  }

  @Test
  void rowsThatOneFilerLacksAreAllowedAndNotOwed() {
    file.offer("a.json", 2);
    file.acknowledge();
    file.offer("a.json", 4);

    assertThat(ReadBack.inPlace(file, List.of(4, 2), report))
        .isEqualTo(new Rows(file, 2, 4, false));
    assertThat(ReadBack.inPlace(file, List.of(ReadBack.ABSENT, 4), report))
        .isEqualTo(new Rows(file, 0, 4, false));
    assertThat(ReadBack.inPlace(file, List.of(2, 2), report)).isEqualTo(new Rows(file, 2, 2, true));
  }

  @Test
  void aRunFailsIfKilledFilersMadeNoProcessOfAKindChange() {
    var kill = new Fault(Fault.Part.FILER, Fault.Blow.KILLED, null);
    nCopies(FailOvers.KILLS_THAT_MUST_SHOW, kill).forEach(report::fired);

    FailOvers.judge("notifier", List.of("", "WARN Now using the filer at b: a is down."), report);
    FailOvers.judge("driver", List.of("INFO Loading"), report);

    assertThat(report.problems()).singleElement().asString().startsWith("no driver changed");
  }
}
