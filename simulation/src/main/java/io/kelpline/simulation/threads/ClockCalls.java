package io.kelpline.simulation.threads;

import java.time.Clock;
import java.time.Instant;
import java.util.SplittableRandom;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The JDK's clocks and dice. */
public final class ClockCalls {
  private ClockCalls() {}

  @Replaces(System.class)
  public static long nanoTime() {
    Scheduler scheduler = Scheduler.ofThisThread();
    return scheduler == null ? System.nanoTime() : scheduler.elapsed().toNanos();
  }

  @Replaces(System.class)
  public static long currentTimeMillis() {
    return now().toEpochMilli();
  }

  @Replaces(Instant.class)
  public static Instant now() {
    Scheduler scheduler = Scheduler.ofThisThread();
    return scheduler == null ? Instant.now() : Scheduler.BEGINNING.plus(scheduler.elapsed());
  }

  @Replaces(Clock.class)
  public static Instant instant(Clock clock) {
    return clock.equals(Clock.systemUTC()) ? now() : clock.instant();
  }

  @Replaces(Clock.class)
  public static long millis(Clock clock) {
    return instant(clock).toEpochMilli();
  }

  @Replaces(UUID.class)
  public static UUID randomUUID() {
    SplittableRandom seeded = seeded();
    return seeded == null ? UUID.randomUUID() : new UUID(seeded.nextLong(), seeded.nextLong());
  }

  @Replaces(Math.class)
  public static double random() {
    SplittableRandom seeded = seeded();
    return seeded == null ? Math.random() : seeded.nextDouble();
  }

  // A class is initialised in only one of a JVM's runs, whose numbers must not differ for that.
  private static @Nullable SplittableRandom seeded() {
    Scheduler scheduler = Scheduler.ofThisThread();
    return scheduler == null || scheduler.current().undisturbed > 0
        ? null
        : scheduler.productsRandom;
  }
}
