package io.kelpline.crash;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.Random;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One {@code kelpline ingest} after another, and two at once when a frozen one is replaced. */
final class Drivers implements Victim {
  private final Product product;
  private final Report report;
  private final Plan plan;
  private final Upgrade upgrade;
  private @Nullable Debugger current;
  private volatile @Nullable Step awaited;
  private int kills;

  Drivers(Product product, Plan plan) {
    this.product = product;
    this.report = product.report();
    this.plan = plan;
    upgrade = product.upgrade();
  }

  /** The scenario that would bring a driver to the step of the next fault. */
  Optional<Scenario> wantedScenario() {
    return Optional.ofNullable(awaited).flatMap(Step::scenario);
  }

  @Override
  public void keepUp() throws IOException {
    if (current != null && !current.jvm().isAlive()) {
      product.endedByItself(current.jvm());
      current = null;
    }
    if (current == null && product.servers().areServing()) {
      current = Debugger.start(product::driver, plan, release());
    }
  }

  /** None: a fault itself waits for its moment. */
  @Override
  public long restMillis(Random random) {
    return 0;
  }

  @Override
  public void suffer(Fault dealt, Random random, BooleanSupplier isOver)
      throws IOException, InterruptedException {
    if (upgrade.isDueFor(Fault.Part.DRIVER)) {
      takeOverFromFirstRelease(isOver);
    } else {
      inflict(canReach(dealt.step()) ? dealt : dealt.atRandom(), random, isOver);
    }
  }

  /** The steps are the checkout's, and no scenario begins before an upgrade is complete. */
  private boolean canReach(@Nullable Step step) {
    return step == null
        || (step.scenario().isPresent() ? upgrade.isComplete() : release() == Release.CHECKOUT);
  }

  private Release release() {
    return upgrade.releaseOf(Fault.Part.DRIVER);
  }

  /** The old driver wakes with a commit in hand, on a checkpoint that it can no longer read. */
  private void takeOverFromFirstRelease(BooleanSupplier isOver)
      throws IOException, InterruptedException {
    product.check();
    if (!holdAt(Step.AFTER_JOURNAL, isOver)) {
      return;
    }
    Debugger old = requireNonNull(current);
    if (old.jvm().freeze()) {
      report.fired(new Fault(Fault.Part.DRIVER, Fault.Blow.REPLACED, Step.AFTER_JOURNAL));
      upgrade.advance();
      replace(old);
      if (old.equals(current)) {
        report.problem("the driver of 0.1.0 kept the table from the upgraded one");
      }
    }
  }

  private void inflict(Fault fault, Random random, BooleanSupplier isOver)
      throws IOException, InterruptedException {
    awaited = fault.step();
    boolean hasCome = awaitMoment(fault.step(), random, isOver);
    awaited = null;
    if (!hasCome) {
      return;
    }
    Debugger driver = requireNonNull(current);
    if (fault.blow() == Fault.Blow.KILLED) {
      kill(fault);
    } else if (driver.jvm().freeze()) {
      report.fired(fault);
      if (fault.blow() == Fault.Blow.REPLACED) {
        replace(driver);
      } else {
        Thread.sleep(Victim.freezeMillis(random));
        driver.jvm().wake();
      }
    }
  }

  private boolean awaitMoment(@Nullable Step step, Random random, BooleanSupplier isOver)
      throws IOException, InterruptedException {
    boolean early = random.nextInt(3) == 0 && (step == null || !step.awaitsCommit());
    long delay = random.nextLong(early ? 6_000 : 2_000);
    if (step != null && step.isOnlyAtStart()) {
      // One that was launched a moment ago has its claim before it. Any other must make way.
      if (current != null && current.jvm().startedAt().plusMillis(500).isBefore(Instant.now())) {
        inflict(new Fault(Fault.Part.DRIVER, Fault.Blow.KILLED, null), random, isOver);
      }
      return holdAt(step, isOver);
    }
    if (step != null && step.scenario().isPresent()) {
      // Such a step is rare, and must not pass during a delay.
      return holdAt(step, isOver);
    }
    // An early fault falls in the start, or in the first batch after a recovery.
    if (!early && !await("a commit", isOver, this::hasCommitted)) {
      return false;
    }
    if (step == null || !early) {
      Thread.sleep(delay);
    }
    return step == null ? await("a driver", isOver, () -> true) : holdAt(step, isOver);
  }

  private boolean hasCommitted() {
    return requireNonNull(current).hasCommitted();
  }

  private boolean holdAt(Step step, BooleanSupplier isOver)
      throws IOException, InterruptedException {
    if (await(
        "a driver to be " + step.words, isOver, () -> requireNonNull(current).holdsAt(step))) {
      return true;
    }
    if (current != null) {
      current.release();
    }
    return false;
  }

  /** Keeps a driver running until the condition holds of it; false if the faults are over first. */
  private boolean await(String what, BooleanSupplier isOver, Patience.Condition condition)
      throws IOException, InterruptedException {
    Patience.await(
        what,
        wantedScenario().isPresent() ? Patience.LIMIT_FOR_A_SCENARIO : Patience.LIMIT,
        () -> {
          keepUp();
          return isOver.getAsBoolean() || (current != null && condition.holds());
        });
    return !isOver.getAsBoolean();
  }

  private void kill(Fault fault) throws IOException {
    close();
    report.fired(fault);
    if (kills++ % 2 == 0) {
      product.wipeDriversTemporary();
      report.count(
          "kills with the driver's temporary folder wiped", "its temporary folder is wiped");
    }
  }

  /** The one that claimed the later epoch stays. If the frozen one had claimed none, that is it. */
  private void replace(Debugger frozen) throws IOException, InterruptedException {
    current = null;
    try {
      await("the second driver's commit", () -> false, this::hasCommitted);
      Jvm second = requireNonNull(current).jvm();
      frozen.jvm().wake();
      frozen.release();
      Patience.await(
          "one of two drivers to stop", () -> !frozen.jvm().isAlive() || !second.isAlive());
      if (frozen.jvm().isAlive()) {
        current = frozen;
        product.lostToRival(second);
      } else {
        product.lostToRival(frozen.jvm());
      }
    } finally {
      if (current != frozen) {
        frozen.jvm().close();
      }
    }
  }

  @Override
  public void close() {
    if (current != null) {
      current.jvm().close();
      current = null;
    }
  }
}
