package io.kelpline.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import io.kelpline.checkpoint.Change;
import io.kelpline.checkpoint.Content;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.checkpoint.Status;
import io.kelpline.checkpoint.Times;
import io.kelpline.core.Outages;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.Engine;
import io.kelpline.engine.SharedCapacity;
import io.kelpline.engine.TableDriver;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.commit.Takeover;
import io.kelpline.engine.identity.Occasion;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.read.TaskSlots;
import io.kelpline.engine.reconcile.Announcer;
import io.kelpline.engine.schedule.Handover;
import io.kelpline.engine.schedule.Workers;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.ingest.spark.SparkTasks;
import io.kelpline.tables.TableUpkeep;
import io.kelpline.tables.catalog.Tables;
import io.kelpline.tables.storage.CountedStorage;
import io.kelpline.tables.storage.IoCounters;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A pipeline's driver without the stream: it is handed notices, or ledger entries in bulk. */
final class Driver implements AutoCloseable {
  private static final int ENTRIES_PER_COMMIT = 20_000;

  private final Metrics metrics = new Metrics();
  private final IoCounters output = new IoCounters(metrics, "file", IoCounters.Purpose.OUTPUT);
  private final Outages outages = Outages.fatalAfter(Duration.ofSeconds(10));
  private final Thread owner = Thread.currentThread();
  private final Kelpline kelpline;
  private final Path scratch;
  private final TaskResources resources;
  private final CountedStorage storage;
  private final Committer committer;
  private @Nullable Engine engine;
  private volatile @Nullable Throwable failure;

  Driver(Kelpline kelpline, PipelineSpec spec) {
    this.kelpline = kelpline;
    scratch = kelpline.scratch("driver-" + UUID.randomUUID());
    resources = TaskResources.of(spec);
    storage = new CountedStorage(spec.checkpoint(), resources.hadoop(), metrics);
    committer =
        new Takeover(
                spec,
                Tables.open(spec.table(), spec.options(), resources.hadoop(), output),
                storage)
            .claim(scratch.resolve("ledger"), outages, metrics);
  }

  Committer committer() {
    return committer;
  }

  /** One beside the engine's own. */
  TableUpkeep newUpkeep() {
    return committer
        .table()
        .upkeep(committer.lock(), resources::dataFiles, scratch.resolve("sweep"));
  }

  /** Starts at the first use, and with it the table's upkeep. */
  private Engine engine() {
    if (engine == null) {
      var input =
          new IoCounters(metrics, resources.spec().source().scheme(), IoCounters.Purpose.INPUT);
      var around =
          new Engine.Surroundings(
              resources,
              storage,
              new TaskSlots(new SparkTasks(kelpline::spark), outages, input, output),
              new SharedCapacity(),
              Announcer.NONE,
              scratch.resolve("upkeep"),
              outages,
              new Workers(this::fail),
              metrics,
              (files, at) -> {});
      engine = new Engine(committer, around, /* once= */ false, Instant.now());
    }
    return engine;
  }

  private void fail(Throwable cause) {
    failure = cause;
    owner.interrupt();
  }

  private StoredFile stat(String name) throws IOException {
    return resources.store().stat(resources.spec().source().prefix() + name).orElseThrow();
  }

  /** Hands these files over together, and waits for their commit. */
  void ingest(List<String> names) throws IOException, InterruptedException {
    String store = resources.spec().source().store();
    List<Notice.File> notices = new ArrayList<>();
    for (String name : names) {
      notices.add(new Notice.File(store, stat(name), Notice.FoundBy.EVENT, false, Instant.now()));
    }
    var handover = new Handover(engine().scheduler());
    handover.submit(notices, Occasion.ANNOUNCED);
    handover.awaitEnd();
  }

  /** Gives the ledger entry of each file in turn. */
  interface Entries {
    FileRecord get(int file) throws IOException;
  }

  void remember(int count, Entries entries) throws IOException {
    for (int from = 0; from < count; from += ENTRIES_PER_COMMIT) {
      List<Change> changes = new ArrayList<>();
      for (int file = from; file < Math.min(count, from + ENTRIES_PER_COMMIT); file++) {
        changes.add(new Change.Put(entries.get(file)));
      }
      committer.commitToLedger(() -> changes);
    }
  }

  /** Enters a folder's history in the ledger as loaded, without reading it. */
  void remember(Landing landing) throws IOException {
    remember(
        landing.history(),
        number -> {
          StoredFile file = stat(Inputs.smallFileName(number));
          return loaded(file.path(), file.version(), file.origin(), file.size());
        });
  }

  static FileRecord loaded(String path, String version, String origin, long size) {
    Instant now = Instant.now();
    long digest = new SplittableRandom(path.hashCode()).nextLong();
    return new FileRecord(
        path,
        0,
        version,
        origin,
        size,
        Status.LOADED,
        Events.ROWS_PER_SMALL_FILE,
        0,
        null,
        new Times(now, now, now, now, now),
        1,
        new Content(digest, null, true, List.of(new RowSet(path, version))),
        null);
  }

  @Override
  public void close() {
    try {
      if (engine != null) {
        engine.stop(failure, TableDriver.LAST_BATCH_PATIENCE);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      committer.close();
      resources.close();
    }
    if (failure != null) {
      throw new IllegalStateException("The engine failed", failure);
    }
    Series upkeepFailures = Series.named("table_upkeep_failures_total", "");
    checkState(metrics.counter(upkeepFailures).getCount() == 0, "The table's upkeep failed");
  }
}
