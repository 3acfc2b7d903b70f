package io.kelpline.simulation.product;

import com.google.common.base.Throwables;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.engine.operate.Request;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.ingest.Host;
import io.kelpline.ingest.Pipeline;
import io.kelpline.ingest.RequestFollower;
import io.kelpline.notifier.Notifier;
import io.kelpline.simulation.world.Role;
import io.kelpline.simulation.world.SimulatedProcess;
import io.kelpline.simulation.world.World;
import io.kelpline.tables.storage.CountedStorage;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Keeps a notifier and a driver running, as Kubernetes does, and runs an operator's commands. */
public final class Cluster {
  /** The reasons for which docs/guarantees.md lets a process end by itself. */
  private static final Pattern PROMISED_EXITS =
      Pattern.compile("has taken over|No space left on device|Run again when it is back");

  private static final long MILLIS_BETWEEN_LOOKS = 250;

  private record Running(SimulatedProcess process, Driver driver) {}

  private final World world;
  private final PipelineSpec spec;
  private final Path machines;
  private final List<Running> drivers = new ArrayList<>();
  private int machine;
  private boolean stopping;

  /** Processes have their temporary folders below {@code machines}. */
  public Cluster(World world, PipelineSpec spec, Path machines) {
    this.world = world;
    this.spec = spec;
    this.machines = machines;
  }

  public void start() {
    world.start("supervisor", () -> keepRunning(() -> launch(Role.NOTIFIER, this::notifyAlways)));
    world.start("supervisor", () -> keepRunning(this::launchDriver));
  }

  private void keepRunning(Supplier<SimulatedProcess> launcher) throws InterruptedException {
    while (!stopping) {
      SimulatedProcess process = launcher.get();
      while (process.isInService()) {
        Thread.sleep(MILLIS_BETWEEN_LOOKS);
      }
      Thread.sleep(world.upTo(1_500).toMillis());
    }
  }

  private SimulatedProcess launch(Role role, World.Job main) {
    return world.launch(role, main, this::requirePromised);
  }

  private void requirePromised(Throwable exit) {
    boolean promised =
        Throwables.getCausalChain(exit).stream()
            .filter(KelplineException.class::isInstance)
            .anyMatch(cause -> PROMISED_EXITS.matcher(Outages.describe(cause)).find());
    if (!promised) {
      world.fail("A process ended by itself: " + Throwables.getStackTraceAsString(exit));
    }
  }

  private void notifyAlways() {
    try (var notifier =
        new Notifier(
            world.store(),
            new Producer(world.broker()),
            spec.filter(),
            spec.options(),
            new Metrics())) {
      var signal = SimulatedProcess.current().signal();
      notifier.start(signal::completeExceptionally);
      signal.join();
    }
  }

  private SimulatedProcess launchDriver() {
    var driver = new Driver(spec);
    SimulatedProcess process =
        launch(
            Role.DRIVER,
            () -> {
              try (ScratchFolder scratch = newScratch()) {
                driver.run(scratch);
              }
            });
    drivers.removeIf(each -> each.process.isDead());
    drivers.add(new Running(process, driver));
    return process;
  }

  /** Every second process is on the machine of the one before, and finds its ledger's files. */
  private ScratchFolder newScratch() throws IOException {
    machine += world.random().nextInt(2);
    String usual = System.getProperty("java.io.tmpdir");
    Path own = Files.createDirectories(machines.resolve(Integer.toString(machine)));
    System.setProperty("java.io.tmpdir", own.toString());
    try {
      return ScratchFolder.create();
    } finally {
      System.setProperty("java.io.tmpdir", usual);
    }
  }

  /** Empty while no driver has its ledger open. The answer may be an old one. */
  public <T> Optional<T> askLedger(Function<LedgerView, Optional<T>> question) {
    Optional<Running> newest =
        drivers.stream().filter(each -> !each.process.isDead()).reduce((older, newer) -> newer);
    try {
      return newest.flatMap(each -> each.driver.ledger()).flatMap(question);
    } catch (IllegalStateException closedMeanwhile) {
      return Optional.empty();
    }
  }

  /** Runs a command again and again, as an operator would, until it has ended well. */
  public void command(Request request) throws InterruptedException {
    world.trace().add("the operator asks for " + request.kind() + " " + request.path());
    runUntilDone(
        () -> {
          var storage =
              new CountedStorage(
                  spec.checkpoint(), HadoopSettings.of(spec.options()), new Metrics());
          String name = Outages.waitedOut().get("ask", () -> submit(request, storage));
          try (ScratchFolder scratch = newScratch()) {
            new RequestFollower(spec, storage, scratch, SimulatedProcess.current().signal())
                .await(name);
          }
        });
  }

  private static String submit(Request request, CountedStorage storage) throws IOException {
    if (SimulatedProcess.current().isDead()) {
      throw new KelplineException("Killed.");
    }
    return request.submit(storage);
  }

  /** Asks every driver to stop, and waits until they have. */
  public void stop() throws InterruptedException {
    stopping = true;
    drivers.forEach(each -> each.process.askToStop());
    while (!drivers.stream().allMatch(each -> each.process.isDead())) {
      Thread.sleep(MILLIS_BETWEEN_LOOKS);
    }
  }

  /** As {@code kelpline ingest --once}. */
  public void runOnce() throws InterruptedException {
    runUntilDone(
        () -> {
          var metrics = new Metrics();
          var around = Pipeline.Surroundings.lone(metrics, (files, at) -> {});
          try (ScratchFolder scratch = newScratch();
              var host =
                  new Host(Host.Tenancy.ONE, Optional.empty(), new Executors(), scratch, metrics);
              var pipeline = new Pipeline(spec, Pipeline.Mode.ONCE, around)) {
            var signal = SimulatedProcess.current().signal();
            pipeline
                .start(host)
                .acceptEither(signal.thenApply(stop -> List.of()), any -> {})
                .join();
          }
        });
  }

  private void runUntilDone(World.Job main) throws InterruptedException {
    var done = new AtomicBoolean();
    while (!done.get()) {
      SimulatedProcess process =
          launch(
              Role.COMMAND,
              () -> {
                main.run();
                done.set(!SimulatedProcess.current().isDead());
              });
      while (!process.isDead()) {
        Thread.sleep(MILLIS_BETWEEN_LOOKS);
      }
      Thread.sleep(world.upTo(2_000).toMillis());
    }
  }
}
