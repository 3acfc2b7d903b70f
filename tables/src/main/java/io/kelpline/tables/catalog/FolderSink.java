package io.kelpline.tables.catalog;

import io.kelpline.checkpoint.RecordId;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.tables.CommitResult;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableFolders;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableOptions;
import io.kelpline.tables.TableOptions.TableFormat;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableState;
import io.kelpline.tables.TableUpkeep;
import io.kelpline.tables.Widening;
import io.kelpline.tables.delta.DeltaSink;
import io.kelpline.tables.iceberg.IcebergSink;
import io.kelpline.tables.parquet.DataFiles;
import io.kelpline.tables.parquet.RowRemoval;
import io.kelpline.tables.storage.HadoopSettings;
import io.kelpline.tables.storage.IoCount;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A table in a folder: of the format that it finds there or, until then, of {@code tableFormat}.
 */
final class FolderSink implements TableSink {

  private final Location table;
  private final Options options;
  private final Configuration hadoop;
  private final Consumer<IoCount> output;
  private final Map<TableFormat, TableSink> sinks = new ConcurrentHashMap<>();
  private volatile @Nullable TableFormat found;

  FolderSink(Location table, Options options, Configuration hadoop, Consumer<IoCount> output) {
    this.table = table;
    this.options = options;
    this.hadoop = hadoop;
    this.output = output;
  }

  static void requireFormat(TableFormat actual, Location table, Options options) {
    if (options.isSet(TableOptions.FORMAT) && options.get(TableOptions.FORMAT) != actual) {
      throw new UsageException(
          "%s has the format %s, and that cannot change. Set tableFormat=%2$s, or load into a new table."
              .formatted(table, Option.spelling(actual)));
    }
  }

  private TableFormat format() {
    TableFormat known = found;
    return known == null ? options.get(TableOptions.FORMAT) : known;
  }

  private TableSink sink() {
    return sinks.computeIfAbsent(
        format(),
        format ->
            switch (format) {
              case DELTA -> new DeltaSink(table, hadoop, output);
              case ICEBERG -> new IcebergSink(table, options, hadoop, output);
            });
  }

  @Override
  public Location location() {
    return table;
  }

  @Override
  public Optional<TableState> latest() throws IOException {
    if (found == null) {
      Path folder = HadoopSettings.path(table);
      TableFolders.formatIn(folder, folder.getFileSystem(hadoop))
          .ifPresent(format -> found = format);
    }
    return sink().latest();
  }

  @Override
  public void requireWritable(TableState state) {
    // There it is for the tables that are still to come.
    if (!options.get(TableOptions.IN_FOLDER_OF_TABLES)) {
      requireFormat(format(), table, options);
    }
    sink().requireWritable(state);
  }

  @Override
  public TableLayout newLayout(StructType schema, List<String> partitionBy) {
    return sink().newLayout(schema, partitionBy);
  }

  @Override
  public TableLayout draftLayout(TableLayout layout, StructType schema) {
    return sink().draftLayout(layout, schema);
  }

  @Override
  public TableLayout rewrittenLayout(TableLayout layout, StructType schema) {
    return sink().rewrittenLayout(layout, schema);
  }

  @Override
  public Set<Widening> waysToWiden(TableState state, StructType wider) throws IOException {
    return sink().waysToWiden(state, wider);
  }

  @Override
  public TableState create(TableLayout layout) throws IOException {
    return sink().create(layout);
  }

  @Override
  public void requireRowsRemovable(TableLayout layout) {
    sink().requireRowsRemovable(layout);
  }

  @Override
  public Optional<String> rewindSinceLastRecord(TableState state) throws IOException {
    return sink().rewindSinceLastRecord(state);
  }

  @Override
  public void makeDurable() throws IOException {
    sink().makeDurable();
  }

  @Override
  public void fence(TableChange change, RecordId first) throws IOException {
    sink().fence(change, first);
  }

  @Override
  public TableState current() {
    return sink().current();
  }

  @Override
  public TableState refresh() throws IOException {
    return sink().refresh();
  }

  @Override
  public CommitResult commit(TableChange change, RecordId record, Preparation preparation) {
    return sink().commit(change, record, preparation);
  }

  @Override
  public Map<LiveFile, RowRemoval> planRemoval(TableState state, Set<RowSet> unwanted)
      throws IOException {
    return sink().planRemoval(state, unwanted);
  }

  @Override
  public ReadWriteLock rewriteLock() {
    return sink().rewriteLock();
  }

  @Override
  public TableUpkeep upkeep(
      Lock commitLock, Function<TableLayout, DataFiles> dataFiles, java.nio.file.Path scratch) {
    return sink().upkeep(commitLock, dataFiles, scratch);
  }
}
