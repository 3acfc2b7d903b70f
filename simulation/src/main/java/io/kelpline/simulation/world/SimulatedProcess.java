package io.kelpline.simulation.world;

import static java.util.Objects.requireNonNull;

import io.kelpline.core.KelplineException;
import io.kelpline.simulation.threads.Scheduler;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A process of the product. Its threads cannot be ended from outside, so a dead one is cut off from
 * the world instead: each of its steps fails, and it closes down unseen.
 */
public final class SimulatedProcess {
  private static final Duration BETWEEN_LOOKS_WHILE_FROZEN = Duration.ofSeconds(1);

  private final World world;
  private final Role role;
  private final int number;
  private final CompletableFuture<Void> signal = new CompletableFuture<>();
  private Instant frozenUntil = Instant.MIN;
  private boolean dead;
  private boolean givenUp;

  SimulatedProcess(World world, Role role, int number) {
    this.world = world;
    this.role = role;
    this.number = number;
  }

  public static SimulatedProcess current() {
    return ofThisThread().orElseThrow();
  }

  /** Empty for the simulation's own threads. */
  static Optional<SimulatedProcess> ofThisThread() {
    return Optional.ofNullable(Scheduler.ofThisThread())
        .map(scheduler -> (SimulatedProcess) scheduler.owner());
  }

  public World world() {
    return world;
  }

  public Role role() {
    return role;
  }

  /** Completes when it is asked to stop, and fails when it is killed. */
  public CompletableFuture<Void> signal() {
    return signal;
  }

  public boolean isDead() {
    return dead;
  }

  /** Whether its supervisor counts on it. If not, another is started beside it. */
  public boolean isInService() {
    return !dead && !givenUp;
  }

  public void askToStop() {
    signal.complete(null);
  }

  public void kill() {
    dead = true;
    signal.completeExceptionally(new KelplineException("Killed."));
  }

  void giveUp() {
    givenUp = true;
  }

  void freeze(Duration time) {
    frozenUntil = Instant.now().plus(time);
  }

  /** Waits while it is frozen. */
  void requireRunning() throws IOException {
    while (!dead && Instant.now().isBefore(frozenUntil)) {
      requireNonNull(Scheduler.ofThisThread()).pause(BETWEEN_LOOKS_WHILE_FROZEN);
    }
    if (dead) {
      throw new IOException(this + " is dead");
    }
  }

  @Override
  public String toString() {
    return role.name().toLowerCase(Locale.ROOT) + "-" + number;
  }
}
