package io.kelpline.filer;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.filer.wire.Wire;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecentEventsTest {
  @Test
  void itKnowsEachOfTheLatestEventsAndNoOther() {
    var recent = new RecentEvents();
    int all = 2 * RecentEvents.REMEMBERED + 1;

    for (int i = 0; i < all; i++) {
      assertThat(recent.contains(event(i))).isFalse();
      recent.add(event(i));
    }

    assertThat(IntStream.range(all - RecentEvents.REMEMBERED, all))
        .allMatch(i -> recent.contains(event(i)));
    assertThat(recent.contains(event(0))).isFalse();
  }

  private static Wire.Event event(int number) {
    return Wire.Event.newBuilder().setFolder("/in").setAtNs(number * 1_000L).build();
  }
}
