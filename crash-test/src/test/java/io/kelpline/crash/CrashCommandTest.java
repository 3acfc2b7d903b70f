package io.kelpline.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class CrashCommandTest {
  @Test
  void aRunEndsAtTheFirstLimitThatWasGiven() {
    Duration hour = Duration.ofHours(1);

    assertThat(plan("--faults 10").extent().shareAfter(hour, 5)).isEqualTo(0.5);
    assertThat(plan("--faults 10 --minutes 60").extent().shareAfter(hour, 5)).isEqualTo(1);
    assertThat(plan("--seed 1").extent()).isEqualTo(new Extent(Duration.ofMinutes(5), 0));
    assertThat(plan("--minutes 0").extent().isOneDeal()).isTrue();
  }

  @Test
  void aDeckHasOnlyStepsThatTheDriverWillReach() {
    assertThat(plan("--seed 1").faults())
        .extracting(Fault::step)
        .contains(Step.IN_FOLDER)
        .doesNotContain(Step.BEFORE_CLEANING);
    assertThat(plan("--clean DELETE").faults())
        .extracting(Fault::step)
        .contains(Step.BEFORE_CLEANING)
        .doesNotContain(Step.IN_FOLDER);
    assertThat(plan("--filers 2").faults()).extracting(Fault::step).doesNotContain(Step.IN_RETYPE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--faults 0",
        "--filers 0",
        "--filers 2 --clean MOVE",
        "--source --filers 2",
        "--upgrade --mode KEYS",
        "--upgrade --minutes 0",
        "--upgrade --only driver"
      })
  void flagsThatCannotBeJudgedAreRefused(String flags) {
    assertThatThrownBy(() -> plan(flags))
        .isInstanceOf(CommandLine.ParameterException.class)
        .hasMessageStartingWith("--");
  }

  private static Plan plan(String flags) {
    String[] words = Splitter.on(' ').splitToStream(flags).toArray(String[]::new);
    return CommandLine.populateCommand(new CrashCommand(), words).plan();
  }
}
