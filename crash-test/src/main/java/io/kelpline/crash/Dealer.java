package io.kelpline.crash;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CountDownLatch;

/** Strikes each victim, on a thread of its own, until a run's time is up. */
final class Dealer {
  private final Plan plan;
  private final Random seeds;
  private final CountDownLatch healed;

  Dealer(Plan plan, Random seeds, int lanes) {
    this.plan = plan;
    this.seeds = seeds;
    healed = new CountDownLatch(lanes);
  }

  boolean faultsGoOn() {
    return healed.getCount() > 0;
  }

  /** Deals a victim its faults like cards, so that each comes once before any comes again. */
  Threads.Job lane(Victim victim, Instant deadline, Fault.Part... parts) {
    List<Fault> deck = new ArrayList<>(plan.faults());
    deck.removeIf(fault -> !Set.of(parts).contains(fault.part()));
    var order = new Random(seeds.nextLong());
    var timing = new Random(seeds.nextLong());
    return () -> {
      try {
        Queue<Fault> hand = new ArrayDeque<>();
        while (!deck.isEmpty() && rest(victim, victim.restMillis(timing), deadline)) {
          if (hand.isEmpty()) {
            Collections.shuffle(deck, order);
            hand.addAll(deck);
          }
          victim.suffer(hand.remove(), timing, deadline);
          if (hand.isEmpty() && plan.length().isZero()) {
            break;
          }
        }
        rest(victim, plan.length().toMillis(), deadline);
      } finally {
        healed.countDown();
      }
      rest(victim, Long.MAX_VALUE, Instant.MAX);
    };
  }

  /** Keeps a victim running for a while; false if the deadline comes first. */
  private static boolean rest(Victim victim, long millis, Instant deadline)
      throws IOException, InterruptedException {
    Instant end = Instant.now().plusMillis(millis);
    Patience.until(
        deadline,
        () -> {
          victim.keepUp();
          return !Instant.now().isBefore(end);
        });
    return Instant.now().isBefore(deadline);
  }
}
