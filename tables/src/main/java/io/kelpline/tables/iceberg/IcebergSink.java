package io.kelpline.tables.iceberg;

import io.kelpline.checkpoint.RecordId;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableFolders;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableOptions;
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
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.spark.sql.types.StructType;

/** A driver's hold on an Iceberg table. */
public final class IcebergSink extends OptimisticSink<IcebergState> {

  private static final String DRIVER = "kelpline.driver";

  private final String driver = UUID.randomUUID().toString();
  private final MetadataStore store;
  private final Consumer<IoCount> io;
  private final SnapshotExpiry expiry;
  private final RecentCommits recent;

  public IcebergSink(Location table, Options options, Configuration hadoop, Consumer<IoCount> io) {
    var files = new MetadataFiles(hadoop, io);
    store =
        table.isInCatalog() ? new CatalogStore(table, options, files) : new PathStore(table, files);
    this.io = io;
    expiry = new SnapshotExpiry(options.get(TableOptions.MAX_SNAPSHOTS));
    recent = new RecentCommits(expiry);
  }

  /** The names of the tables in a catalog's namespace, which need not exist. */
  public static List<String> namesIn(Location namespace, Options options) throws IOException {
    return new RestCatalog(options)
        .tablesIn(Namespace.of(namespace.names().toArray(String[]::new)));
  }

  @Override
  public Location location() {
    return store.location();
  }

  @Override
  public void makeDurable() throws IOException {
    DurableLocalFileSystem.syncLog(location().child(TableFolders.METADATA));
  }

  @Override
  public Optional<TableState> latest() throws IOException {
    return store.load().map(table -> new IcebergState(store, table));
  }

  @Override
  protected Optional<IcebergState> newest() throws IOException {
    return store.loadSettled().map(table -> new IcebergState(store, table));
  }

  @Override
  public TableLayout newLayout(StructType schema, List<String> partitionBy) {
    return IcebergLayout.create(schema, partitionBy);
  }

  @Override
  public TableLayout draftLayout(TableLayout layout, StructType schema) {
    return layout.widenedTo(schema);
  }

  @Override
  public TableLayout rewrittenLayout(TableLayout layout, StructType schema) {
    var before = (IcebergLayout) layout;
    IcebergLayout after = before.rewritten(schema);
    Optional<String> pinned = before.pinnedFieldMissingFrom(after);
    if (pinned.isPresent()) {
      throw new UsageException(
          "The table is partitioned, sorted or identified by %s, and Iceberg can then only make INT a BIGINT, FLOAT a DOUBLE, or a decimal more precise. Load into a new table, with that type in schemaHints."
              .formatted(pinned.get()));
    }
    return after;
  }

  @Override
  public Set<Widening> waysToWiden(TableState state, StructType wider) throws IOException {
    var before = (IcebergLayout) state.layout();
    IcebergLayout after = before.rewritten(wider);
    if (after.lastColumnId() == before.lastColumnId()) {
      return Set.of(Widening.IN_PLACE);
    }
    var bytes = new AtomicLong();
    state.forEachFile(live -> bytes.addAndGet(live.file().size()));
    boolean canRewrite =
        bytes.get() < REWRITE_LIMIT && before.pinnedFieldMissingFrom(after).isEmpty();
    return canRewrite ? Set.of(Widening.REWRITE) : Set.of();
  }

  @Override
  public TableState create(TableLayout wanted) throws IOException {
    var layout = (IcebergLayout) wanted;
    var schema = new Schema(layout.columns().fields());
    Map<String, String> properties = new HashMap<>(layout.properties());
    properties.put(TableProperties.FORMAT_VERSION, "2");
    try {
      // SeaweedFS's catalog writes a new table's first file even if the name is taken.
      if (store.load().isEmpty()) {
        store.create(schema, PartitionSpecs.specFor(layout, schema, List.of(), 999), properties);
      }
    } catch (IOException e) {
      return latest().orElseThrow(() -> e);
    }
    return latest().orElseThrow(() -> new IOException("the new table is not there"));
  }

  @Override
  public void requireWritable(TableState state) {
    IcebergRules.requireWritable(location(), (IcebergState) state);
  }

  @Override
  public void requireRowsRemovable(TableLayout layout) {
    IcebergRules.requireRowsRemovable(location(), (IcebergLayout) layout);
  }

  @Override
  public Optional<String> rewindSinceLastRecord(TableState state) {
    return Position.rewindIn(((IcebergState) state).metadata());
  }

  @Override
  protected IcebergState write(IcebergState base, TableChange change, Optional<RecordId> record)
      throws IOException {
    boolean isFence = record.filter(id -> id.number() == 0).isPresent();
    TableLayout layout =
        isFence ? ((IcebergLayout) change.layout()).with(DRIVER, driver) : change.layout();
    var onBase = new TableChange(base, layout, change.adds(), change.removes());
    record.ifPresent(id -> recent.add(onBase, id));
    IcebergState next = new IcebergCommit(base, expiry, Instant.now()).of(onBase, record);
    if (!next.layout().equals(layout)) {
      // A catalog merges a commit with another engine's change of the columns.
      requireWritable(next);
    }
    return next;
  }

  @Override
  protected boolean sharesEpoch(IcebergState known, IcebergState found) {
    return found.lastRecord().epoch() == known.lastRecord().epoch()
        && !found.layout().properties().getOrDefault(DRIVER, driver).equals(driver);
  }

  @Override
  protected IcebergState withDroppedCommits(IcebergState seen) throws IOException {
    IcebergState table = newest().filter(now -> now.tableId().equals(seen.tableId())).orElse(seen);
    return recent.madeAgainOn(table, tip().lastRecord());
  }

  @Override
  public Map<LiveFile, RowRemoval> planRemoval(TableState state, Set<RowSet> unwanted)
      throws IOException {
    return ((IcebergState) state).planRemoval(unwanted);
  }

  @Override
  public TableUpkeep upkeep(
      Lock commitLock, Function<TableLayout, DataFiles> dataFiles, java.nio.file.Path scratch) {
    return new IcebergUpkeep(
        this, expiry, commitLock, new Compaction(this, commitLock, dataFiles, io));
  }
}
