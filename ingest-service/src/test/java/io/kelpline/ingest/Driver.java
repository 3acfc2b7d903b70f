package io.kelpline.ingest;

import static org.awaitility.Awaitility.await;

import com.google.common.base.Throwables;
import com.google.common.collect.Streams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.core.Outages;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.commit.Takeover;
import io.kelpline.engine.identity.Occasion;
import io.kelpline.engine.operate.FileOrder;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.read.TaskSlots;
import io.kelpline.engine.schedule.Backlogs;
import io.kelpline.engine.schedule.Flights;
import io.kelpline.engine.schedule.Handover;
import io.kelpline.engine.schedule.Scheduler;
import io.kelpline.engine.schedule.Suspects;
import io.kelpline.engine.schedule.Workers;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.ingest.spark.SparkTasks;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableUpkeep;
import io.kelpline.tables.catalog.Tables;
import io.kelpline.tables.storage.IoCounters;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;

/**
 * A scheduler without the stream or scans, to which a test gives notices in an order of its own.
 */
public final class Driver implements AutoCloseable {
  public final TaskResources resources;
  public final Committer committer;
  public final Scheduler scheduler;
  public final List<String> landed = new CopyOnWriteArrayList<>();
  public final Outages outages;
  private final Rig rig;
  private final CompletableFuture<Void> failed = new CompletableFuture<>();
  private final Workers workers = new Workers(failed::completeExceptionally);
  private final TaskSlots slots;
  private final Suspects suspects;

  Driver(Rig rig, UnaryOperator<CheckpointStorage> faults, UnaryOperator<TableSink> tableFaults) {
    this.rig = rig;
    PipelineSpec spec = rig.spec();
    resources = rig.resources();
    outages = Outages.fatalAfter(spec.options().get(IngestOptions.OUTAGE_DEADLINE));
    CheckpointStorage storage = faults.apply(rig.storage());
    var output = new IoCounters(rig.metrics, spec.table().scheme(), IoCounters.Purpose.OUTPUT);
    var input = new IoCounters(rig.metrics, spec.source().scheme(), IoCounters.Purpose.INPUT);
    committer =
        new Takeover(
                spec,
                tableFaults.apply(
                    Tables.open(spec.table(), spec.options(), resources.hadoop(), output)),
                storage)
            .claim(Shared.scratch().resolve("ledgers"), outages, rig.metrics);
    int epoch = committer.table().current().lastRecord().epoch();
    suspects =
        outages.get("open the note", () -> Suspects.open(storage, epoch, outages, new Flights()));
    slots = new TaskSlots(new SparkTasks(Shared::spark), outages, input, output);
    scheduler =
        new Scheduler(
            new Scheduler.Surroundings(
                resources,
                committer,
                storage,
                slots,
                suspects,
                new Backlogs(),
                outages,
                workers,
                /* once= */ false,
                (files, at) -> files.forEach(file -> landed.add(rig.brief(file.record()))),
                () -> {}));
    scheduler.start();
  }

  /** The notice of a file as it is now. */
  public Notice.File notice(String name) throws IOException {
    StoredFile file = resources.store().stat(rig.zone.path(name)).orElseThrow();
    return new Notice.File(
        rig.zone.source().store(), file, Notice.FoundBy.EVENT, false, Instant.now());
  }

  public Notice deletion(String name) {
    return new Notice.Deleted(rig.zone.source().store(), rig.zone.path(name), Instant.now());
  }

  @CanIgnoreReturnValue
  public List<String> ingest(Notice... notices) {
    return ingest(List.of(notices), Occasion.ANNOUNCED);
  }

  /** Hands notices over, and does not wait. */
  @CanIgnoreReturnValue
  public Handover hand(Notice... notices) {
    var handover = new Handover(scheduler);
    handover.submit(List.of(notices), Occasion.ANNOUNCED);
    return handover;
  }

  /** Waits until all have ended, and gives the history's new entries as "name status". */
  @CanIgnoreReturnValue
  public List<String> ingest(List<? extends Notice> notices, Occasion occasion) {
    landed.clear();
    var handover = new Handover(scheduler);
    handover.submit(notices, occasion);
    return landedBy(handover);
  }

  /**
   * Carries out an operator's order, and gives the history's new entries. Options come in pairs.
   */
  @CanIgnoreReturnValue
  public List<String> order(FileOrder.Kind kind, String glob, String... options)
      throws IOException {
    Map<String, String> own = new HashMap<>();
    for (int i = 0; i < options.length; i += 2) {
      own.put(options[i], options[i + 1]);
    }
    return order(new FileOrder(kind, glob, Instant.EPOCH, own, /* heldOnly= */ false, Instant.MAX));
  }

  @CanIgnoreReturnValue
  public List<String> order(FileOrder order) throws IOException {
    landed.clear();
    var handover = new Handover(scheduler);
    order.submit(committer.ledger(), resources.store(), scheduler, handover);
    return landedBy(handover);
  }

  /** As {@code retry --as}. */
  @CanIgnoreReturnValue
  public List<String> settle(String how) throws IOException {
    return order(
        new FileOrder(
            FileOrder.Kind.RETRY,
            null,
            Instant.EPOCH,
            Map.of("onChange", how),
            /* heldOnly= */ true,
            Instant.MAX));
  }

  /** The names of the versions that are held now. */
  public List<String> held() {
    try (var held = committer.ledger().held()) {
      return Streams.stream(held).map(record -> rig.zone.source().relative(record.path())).toList();
    }
  }

  /** Waits until all that was handed over has ended. */
  @CanIgnoreReturnValue
  public List<String> landedBy(Handover handover) {
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(2))
        .atMost(Duration.ofMinutes(3))
        .until(() -> handover.hasEnded() || failed.isDone());
    try {
      failed.getNow(null);
    } catch (CompletionException e) {
      Throwables.throwIfUnchecked(e.getCause());
      throw e;
    }
    return List.copyOf(landed);
  }

  /** Takes the notices of files as they are now, and the deletions of those that are gone. */
  @CanIgnoreReturnValue
  public List<String> sync(String... names) throws IOException {
    List<Notice> notices = new ArrayList<>();
    for (String name : names) {
      boolean isThere = resources.store().stat(rig.zone.path(name)).isPresent();
      notices.add(isThere ? notice(name) : deletion(name));
    }
    return ingest(notices, Occasion.ANNOUNCED);
  }

  @CanIgnoreReturnValue
  public List<String> load(String name, String content) throws IOException {
    rig.zone.put(name, content);
    return sync(name);
  }

  public TableUpkeep upkeep() {
    return committer
        .table()
        .upkeep(committer.lock(), resources::dataFiles, Shared.scratch().resolve("upkeep"));
  }

  /** Ends as a process does whose reads may have killed it. */
  public void die() {
    end(/* crashed= */ true);
  }

  @Override
  public void close() {
    end(/* crashed= */ false);
  }

  private void end(boolean crashed) {
    try {
      workers.stop();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    slots.close();
    suspects.close(crashed);
    committer.close();
    resources.close();
  }
}
