package io.kelpline.simulation;

import io.kelpline.simulation.agent.PlantedBug;
import java.io.IOException;
import java.util.Optional;
import java.util.function.LongPredicate;

/** Looks for a seed that finds a planted bug. */
final class Hunt {
  private Hunt() {}

  /** The first run that fails with the bug and passes without it, while seeds are allowed. */
  static Optional<Outcome> find(
      PlantedBug bug, Simulator simulator, long firstSeed, LongPredicate allowed)
      throws IOException {
    for (long seed = firstSeed; allowed.test(seed); seed++) {
      Outcome outcome = simulator.run(seed, bug);
      if (outcome.failure() != null && simulator.run(seed, null).failure() == null) {
        return Optional.of(outcome);
      }
    }
    return Optional.empty();
  }
}
