package io.kelpline.ingest;

import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.ScratchFolder;
import io.kelpline.engine.operate.DriverMark;
import io.kelpline.engine.operate.Request;
import io.kelpline.engine.operate.RequestNotes;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.catalog.Tables;
import io.kelpline.tables.storage.HadoopSettings;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sees a command's request through: it waits for the table's driver, and stands in if that has
 * stopped or has long been silent.
 */
public final class RequestFollower {
  private static final Logger LOG = LoggerFactory.getLogger(RequestFollower.class);
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(200);
  private static final Duration SLOW_LOOK = Duration.ofSeconds(5);
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  // A driver without a mark may still be restoring a large ledger.
  private static final int TIMES_AS_LONG_FOR_A_START = 4;

  private final PipelineSpec spec;
  private final CheckpointStorage storage;
  private final ScratchFolder scratch;
  private final CompletableFuture<?> stop;
  private final Duration patience;
  private final Outages outages;
  private final TableSink sink;

  /**
   * Prepares to follow requests.
   *
   * @param spec what to stand in with
   * @param stop ends the wait, and leaves the request in place
   */
  public RequestFollower(
      PipelineSpec spec,
      CheckpointStorage storage,
      ScratchFolder scratch,
      CompletableFuture<?> stop) {
    this(spec, storage, scratch, stop, PATIENCE);
  }

  RequestFollower(
      PipelineSpec spec,
      CheckpointStorage storage,
      ScratchFolder scratch,
      CompletableFuture<?> stop,
      Duration patience) {
    this.spec = spec;
    this.storage = storage;
    this.scratch = scratch;
    this.stop = stop;
    this.patience = patience;
    outages = Outages.fatalAfter(spec.options().get(IngestOptions.OUTAGE_DEADLINE));
    sink = Tables.open(spec.table(), spec.options(), HadoopSettings.of(spec.options()));
  }

  /** Returns when the request is done, and throws its error if it could not be. */
  public void await(String request) throws InterruptedException {
    while (isWaiting(request)) {
      int epoch = StandInDriver.epochOf(outages.get("open the table", spec.table(), sink::latest));
      if (outlastsDriver(request, epoch)) {
        new StandInDriver(TaskResources.of(spec), scratch, outages).run(epoch, stop);
      }
    }
    Optional<KelplineException> error = read(() -> new RequestNotes(storage).collectError(request));
    if (error.isPresent()) {
      throw error.get();
    }
  }

  /** Watches an epoch's driver until the request has gone, or the driver seems to have. */
  private boolean outlastsDriver(String request, int epoch) throws InterruptedException {
    Optional<DriverMark.State> last = read(() -> DriverMark.read(storage, epoch));
    long heardAt = System.nanoTime();
    if (!hasStopped(last)) {
      LOG.info(
          "Waiting for the pipeline. If it gives no sign of life for {} s, this command takes its place.",
          patienceWith(last).toSeconds());
    }
    // A driver ends its requests before it marks its stop, so the request is looked at last.
    long lookedAt = heardAt;
    while (isWaiting(request)) {
      // An outage that kept this command waiting has kept the driver silent too.
      if (System.nanoTime() - lookedAt > SLOW_LOOK.toNanos()) {
        heardAt = System.nanoTime();
      }
      lookedAt = System.nanoTime();
      if (hasStopped(last) || System.nanoTime() - heardAt > patienceWith(last).toNanos()) {
        return true;
      }
      Thread.sleep(BETWEEN_LOOKS.toMillis());
      Optional<DriverMark.State> now = read(() -> DriverMark.read(storage, epoch));
      if (now.isEmpty() && last.isPresent()) {
        // Its successor has removed it.
        return false;
      }
      if (!now.equals(last)) {
        last = now;
        heardAt = System.nanoTime();
      }
    }
    return false;
  }

  private static boolean hasStopped(Optional<DriverMark.State> mark) {
    return mark.filter(DriverMark.State::stopped).isPresent();
  }

  private Duration patienceWith(Optional<DriverMark.State> mark) {
    return mark.isPresent() ? patience : patience.multipliedBy(TIMES_AS_LONG_FOR_A_START);
  }

  private boolean isWaiting(String request) {
    boolean waiting = read(() -> Request.waiting(storage)).contains(request);
    if (waiting && stop.isDone()) {
      throw new KelplineException(
          "Stopped waiting. The request stays: a running pipeline, the next run or the next such command carries it out.");
    }
    return waiting;
  }

  private <T> T read(Outages.Call<T> call) {
    return outages.get("read the checkpoint", spec.checkpoint(), call);
  }
}
