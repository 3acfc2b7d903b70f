package io.kelpline.ingest;

import com.google.common.base.Throwables;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.engine.Engine;
import io.kelpline.engine.SharedCapacity;
import io.kelpline.engine.TableDriver;
import io.kelpline.engine.read.TaskCapacity;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.reconcile.Announcer;
import io.kelpline.engine.schedule.Workers;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.tables.TableState;
import io.kelpline.tables.catalog.Tables;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * A command as a table's driver, for just as long as the waiting requests take. It needs neither
 * Spark nor Kafka, and stores no options.
 */
final class StandInDriver {
  private final PipelineSpec spec;
  private final ScratchFolder scratch;
  private final Outages outages;

  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final Workers workers = new Workers(ended::completeExceptionally);
  private final TableDriver driver;

  /** It runs once, and then closes the resources. */
  StandInDriver(TaskResources resources, ScratchFolder scratch, Outages outages) {
    spec = resources.spec();
    this.scratch = scratch;
    this.outages = outages;

    driver =
        new TableDriver(
            resources,
            output -> Tables.open(spec.table(), spec.options(), resources.hadoop(), output),
            outages,
            workers,
            new Metrics());
  }

  static int epochOf(Optional<TableState> table) {
    return table.map(state -> state.lastRecord().epoch()).orElse(0);
  }

  /**
   * Succeeds an epoch's driver. It returns early if another has done so or follows this one, and
   * when it is asked to stop.
   */
  void run(int epoch, CompletableFuture<?> stop) throws InterruptedException {
    workers.start("requests", () -> serve(epoch));
    Throwable failure = null;
    try {
      CompletableFuture.anyOf(ended, stop).join();
    } catch (CompletionException e) {
      failure = e.getCause();
    } finally {
      try (driver) {
        driver.stop(failure, TableDriver.LAST_BATCH_PATIENCE);
      }
    }
    if (failure != null && !(failure instanceof KelplineException && wasFenced(epoch + 1))) {
      Throwables.throwIfUnchecked(failure);
      throw new IllegalStateException(failure);
    }
  }

  private void serve(int epoch) throws InterruptedException {
    if (driver.claim(OptionalInt.of(epoch), scratch).isPresent()) {
      Engine.Surroundings around =
          driver.surroundings(
              TaskCapacity.forOne(new LocalTasks()),
              new SharedCapacity(),
              Announcer.NONE,
              scratch,
              (files, at) -> {});
      driver.start(committer -> Engine.forRequests(committer, around)).serveRequests();
    }
    ended.complete(null);
  }

  private boolean wasFenced(int ownEpoch) {
    return epochOf(outages.get("open the table", spec.table(), driver.sink()::latest)) > ownEpoch;
  }
}
