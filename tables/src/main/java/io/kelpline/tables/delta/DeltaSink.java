package io.kelpline.tables.delta;

import io.kelpline.checkpoint.RecordId;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.core.store.Location;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableFolders;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableState;
import io.kelpline.tables.TableUpkeep;
import io.kelpline.tables.Widening;
import io.kelpline.tables.parquet.DataFiles;
import io.kelpline.tables.parquet.RowRemoval;
import io.kelpline.tables.storage.DurableLocalFileSystem;
import io.kelpline.tables.storage.IoCount;
import io.kelpline.tables.versioned.Compaction;
import io.kelpline.tables.versioned.OptimisticSink;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A driver's hold on a Delta table. */
public final class DeltaSink extends OptimisticSink<DeltaState> {
  private static final Logger LOG = LoggerFactory.getLogger(DeltaSink.class);

  private final DeltaLog log;
  private final Consumer<IoCount> io;
  private final long rewriteLimit;

  public DeltaSink(Location table, Configuration hadoop, Consumer<IoCount> io) {
    this(table, hadoop, io, REWRITE_LIMIT);
  }

  /** A table of {@code rewriteLimit} bytes or more is not rewritten to widen a column. */
  DeltaSink(Location table, Configuration hadoop, Consumer<IoCount> io, long rewriteLimit) {
    log = new DeltaLog(table, hadoop);
    this.io = io;
    this.rewriteLimit = rewriteLimit;
  }

  @Override
  public Location location() {
    return log.location();
  }

  @Override
  public void makeDurable() throws IOException {
    DurableLocalFileSystem.syncLog(location().child(TableFolders.DELTA_LOG));
  }

  @Override
  public Optional<TableState> latest() throws IOException {
    return log.latest().map(TableState.class::cast);
  }

  @Override
  public TableLayout newLayout(StructType schema, List<String> partitionBy) {
    return DeltaLayout.create(schema, partitionBy);
  }

  @Override
  public TableLayout draftLayout(TableLayout layout, StructType schema) {
    return TypeChange.draft((DeltaLayout) layout, schema);
  }

  @Override
  public TableLayout rewrittenLayout(TableLayout layout, StructType schema) {
    return TypeChange.rewritten((DeltaLayout) layout, schema);
  }

  @Override
  public Set<Widening> waysToWiden(TableState state, StructType wider) throws IOException {
    return TypeChange.waysToWiden((DeltaState) state, wider, rewriteLimit);
  }

  @Override
  public TableState create(TableLayout layout) throws IOException {
    try {
      log.create((DeltaLayout) layout);
    } catch (IOException e) {
      return log.latest().orElseThrow(() -> e);
    }
    return log.latest().orElseThrow(() -> new IOException("the new table is not there"));
  }

  @Override
  public void requireWritable(TableState state) {
    TableRules.requireWritable(location(), (DeltaState) state);
  }

  @Override
  public void requireRowsRemovable(TableLayout layout) {
    TableRules.requireRowsRemovable(location(), (DeltaLayout) layout);
  }

  @Override
  public Optional<String> rewindSinceLastRecord(TableState state) throws IOException {
    return RestoreDetector.since(log, (DeltaState) state);
  }

  @Override
  protected Optional<String> rewindBetween(DeltaState known, DeltaState found) throws IOException {
    return found.number() < known.number()
        ? Optional.of("its log is older than it was")
        : rewindSinceLastRecord(found);
  }

  @Override
  protected Optional<DeltaState> newest() throws IOException {
    return log.latest();
  }

  @Override
  protected DeltaState refreshedBy(DeltaState tip, DeltaState earlier) {
    return tip.withCheckpointOf(earlier);
  }

  @Override
  protected DeltaState write(DeltaState base, TableChange change, Optional<RecordId> record)
      throws IOException {
    DeltaState next = log.commit(base, change, record);
    io.accept(
        IoCount.written(next.snapshot().getLogSegment().getDeltaFileAtEndVersion().getSize()));
    if (TypeChange.widensInPlace(next.layout()) && !TypeChange.widensInPlace(base.layout())) {
      LOG.warn(
          "The table {} now has Delta's typeWidening feature. Readers without it refuse the table: polars, delta-rs, and Spark before Delta 4.0.",
          location());
    }
    return next;
  }

  @Override
  public Map<LiveFile, RowRemoval> planRemoval(TableState state, Set<RowSet> unwanted)
      throws IOException {
    return RemovalPlan.of((DeltaState) state, unwanted);
  }

  @Override
  public TableUpkeep upkeep(
      Lock commitLock, Function<TableLayout, DataFiles> dataFiles, Path scratch) {
    return new DeltaUpkeep(
        this, log, commitLock, new Compaction(this, commitLock, dataFiles, io), io, scratch);
  }
}
