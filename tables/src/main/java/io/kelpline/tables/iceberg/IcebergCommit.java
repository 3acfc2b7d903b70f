package io.kelpline.tables.iceberg;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.kelpline.checkpoint.RecordId;
import io.kelpline.formats.OwnColumns;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.TableChange;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/** Makes one snapshot of a change, with its layout, its record and the expiry of old snapshots. */
final class IcebergCommit {

  /** In the summary of upkeep's snapshots. */
  static final String UPKEEP = "kelpline.upkeep";

  /** What a table gets with Kelpline's first commit, unless it has a setting of its own. */
  private static final Map<String, String> DEFAULTS =
      Map.of(
          TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED,
          "true",
          TableProperties.METADATA_PREVIOUS_VERSIONS_MAX,
          "30",
          // So that a file's rows can still be found after another engine's compaction.
          TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + OwnColumns.FILE_PATH,
          "truncate(512)");

  private final IcebergState base;
  private final SnapshotExpiry expiry;
  private final Draft draft;
  private final Instant now;

  IcebergCommit(IcebergState base, SnapshotExpiry expiry, Instant now) {
    this(base, expiry, now, new Draft(base.metadata(), base.store().files()));
  }

  /** For a draft on which an operation has been prepared. */
  IcebergCommit(IcebergState base, SnapshotExpiry expiry, Instant now, Draft draft) {
    this.base = base;
    this.expiry = expiry;
    this.now = now;
    this.draft = draft;
    draft.moveTo(base.metadata());
  }

  /** Tries once. If it throws, the commit may have landed. */
  IcebergState of(TableChange change, Optional<RecordId> record) throws IOException {
    var layout = (IcebergLayout) change.layout();
    if (!layout.equals(base.layout())) {
      changeLayout(layout, /* staysEmpty= */ change.adds().isEmpty());
    }
    if (base.lastRecord().equals(RecordId.NONE)) {
      draft.change(
          next ->
              next.setProperties(
                  Map.copyOf(
                      Maps.filterKeys(
                          DEFAULTS, name -> !base.metadata().properties().containsKey(name)))));
      SnapshotExpiry.keepEarlierHistory(draft, now);
    }
    List<org.apache.iceberg.DataFile> adds = describe(change.adds(), layout);
    IcebergState next = of(operation(adds, change.removes(), record.isPresent()), record);
    next.inheritKeyRanges(
        base,
        change,
        Lists.transform(
            adds,
            add ->
                IcebergFile.of(add, draft.current().spec(add.specId()), List.of(), next.number())));
    return next;
  }

  /** As {@link #of(TableChange, Optional)}, for an operation on this commit's draft. */
  IcebergState of(SnapshotUpdate<?> operation, Optional<RecordId> record) throws IOException {
    operation.scanManifestsWith(Draft.THIS_THREAD);
    operation.writeManifestsWith(Draft.THIS_THREAD, 1);
    record.ifPresentOrElse(
        id -> operation.set(Position.RECORD, Position.spelled(id)),
        () -> operation.set(UPKEEP, "true"));
    var unused =
        Failures.unwrapped(
            () -> {
              operation.commit();
              return true;
            });
    Snapshot made = draft.current().currentSnapshot();
    record.ifPresent(id -> draft.change(next -> next.setProperties(Position.properties(id, made))));
    expiry.apply(draft, now);
    return base.followedBy(base.store().commit(base.metadata(), draft.current()));
  }

  private void changeLayout(IcebergLayout layout, boolean staysEmpty) throws IOException {
    TableMetadata table = base.metadata();
    TableMetadata.Builder next = TableMetadata.buildFrom(table);
    var schema = new Schema(layout.columns().fields(), table.schema().identifierFieldIds());
    if (!layout.columns().equals(table.schema().asStruct())) {
      next.setCurrentSchema(schema, layout.lastColumnId());
    }
    Map<String, String> before = base.layout().properties();
    next.setProperties(
        Map.copyOf(
            Maps.filterEntries(
                layout.properties(),
                entry -> !entry.getValue().equals(before.get(entry.getKey())))));
    next.removeProperties(
        Set.copyOf(Sets.difference(before.keySet(), layout.properties().keySet())));
    boolean isRepartitioned =
        !layout.partitions().signature().equals(PartitionSpecs.signature(table.spec()));
    if (isRepartitioned) {
      next.setDefaultPartitionSpec(
          PartitionSpecs.specFor(layout, schema, table.specs(), table.lastAssignedPartitionId()));
    }
    TableMetadata changed = next.build();
    draft.moveTo(changed);
    if (isRepartitioned
        && staysEmpty
        && base.layout().awaitsFirstRows()
        && base.dataManifests().isEmpty()) {
      // They may refer to columns that have gone, which some readers cannot get past.
      Set<Integer> unused =
          Sets.difference(changed.specsById().keySet(), Set.of(changed.defaultSpecId()));
      draft.change(new MetadataUpdate.RemovePartitionSpecs(Set.copyOf(unused))::applyTo);
    }
  }

  private List<org.apache.iceberg.DataFile> describe(List<DataFile> files, IcebergLayout layout)
      throws IOException {
    TableMetadata table = draft.current();
    var metrics = new FileMetrics(table, layout);
    List<org.apache.iceberg.DataFile> described = new ArrayList<>();
    for (DataFile file : files) {
      PartitionSpec spec = IcebergPartitions.specOf(file.partition(), table);
      var builder =
          org.apache.iceberg.DataFiles.builder(spec)
              .withPath(file.path())
              .withFormat(FileFormat.PARQUET)
              .withFileSizeInBytes(file.size())
              .withMetrics(metrics.of(file));
      if (spec.isPartitioned()) {
        builder.withPartition(IcebergPartitions.stored(file.partition(), spec));
      }
      described.add(builder.build());
    }
    return described;
  }

  private SnapshotUpdate<?> operation(
      List<org.apache.iceberg.DataFile> adds, List<LiveFile> live, boolean changesRows) {
    if (live.isEmpty()) {
      AppendFiles append = draft.table().newFastAppend();
      adds.forEach(append::appendFile);
      return append;
    }
    // The sink has checked them against the base, so no history needs to be.
    long from = MetadataStore.currentSnapshotId(base.metadata());
    List<org.apache.iceberg.DataFile> removes =
        Lists.transform(live, file -> ((IcebergFile) file).stored());
    if (changesRows) {
      OverwriteFiles overwrite =
          draft.table().newOverwrite().validateFromSnapshot(from).validateNoConflictingDeletes();
      removes.forEach(overwrite::deleteFile);
      adds.forEach(overwrite::addFile);
      return overwrite;
    }
    RewriteFiles rewrite = draft.table().newRewrite().validateFromSnapshot(from);
    removes.forEach(rewrite::deleteFile);
    adds.forEach(rewrite::addFile);
    return rewrite;
  }
}
