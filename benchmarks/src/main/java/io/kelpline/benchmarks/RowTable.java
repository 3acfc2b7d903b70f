package io.kelpline.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.util.concurrent.Uninterruptibles;
import io.kelpline.checkpoint.RecordId;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.engine.commit.Takeover;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.tables.CommitResult;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableState;
import io.kelpline.tables.TableUpkeep;
import io.kelpline.tables.catalog.Tables;
import io.kelpline.tables.parquet.DataFiles;
import io.kelpline.tables.parquet.RowWriter;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A peer's table: Kelpline's columns, writer, synced commits and upkeep, with no journal or ledger.
 */
final class RowTable implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Configuration hadoop = HadoopSettings.of(Kelpline.TYPED);
  private final Lock commitLock = new ReentrantLock(/* fair= */ true);
  private final ScheduledExecutorService background = Executors.newSingleThreadScheduledExecutor();
  private final TableSink sink;
  private volatile @Nullable Exception upkeepFailure;

  RowTable(Path folder, Path scratch) throws IOException {
    sink = Tables.open(Location.parse("TABLE", folder.toString()), Options.defaults(), hadoop);
    StructType schema = Takeover.schemaAtStart(new StructType(), Kelpline.TYPED);
    sink.fence(
        TableChange.none(sink.create(sink.newLayout(schema, List.of()))), new RecordId(1, 0));
    TableUpkeep upkeep = sink.upkeep(commitLock, this::dataFiles, scratch);
    var unused =
        background.scheduleWithFixedDelay(
            () -> compactIfDue(upkeep), 500, 500, TimeUnit.MILLISECONDS);
  }

  private void compactIfDue(TableUpkeep upkeep) {
    try {
      if (upkeep.isDue()) {
        upkeep.compact();
      }
    } catch (IOException | RuntimeException e) {
      upkeepFailure = e;
    }
  }

  private DataFiles dataFiles(TableLayout layout) {
    return new DataFiles(
        sink.location(), hadoop, layout, Kelpline.TYPED.get(IngestOptions.COMPRESSION));
  }

  /** Commits messages of JSON lines together, as one data file. */
  void append(List<byte[]> messages) throws IOException {
    if (messages.isEmpty()) {
      return;
    }
    TableLayout layout = sink.current().layout();
    List<DataFile> files;
    try (var writer = new RowWriter(dataFiles(layout))) {
      for (byte[] message : messages) {
        for (JsonNode event :
            JSON.readerFor(JsonNode.class).<JsonNode>readValues(message).readAll()) {
          writer.write(row(event, layout.schema()));
        }
      }
      files = writer.finish();
    }
    commitLock.lock();
    try {
      TableState tip = sink.current();
      RecordId next = RecordId.of(tip.lastRecord().transactionVersion() + 1);
      CommitResult result =
          sink.commit(new TableChange(tip, layout, files, List.of()), next, version -> {});
      checkState(result instanceof CommitResult.Committed, "A commit ended as %s", result);
    } finally {
      commitLock.unlock();
    }
  }

  private static @Nullable Object[] row(JsonNode event, StructType schema) {
    @Nullable Object[] row = new Object[schema.size()];
    for (var field : event.properties()) {
      JsonNode value = field.getValue();
      int column = schema.fieldIndex(field.getKey());
      if (value.isTextual()) {
        row[column] = UTF8String.fromString(value.textValue());
      } else if (value.isIntegralNumber()) {
        row[column] = value.longValue();
      } else {
        row[column] = value.doubleValue();
      }
    }
    return row;
  }

  @Override
  public void close() {
    background.shutdown();
    Uninterruptibles.awaitTerminationUninterruptibly(background);
    if (upkeepFailure != null) {
      throw new IllegalStateException("The table's upkeep failed", upkeepFailure);
    }
  }
}
