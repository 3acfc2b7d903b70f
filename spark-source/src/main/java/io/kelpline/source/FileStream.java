package io.kelpline.source;

import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.options.Options;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.tables.TableState;
import io.kelpline.tables.stage.StageEntry;
import io.kelpline.tables.stage.StageQueue;
import io.kelpline.tables.stage.StageSink;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.ReadAllAvailable;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.connector.read.streaming.ReportsSourceMetrics;
import org.apache.spark.sql.connector.read.streaming.SupportsTriggerAvailableNow;
import org.jspecify.annotations.Nullable;

/**
 * One run of a query on a source. An engine reads files into the stage, and a batch is some of the
 * stage's entries. Spark calls it on the query's thread.
 */
final class FileStream
    implements MicroBatchStream, SupportsTriggerAvailableNow, ReportsSourceMetrics {
  private final Source source;
  private final TaskResources resources;
  private final StageSink stage;
  private final StageQueue queue;
  private final Outages outages;
  private final SourceProgress progress;
  private final StageQueue.Amount oneBatch;
  private boolean endsByItself;
  private boolean isChecked;
  private String notedSchema;
  private @Nullable Loader loader;

  FileStream(Source source, String checkpointLocation) {
    this.source = source;
    PipelineSpec spec =
        source.pipelineIn(HadoopSettings.location("The checkpoint", new Path(checkpointLocation)));
    Options options = spec.options();
    resources = TaskResources.of(spec);
    stage =
        new StageSink(
            spec.table(), HadoopSettings.of(options), Optional.of(source.schema().staged()));
    queue = stage.queue();
    outages = Outages.fatalAfter(options.get(IngestOptions.OUTAGE_DEADLINE));
    progress = new SourceProgress(queue);
    oneBatch =
        new StageQueue.Amount(
            options.get(IngestOptions.MAX_FILES_PER_TRIGGER),
            options.get(IngestOptions.MAX_BYTES_PER_TRIGGER));
    notedSchema = source.schema().staged().json();
  }

  @Override
  public Offset initialOffset() {
    return StageOffset.START;
  }

  @Override
  public Offset deserializeOffset(String json) {
    return StageOffset.parse(json);
  }

  @Override
  public void prepareForTriggerAvailableNow() {
    endsByItself = true;
  }

  @Override
  public ReadLimit getDefaultReadLimit() {
    return ReadLimit.compositeLimit(
        new ReadLimit[] {
          ReadLimit.maxFiles((int) oneBatch.files()), ReadLimit.maxBytes(oneBatch.bytes())
        });
  }

  @Override
  public Offset latestOffset() {
    throw new UnsupportedOperationException("Spark asks with a start and a limit");
  }

  /** Null until there has been a row, or Spark would run an empty batch. */
  @Override
  public @Nullable Offset latestOffset(Offset from, ReadLimit limit) {
    try {
      return endOfNextBatch((StageOffset) from, limit);
    } catch (InterruptedException | CancellationException e) {
      throw stopped();
    }
  }

  /** Spark takes this kind for the stop that it asked for. */
  private static UncheckedIOException stopped() {
    Thread.currentThread().interrupt();
    return new UncheckedIOException(new InterruptedIOException("The query was stopped"));
  }

  private @Nullable Offset endOfNextBatch(StageOffset start, ReadLimit limit)
      throws InterruptedException {
    check(start, start);
    queue.doneThrough(start.version);
    progress.doneThrough(start.version);
    if (loader == null) {
      // Only Trigger.Once asks for all.
      boolean takesAll = limit instanceof ReadAllAvailable;
      if (!takesAll) {
        queue.limitTo(oneBatch);
      }
      loader = new Loader(source, resources, stage, endsByItself || takesAll);
    }
    loader.awaitBatch();
    long end = queue.offer();
    queue.between(start.version, end).forEach(this::noteSchema);
    return offsetOf(end);
  }

  private @Nullable Offset offsetOf(long version) {
    return version == 0 ? null : new StageOffset(stage.current().tableId(), version, null);
  }

  /** Before anything is changed: Spark's offsets and the stage must be of one history. */
  private void check(StageOffset start, StageOffset end) {
    if (isChecked) {
      return;
    }
    Optional<TableState> found =
        outages.get("read the checkpoint", stage.location(), stage::readQueue);
    boolean hasEnd =
        end.version == 0
            || found
                .filter(tip -> tip.tableId().equals(end.stage) && queue.newest() >= end.version)
                .isPresent();
    if (!hasEnd || !queue.reachesBackTo(start.version)) {
      throw new KelplineException(
          "Spark's offsets and %s no longer belong together: one of them was deleted, or put back from a copy. Restore the whole checkpoint, or %s"
              .formatted(stage.location(), StageSink.START_OVER));
    }
    isChecked = true;
  }

  private void noteSchema(StageEntry entry) {
    Optional<SchemaLocation> location = source.schema().location();
    if (location.isPresent() && !entry.schema().equals(notedSchema)) {
      outages.run(
          "write to schemaLocation",
          () -> location.get().note(entry.columns(), source.schema().staged()));
      notedSchema = entry.schema();
    }
  }

  @Override
  public @Nullable Offset reportLatestOffset() {
    return offsetOf(queue.newest());
  }

  @Override
  public InputPartition[] planInputPartitions(Offset from, Offset to) {
    var start = (StageOffset) from;
    var end = (StageOffset) to;
    try {
      check(start, end);
    } catch (CancellationException e) {
      throw stopped();
    }
    List<StageEntry> entries = queue.between(start.version, end.version);
    progress.began(entries);
    SourceSchema schema = source.schema();
    BitSet columns = end.columns;
    if (columns == null) {
      // Spark does not say whether it wants _metadata, and overlooks a column too many.
      columns = new BitSet();
      columns.set(0, schema.output().size() + 1);
    }
    var wanted =
        new WantedColumns(
            schema.staged(), schema.stagedColumns(columns), columns.get(schema.output().size()));
    return StagedPartition.plan(entries, wanted, source.spark().sparkContext().defaultParallelism())
        .toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new StagedRows.Factory(resources);
  }

  @Override
  public void commit(Offset end) {
    queue.release(((StageOffset) end).version);
  }

  @Override
  public Map<String, String> metrics(Optional<Offset> latest) {
    return progress.metrics(Optional.ofNullable(loader));
  }

  @Override
  public void stop() {
    try (resources) {
      if (loader != null) {
        loader.close();
      }
    }
  }

  @Override
  public String toString() {
    return source.toString();
  }
}
