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
import java.util.function.BooleanSupplier;

/** Strikes each victim, on a thread of its own, until the faults are over. */
final class Dealer {
  private final Plan plan;
  private final Random seeds;
  private final BooleanSupplier isOver;
  private final CountDownLatch healed;

  Dealer(Plan plan, Random seeds, int lanes, BooleanSupplier isOver) {
    this.isOver = isOver;
    this.plan = plan;
    this.seeds = seeds;
    healed = new CountDownLatch(lanes);
  }

  boolean faultsGoOn() {
    return healed.getCount() > 0;
  }

  /** Deals a victim its faults like cards, so that each comes once before any comes again. */
  Threads.Job lane(Victim victim, Fault.Part... parts) {
    List<Fault> deck = new ArrayList<>(plan.faults());
    deck.removeIf(fault -> !Set.of(parts).contains(fault.part()));
    var order = new Random(seeds.nextLong());
    var timing = new Random(seeds.nextLong());
    return () -> {
      try {
        Queue<Fault> hand = new ArrayDeque<>();
        while (!deck.isEmpty() && rest(victim, victim.restMillis(timing), isOver)) {
          if (hand.isEmpty()) {
            Collections.shuffle(deck, order);
            hand.addAll(deck);
          }
          victim.suffer(hand.remove(), timing, isOver);
          if (hand.isEmpty() && plan.extent().isOneDeal()) {
            break;
          }
        }
        rest(victim, plan.extent().isOneDeal() ? 0 : Long.MAX_VALUE, isOver);
      } finally {
        healed.countDown();
      }
      rest(victim, Long.MAX_VALUE, () -> false);
    };
  }

  /** Keeps a victim running for a while; false if the faults are over first. */
  private static boolean rest(Victim victim, long millis, BooleanSupplier isOver)
      throws IOException, InterruptedException {
    Instant end = Instant.now().plusMillis(millis);
    Patience.until(
        Instant.MAX,
        () -> {
          victim.keepUp();
          return isOver.getAsBoolean() || !Instant.now().isBefore(end);
        });
    return !isOver.getAsBoolean();
  }
}
