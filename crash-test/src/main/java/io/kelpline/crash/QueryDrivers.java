package io.kelpline.crash;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One run of {@link QueryJob} after another, and the executors of each. */
final class QueryDrivers implements Victim {
  private final StockSpark spark;
  private final Query parquet;
  private final Query delta;
  private final Report report;
  // An executor ends when it has lost its driver, but not at once.
  private final Set<ProcessHandle> executors = new HashSet<>();
  private @Nullable Jvm current;

  QueryDrivers(StockSpark spark, Query parquet, Query delta, Report report) {
    this.spark = spark;
    this.parquet = parquet;
    this.delta = delta;
    this.report = report;
  }

  @Override
  public void keepUp() throws IOException {
    if (current != null && !current.isAlive()) {
      report.problem("the job ended by itself: " + current.lastWords());
      current = null;
    }
    if (current == null) {
      current = spark.launch(/* ends= */ false);
    }
  }

  /** None: a fault itself waits for its moment. */
  @Override
  public long restMillis(Random random) {
    return 0;
  }

  @Override
  public void suffer(Fault fault, Random random, BooleanSupplier isOver)
      throws IOException, InterruptedException {
    // Some kills fall in a start or a recovery. All else waits until both sinks have gone on.
    boolean early =
        fault.blow() == Fault.Blow.KILLED && fault.moment() == null && random.nextBoolean();
    if (!early) {
      awaitBatches();
    }
    Thread.sleep(random.nextLong(early ? 25_000 : 1_500));
    Patience.await("an executor", () -> executor().isPresent());
    if (isOver.getAsBoolean()) {
      return;
    }
    Jvm driver = requireNonNull(current);
    ProcessHandle executor = executor().orElseThrow();
    long pid = fault.part() == Fault.Part.DRIVER ? driver.pid() : executor.pid();
    if (!freezeAt(fault.moment(), pid, isOver)) {
      return;
    }
    report.fired(fault);
    if (fault.blow() == Fault.Blow.FROZEN) {
      Thread.sleep(Victim.freezeMillis(random));
      Jvm.signal("CONT", pid);
    } else if (fault.blow() == Fault.Blow.REPLACED) {
      replace(driver);
    } else if (fault.part() == Fault.Part.EXECUTOR) {
      executor.destroyForcibly();
    } else {
      driver.close();
      current = null;
    }
  }

  private Optional<ProcessHandle> executor() throws IOException {
    keepUp();
    Optional<ProcessHandle> found = StockSpark.executorOf(requireNonNull(current));
    found.ifPresent(executors::add);
    return found;
  }

  /** Until each query has ended another. */
  private void awaitBatches() throws IOException, InterruptedException {
    long ofParquet = parquet.lastBatch();
    long ofDelta = delta.lastBatch();
    Patience.await(
        "a batch of each query",
        Patience.LIMIT_FOR_A_SCENARIO,
        () -> {
          keepUp();
          return parquet.lastBatch() > ofParquet && delta.lastBatch() > ofDelta;
        });
  }

  /** A moment lasts milliseconds, so it is looked for again once the process stands still. */
  private boolean freezeAt(@Nullable Moment moment, long pid, BooleanSupplier isOver)
      throws IOException, InterruptedException {
    while (!isOver.getAsBoolean()) {
      if (moment == null || moment.hasCome(parquet, delta)) {
        Jvm.signal("STOP", pid);
        if (moment == null || moment.hasCome(parquet, delta)) {
          return true;
        }
        Jvm.signal("CONT", pid);
      }
      Thread.sleep(5);
    }
    return false;
  }

  private void replace(Jvm frozen) throws IOException, InterruptedException {
    try (frozen) {
      current = null;
      awaitBatches();
      frozen.wake();
      Patience.await("the woken driver to stop", () -> !frozen.isAlive());
      report.count("woken drivers that stopped", frozen.lastWords());
    }
  }

  @Override
  public void close() {
    if (current != null) {
      StockSpark.executorOf(current).ifPresent(executors::add);
      current.close();
      current = null;
    }
    executors.forEach(ProcessHandle::destroyForcibly);
  }
}
