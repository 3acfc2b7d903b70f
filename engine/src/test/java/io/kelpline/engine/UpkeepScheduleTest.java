package io.kelpline.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.core.metrics.Metrics;
import io.kelpline.tables.TableUpkeep;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpkeepScheduleTest {
  @ParameterizedTest
  @CsvSource({"true, false, sweep", "false, false, ''", "false, true, compact sweep compact"})
  void aTableWithKeysIsSweptHoweverFewItsCommits(boolean merges, boolean isDue, String expected) {
    List<String> done = new ArrayList<>();
    var upkeep =
        new TableUpkeep() {
          @Override
          public void noticeOtherWriters() {}

          @Override
          public boolean isDue() {
            return isDue;
          }

          @Override
          public void compact() {
            done.add("compact");
          }

          @Override
          public void sweep(Instant now, Instant inFlightSince) {
            done.add("sweep");
          }
        };
    var schedule = new UpkeepSchedule(upkeep, merges, () -> 1, Instant::now, new Metrics());

    schedule.runWhatIsDue();
    schedule.runWhatIsDue();

    assertThat(String.join(" ", done)).isEqualTo(expected);
  }
}
