package io.kelpline.tables.iceberg;

import com.google.common.collect.Comparators;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.RefusedException;
import io.kelpline.tables.versioned.Orphans;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** Lets Iceberg's Spark connector read a version, and commit as exclusively as a driver does. */
final class StatementOperations implements TableOperations {

  private final MetadataStore store;
  private final OwnFiles own;
  private final FileIO io;
  private final Instant begunAt = Instant.now();
  private TableMetadata current;
  private Map<String, String> summary = Map.of();

  StatementOperations(MetadataStore store, TableMetadata version) {
    this.store = store;
    own = new OwnFiles(version);
    io = new HadoopFileIO(store.files().hadoop());
    current = version;
  }

  /** Of the snapshot that it has committed; empty if none. */
  Map<String, String> summary() {
    return summary;
  }

  @Override
  public TableMetadata current() {
    return current;
  }

  @Override
  public TableMetadata refresh() {
    try {
      current =
          store
              .loadSettled()
              .filter(table -> Objects.equals(table.uuid(), current.uuid()))
              .orElseThrow(
                  () ->
                      new KelplineException(
                          "The table %s was deleted or replaced.".formatted(store.location())));
      return current;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    requireFilesUnswept(base);
    Snapshot made = next.currentSnapshot();
    try {
      current = store.commit(base, next);
    } catch (IOException e) {
      settle(base, made, e);
    }
    summary = Position.summary(made);
  }

  private void requireFilesUnswept(TableMetadata base) {
    Duration longest =
        Comparators.max(SnapshotExpiry.retention(base), Orphans.CLOCK_ALLOWANCE).dividedBy(2);
    if (Instant.now().isAfter(begunAt.plus(longest))) {
      throw new KelplineException(
          "Nothing was changed: the statement took more than half of the table's retention, after which upkeep deletes files that are not committed. Narrow it, or raise tableRetention.");
    }
  }

  /** Iceberg deletes a failed commit's files, so a failure needs proof. */
  private void settle(TableMetadata base, Snapshot made, IOException failure) {
    TableMetadata now;
    try {
      now = refresh();
    } catch (UncheckedIOException e) {
      throw unknown(failure);
    }
    if (now.snapshot(made.snapshotId()) != null) {
      return;
    }
    if (MetadataStore.isSameVersion(base, now)) {
      throw failure instanceof RefusedException
          ? new KelplineException(
              "Nothing was changed: %s.".formatted(Outages.describe(failure)), failure)
          : unknown(failure);
    }
    // Otherwise it may have landed, and expired since.
    boolean isOvertaken =
        now.lastSequenceNumber() < made.sequenceNumber()
            || now.snapshots().stream()
                .anyMatch(other -> other.sequenceNumber() == made.sequenceNumber());
    throw isOvertaken
        ? new CommitFailedException(failure, "Another commit came first")
        : unknown(failure);
  }

  private static KelplineException unknown(IOException failure) {
    return new KelplineException(
        "The statement's commit may have landed, or may yet: %s. Look at the rows before you run it again."
            .formatted(Outages.describe(failure)),
        failure);
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public String metadataFileLocation(String name) {
    return own.manifest(name);
  }

  @Override
  public LocationProvider locationProvider() {
    return new InFolder(own.dataFolder());
  }

  /** Among Kelpline's own, so that the sweep takes them once they are no longer needed. */
  private record InFolder(String folder) implements LocationProvider {
    @Override
    public String newDataLocation(String name) {
      return folder + name;
    }

    @Override
    public String newDataLocation(PartitionSpec spec, StructLike partition, String name) {
      return folder + name;
    }
  }
}
