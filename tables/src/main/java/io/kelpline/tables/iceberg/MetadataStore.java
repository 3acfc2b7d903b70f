package io.kelpline.tables.iceberg;

import io.kelpline.core.Outages;
import io.kelpline.core.store.Location;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.ThreadPools;
import org.slf4j.LoggerFactory;

/** Knows which metadata is a table's newest, and swaps it for the next. */
interface MetadataStore {

  Location location();

  MetadataFiles files();

  /** Changes nothing; empty if there is no table. */
  Optional<TableMetadata> load() throws IOException;

  /** As {@link #load}, after which no commit that was begun on an older version can still land. */
  default Optional<TableMetadata> loadSettled() throws IOException {
    return load();
  }

  /** If it throws, look whether the table is there all the same. */
  void create(Schema schema, PartitionSpec spec, Map<String, String> properties) throws IOException;

  /**
   * Tries once. Of Kelpline's commits on one base, at most one lands. If it throws, this one may
   * have.
   *
   * @param next has a new current snapshot, and the changes since {@code base}
   * @return the table afterwards
   */
  TableMetadata commit(TableMetadata base, TableMetadata next) throws IOException;

  /** Whether another writer may have committed since. */
  boolean hasMovedOn(TableMetadata known) throws IOException;

  /** Refuses a table that must not be written through this store. */
  default void requireOwn(TableMetadata table) {}

  static boolean isSameVersion(TableMetadata one, TableMetadata other) {
    // SeaweedFS gives two commits that met in its catalog the same file.
    return Objects.equals(one.metadataFileLocation(), other.metadataFileLocation())
        && currentSnapshotId(one) == currentSnapshotId(other);
  }

  /** -1 if there is none. */
  static long currentSnapshotId(TableMetadata table) {
    Snapshot current = table.currentSnapshot();
    return current == null ? -1 : current.snapshotId();
  }

  static boolean deletesOldVersions(TableMetadata table) {
    return table.propertyAsBoolean(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, false);
  }

  /** For deletions that no commit waits for. What fails is left to a later one, or the sweep. */
  static void inBackground(Outages.Action deletion) {
    ThreadPools.getDeleteWorkerPool()
        .execute(
            () -> {
              try {
                deletion.run();
              } catch (IOException | RuntimeException e) {
                LoggerFactory.getLogger(MetadataStore.class).debug("Left an old metadata file", e);
              }
            });
  }
}
