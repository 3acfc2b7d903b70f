package io.kelpline.crash;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.function.Supplier;

/** Begins scenarios while the faults go on, each on a thread of its own. */
final class Scenarios {
  private static final Duration BETWEEN_DEALS = Duration.ofSeconds(15);
  private static final Duration TIME_TO_REACH_A_STEP = Duration.ofSeconds(30);

  private final Plan plan;
  private final Stage stage;
  private final Writings writings;
  private final Random random;
  private final Map<Scenario, Instant> lastBegun = new EnumMap<>(Scenario.class);
  private final Multiset<Scenario> inProgress = ConcurrentHashMultiset.create();
  private final Queue<Scenario> hand = new ArrayDeque<>();

  Scenarios(Plan plan, Stage stage, Writings writings, Random random) {
    this.plan = plan;
    this.stage = stage;
    this.writings = writings;
    this.random = random;
  }

  /**
   * Begins one of each at once, and in a timed run deals more like cards. Returns when all have
   * ended.
   *
   * @param wanted the one that leads to the step at which a driver is awaited
   */
  void play(Supplier<Optional<Scenario>> wanted) throws InterruptedException {
    try (var threads = new Threads(stage.report())) {
      plan.scenarios().forEach(scenario -> begin(scenario, threads));
      Instant nextDeal =
          plan.extent().isOneDeal() || plan.scenarios().isEmpty()
              ? Instant.MAX
              : Instant.now().plus(BETWEEN_DEALS);
      while (stage.faultsGoOn().getAsBoolean()) {
        if (Instant.now().isAfter(nextDeal)) {
          begin(deal(), threads);
          nextDeal = Instant.now().plus(BETWEEN_DEALS);
        }
        wanted.get().filter(this::hasHadItsTime).ifPresent(scenario -> begin(scenario, threads));
        Thread.sleep(250);
      }
      threads.join();
    }
  }

  private boolean hasHadItsTime(Scenario scenario) {
    return !inProgress.contains(scenario)
        || lastBegun
            .getOrDefault(scenario, Instant.MIN)
            .isBefore(Instant.now().minus(TIME_TO_REACH_A_STEP));
  }

  private Scenario deal() {
    if (hand.isEmpty()) {
      List<Scenario> deck = new ArrayList<>(plan.scenarios());
      Collections.shuffle(deck, random);
      hand.addAll(deck);
    }
    return hand.remove();
  }

  private void begin(Scenario scenario, Threads threads) {
    if (scenario.isTableWide() && inProgress.contains(scenario)) {
      return;
    }
    inProgress.add(scenario);
    lastBegun.put(scenario, Instant.now());
    RowStates rows = writings.begin(scenario);
    var run = new ScenarioRun(stage, rows, new Random(random.nextLong()));
    threads.start(
        rows.toString(),
        () -> {
          run.play();
          inProgress.remove(scenario);
          stage.report().played(rows);
        });
  }
}
