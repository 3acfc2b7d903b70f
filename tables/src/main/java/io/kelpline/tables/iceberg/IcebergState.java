package io.kelpline.tables.iceberg;

import com.google.common.collect.Lists;
import io.kelpline.checkpoint.RecordId;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.core.UsageException;
import io.kelpline.core.store.Location;
import io.kelpline.formats.OwnColumns;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.KeyRanges;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.RowKeys;
import io.kelpline.tables.TableState;
import io.kelpline.tables.parquet.LiveRows;
import io.kelpline.tables.parquet.RowRemoval;
import io.kelpline.tables.storage.HadoopSettings;
import io.kelpline.tables.versioned.StoredVersion;
import io.kelpline.tables.versioned.WantedRows;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

/** One version of an Iceberg table. Its number is the table's last sequence number. */
final class IcebergState extends StoredVersion {

  private interface TaskVisitor {
    void visit(FileScanTask task) throws IOException;
  }

  private final MetadataStore store;
  private final TableMetadata metadata;
  private final IcebergLayout layout;
  private final RecordId lastRecord;

  IcebergState(MetadataStore store, TableMetadata metadata) {
    this(store, metadata, IcebergLayout.of(metadata));
  }

  private IcebergState(MetadataStore store, TableMetadata metadata, IcebergLayout layout) {
    this.store = store;
    this.metadata = metadata;
    this.layout = layout;
    lastRecord = Position.in(metadata);
  }

  /** Layouts that are one object compare at once. */
  IcebergState followedBy(TableMetadata next) {
    IcebergLayout read = IcebergLayout.of(next);
    return new IcebergState(store, next, read.equals(layout) ? layout : read);
  }

  /** This version again. A snapshot holds on to its list of manifests once it has read that. */
  IcebergState withNothingRead() {
    String json = TableMetadataParser.toJson(metadata);
    return new IcebergState(
        store, TableMetadataParser.fromJson(metadata.metadataFileLocation(), json), layout);
  }

  MetadataStore store() {
    return store;
  }

  TableMetadata metadata() {
    return metadata;
  }

  @Override
  public long number() {
    return metadata.lastSequenceNumber();
  }

  @Override
  public boolean isSameVersionAs(TableState other) {
    return other instanceof IcebergState state
        && MetadataStore.isSameVersion(metadata, state.metadata);
  }

  @Override
  public String tableId() {
    return String.valueOf(metadata.uuid());
  }

  @Override
  public IcebergLayout layout() {
    return layout;
  }

  @Override
  public RecordId lastRecord() {
    return lastRecord;
  }

  @Override
  public List<Location> folders() {
    return Stream.of(metadata.location(), layout.given().dataFolder())
        .map(RecordedPaths::comparable)
        .map(folder -> HadoopSettings.location("The table's folder", folder))
        .toList();
  }

  @Override
  public void forEachFile(FileVisitor visitor) throws IOException {
    scan(List.of(), task -> visitor.visit(listed(task)));
  }

  @Override
  public boolean hasFiles() throws IOException {
    return dataManifests().stream()
        .anyMatch(manifest -> manifest.hasAddedFiles() || manifest.hasExistingFiles());
  }

  List<ManifestFile> dataManifests() throws IOException {
    Snapshot current = metadata.currentSnapshot();
    return current == null
        ? List.of()
        : Failures.unwrapped(() -> current.dataManifests(store.files()));
  }

  @Override
  public LiveRows rowsOf(LiveFile file) throws IOException {
    var live = (IcebergFile) file;
    if (live.stored().format() != FileFormat.PARQUET) {
      throw new UsageException(
          "Kelpline has to read the data file %s, which is not Parquet. Have Spark write it again, with rewrite_data_files and its option rewrite-all, and try again."
              .formatted(live.file().path()));
    }
    return new LiveRows(live.file(), DeletedRows.of(live, metadata.schema(), store.files()));
  }

  @Override
  protected void readKeyRanges(Map<LiveFile, KeyRanges> ranges) throws IOException {
    List<Types.NestedField> keys =
        layout.keys().map(RowKeys::keys).orElse(List.of()).stream()
            .flatMap(key -> layout.field(key).stream())
            .toList();
    scan(
        keys,
        task -> {
          IcebergFile live = listed(task);
          var withBounds =
              new DataFile(live.file().path(), Map.of(), 0, FileMetrics.stats(task.file(), keys));
          ranges.put(live, KeyRanges.of(withBounds, layout));
        });
  }

  /** The data files whose statistics allow them to hold any of these rows. */
  Map<LiveFile, RowRemoval> planRemoval(Set<RowSet> unwanted) throws IOException {
    var wanted = new WantedRows(unwanted);
    Types.NestedField column = layout.field(OwnColumns.FILE_PATH).orElseThrow();
    Map<LiveFile, RowRemoval> plan = new LinkedHashMap<>();
    scan(
        List.of(column),
        task -> {
          org.apache.iceberg.DataFile file = task.file();
          if (FileMetrics.mayHaveValues(file, column)
              && wanted.mayLieBetween(
                  FileMetrics.bound(file.lowerBounds(), column),
                  FileMetrics.bound(file.upperBounds(), column))) {
            IcebergFile live = listed(task);
            plan.put(live, wanted.removalFrom(rowsOf(live)));
          }
        });
    return plan;
  }

  private IcebergFile listed(FileScanTask task) {
    return IcebergFile.of(task.file(), task.spec(), task.deletes(), number());
  }

  private void scan(List<Types.NestedField> withStats, TaskVisitor visitor) throws IOException {
    TableScan all =
        new Draft(metadata, store.files()).table().newScan().planWith(Draft.THIS_THREAD);
    TableScan scan =
        withStats.isEmpty()
            ? all
            : all.includeColumnStats(Lists.transform(withStats, Types.NestedField::name));
    var unused =
        Failures.unwrapped(
            () -> {
              try (CloseableIterable<FileScanTask> tasks = scan.planFiles()) {
                for (FileScanTask task : tasks) {
                  visitor.visit(task);
                }
              }
              return true;
            });
  }
}
