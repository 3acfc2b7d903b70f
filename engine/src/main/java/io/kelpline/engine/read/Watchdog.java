package io.kelpline.engine.read;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.Reason;
import io.kelpline.core.Background;
import io.kelpline.engine.identity.Outcome;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Holds one reading thread, with its helpers, to its {@link ReadLimits}. A decoder cannot be asked
 * to stop.
 */
public final class Watchdog {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final ScheduledExecutorService REAPER =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("kelpline-reaper").build());
  private static final Set<Thread> RUNAWAYS = ConcurrentHashMap.newKeySet();

  private final ReadLimits limits;
  private final Thread thread;
  private @Nullable Attempt watched;
  private long steps;
  private long cpuAtStart;
  private long cpuAtStep;
  private long timeAtStep;

  Watchdog(ReadLimits limits, Thread thread) {
    this.limits = limits;
    this.thread = thread;
  }

  /** How many reads that were given up still burn a core, since this JVM cannot stop a thread. */
  public static int runaways() {
    RUNAWAYS.removeIf(thread -> !thread.isAlive());
    return RUNAWAYS.size();
  }

  /** Looks at the thread's present attempt, and says how it ends if it is past a limit. */
  Optional<Progress> look(Attempt attempt) {
    long cpu = cpu();
    long now = System.nanoTime();
    boolean isNew = !attempt.equals(watched);
    if (isNew) {
      watched = attempt;
      cpuAtStart = cpu;
    }
    if (isNew || attempt.steps() != steps) {
      steps = attempt.steps();
      cpuAtStep = cpu;
      timeAtStep = now;
    }
    if (spins()) {
      return Optional.of(
          new Progress.Done(
              new Outcome.Failed(
                  new Reason(
                      Cause.EXHAUSTED_RESOURCES,
                      "its decoder worked for %d s without reading a byte or giving a row, so it is probably damaged. Write the file again."
                          .formatted(limits.spin().toSeconds())))));
    }
    if (cpu - cpuAtStart > limits.slice().toNanos()) {
      return Optional.of(new Progress.Slow());
    }
    return attempt.waitsForStore() && now - timeAtStep > limits.patience().toNanos()
        ? Optional.of(new Progress.Stalled())
        : Optional.empty();
  }

  /**
   * Sees to it that a thread whose attempt was given up ends. Most do at their next step. Only one
   * that spins is stopped by force, as any other may be loading a class or holding a lock.
   */
  void reap() {
    if (!thread.isAlive()) {
      return;
    }
    if (spins()) {
      Background.withHelpers(thread).forEach(Watchdog::stop);
    } else {
      var unused = REAPER.schedule(this::reap, 1, TimeUnit.SECONDS);
    }
  }

  private boolean spins() {
    return cpu() - cpuAtStep > limits.spin().toNanos();
  }

  private long cpu() {
    return Background.withHelpers(thread).stream()
        .mapToLong(each -> Math.max(0, THREADS.getThreadCpuTime(each.getId())))
        .sum();
  }

  @SuppressWarnings({"deprecation", "removal"}) // Nothing else ends a loop that checks for nothing.
  private static void stop(Thread thread) {
    try {
      thread.stop();
    } catch (UnsupportedOperationException fromJava20On) {
      RUNAWAYS.add(thread);
    }
  }
}
