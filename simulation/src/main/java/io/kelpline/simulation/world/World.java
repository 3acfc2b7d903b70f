package io.kelpline.simulation.world;

import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.kelpline.core.Outages;
import io.kelpline.core.store.FileStore;
import io.kelpline.simulation.threads.Scheduler;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One run's surroundings. The simulation's own code is never preempted, so it needs no locks:
 * others run only while it waits, or calls the product.
 */
public final class World {
  private static final CharMatcher NUMBERING = CharMatcher.anyOf("-0123456789");

  /** What one of the simulation's threads does. */
  public interface Job {
    void run() throws Exception;
  }

  private final Scheduler scheduler;
  private final SplittableRandom random;
  private final Trace trace;
  private final Dealer dealer;
  private final Disk disk;
  private final Filer filer;
  private final FileStore store;
  private final Broker broker;
  private final List<SimulatedProcess> processes = new ArrayList<>();
  private final List<Thread> threads = new ArrayList<>();
  private int writersInAHurry;
  private boolean over;
  private @Nullable String failure;

  public World(
      Scheduler scheduler,
      SplittableRandom random,
      Set<Fault> faults,
      Storage storage,
      Path folder,
      Trace trace)
      throws IOException {
    this.scheduler = scheduler;
    this.random = random;
    this.trace = trace;
    dealer = new Dealer(random.split(), faults);
    filer = new Filer(storage);
    disk = new Disk(this, folder);
    store = new FilerClient(filer, this::step, random.split());
    broker = new Broker(this);
    scheduler.listenToFiles(disk::before);
    start("writeback", disk::writeBackRegularly);
  }

  public SplittableRandom random() {
    return random;
  }

  public Trace trace() {
    return trace;
  }

  public Dealer dealer() {
    return dealer;
  }

  public Disk disk() {
    return disk;
  }

  public Filer filer() {
    return filer;
  }

  /** The filer as a process sees it. */
  public FileStore store() {
    return store;
  }

  public Broker broker() {
    return broker;
  }

  /** The run has failed. Only the first reason is kept. */
  public void fail(String reason) {
    if (failure == null && !over) {
      failure = reason;
      trace.add("FAILED");
    }
  }

  public Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  /** Starts a thread that is part of no process, and that {@link #end} interrupts. */
  public void start(String name, Job job) {
    var thread = new Thread(() -> runAs(null, job), name);
    if (!over) {
      threads.add(thread);
      thread.start();
    }
  }

  void later(Duration delay, Job job) {
    start(
        "later",
        () -> {
          Thread.sleep(delay.toMillis());
          job.run();
        });
  }

  /**
   * Starts a process.
   *
   * @param ifFailed hears what it has thrown, unless it was killed first
   */
  public SimulatedProcess launch(Role role, Job main, Consumer<Throwable> ifFailed) {
    var process = new SimulatedProcess(this, role, processes.size() + 1);
    processes.add(process);
    trace.add(process + " starts");
    Job untilExit =
        () -> {
          try {
            main.run();
          } catch (Exception | Error e) {
            if (!process.isDead()) {
              ifFailed.accept(e);
            }
          } finally {
            trace.add(process + " has ended");
            process.kill();
          }
        };
    new Thread(() -> runAs(process, untilExit), "main").start();
    if (over) {
      process.kill();
    }
    return process;
  }

  private void runAs(@Nullable SimulatedProcess process, Job job) {
    scheduler.setOwner(process);
    try {
      job.run();
    } catch (Exception | Error e) {
      fail(Throwables.getStackTraceAsString(e));
    }
  }

  /** Does something that takes no steps, although a process's thread does it. */
  void aside(Outages.Action work) throws IOException {
    Object owner = scheduler.owner();
    scheduler.setOwner(null);
    try {
      work.run();
    } finally {
      scheduler.setOwner(owner);
    }
  }

  /** For a writer that promises not to pause for long. */
  public void withoutDaysPassing(Job job) throws Exception {
    writersInAHurry++;
    try {
      job.run();
    } finally {
      writersInAHurry--;
    }
  }

  public Optional<Fault> step(Action action, String subject) throws IOException {
    return step(action, "", subject);
  }

  /**
   * Comes before all that a process does outside itself, which then happens at once.
   *
   * @return a fault for the caller to bring about
   * @throws IOException if the process is dead
   */
  @CanIgnoreReturnValue
  Optional<Fault> step(Action action, String place, String subject) throws IOException {
    SimulatedProcess process = SimulatedProcess.ofThisThread().orElse(null);
    if (process == null) {
      return Optional.empty();
    }
    scheduler.pause(upTo(random.nextInt(100) == 0 ? 300 : 2));
    process.requireRunning();
    String job = NUMBERING.trimTrailingFrom(Thread.currentThread().getName());
    var step = new Step(process.role(), job.startsWith("pool") ? "pool" : job, action, place);
    Optional<Fault> fault = dealer.at(step, it -> it != Fault.DAYS_PASS || writersInAHurry == 0);
    if (fault.isPresent()) {
      trace.add("FAULT " + fault.get() + " strikes " + process + " before " + step + " " + subject);
      strike(fault.get(), process);
      process.requireRunning();
    }
    trace.add(process + " " + step.job() + " " + action + " " + place + " " + subject);
    return fault;
  }

  private void strike(Fault fault, SimulatedProcess process) throws IOException {
    switch (fault) {
      case DRIVER_KILLED, NOTIFIER_KILLED, COMMAND_KILLED -> process.kill();
      case DRIVER_STOPPED -> process.askToStop();
      case DRIVER_FROZEN -> process.freeze(upTo(8_000));
      case SECOND_DRIVER -> process.giveUp();
      case OLD_DRIVER_WOKEN -> {
        process.giveUp();
        process.freeze(upTo(40_000));
      }
      case DAYS_PASS -> scheduler.skip(Duration.ofHours(random.nextInt(2, 50)));
      case POWER_CUT -> cutPower();
      default -> {}
    }
  }

  /** The notifier, the filer and the broker are on other machines. */
  public void cutPower() throws IOException {
    processes.stream().filter(each -> each.role() != Role.NOTIFIER).forEach(SimulatedProcess::kill);
    aside(disk::loseUnsyncedWrites);
  }

  /** A random time. */
  public Duration upTo(long millis) {
    return Duration.ofNanos(random.nextLong(millis * 1_000_000));
  }

  /** Kills every process, and interrupts the simulation's own threads. */
  public void end() {
    over = true;
    dealer.stop();
    processes.forEach(SimulatedProcess::kill);
    threads.forEach(Thread::interrupt);
  }
}
