package io.kelpline.engine.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ScanCostTest {
  private static List<Long> costsAfter(long... seconds) {
    var cost = new ScanCost();
    return LongStream.of(seconds)
        .mapToObj(each -> cost.after(Duration.ofSeconds(each)).toSeconds())
        .toList();
  }

  @Test
  void aScanThatWaitedOutAnOutageDoesNotPutOffTheNext() {
    assertThat(costsAfter(3600, 2, 2, 2, 3600, 3600)).containsExactly(0L, 0L, 2L, 2L, 2L, 2L);
  }

  @Test
  void aSourceThatIsAlwaysSlowToListCountsAsSuch() {
    assertThat(costsAfter(600, 610, 620, 630)).endsWith(600L, 610L);
  }
}
