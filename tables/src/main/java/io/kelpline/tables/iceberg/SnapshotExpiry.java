package io.kelpline.tables.iceberg;

import com.google.common.math.LongMath;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/**
 * Takes old snapshots out of a table's metadata, and deletes no file. It goes oldest first: older
 * engines take a snapshot that a gap has cut off for one that never counted, and delete its files.
 */
final class SnapshotExpiry {

  /** Keeps the history that a table had before Kelpline's snapshots crowded it out. */
  private static final String EARLIER_HISTORY = "before_kelpline";

  private final int mostSnapshots;

  SnapshotExpiry(int mostSnapshots) {
    this.mostSnapshots = mostSnapshots;
  }

  static Duration retention(TableMetadata table) {
    return Duration.ofMillis(
        table.propertyAsLong(
            TableProperties.MAX_SNAPSHOT_AGE_MS, TableProperties.MAX_SNAPSHOT_AGE_MS_DEFAULT));
  }

  static boolean isAllowed(TableMetadata table) {
    return table.propertyAsBoolean(TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
  }

  /** With Kelpline's first commit. The branch lasts for the table's retention from now. */
  static void keepEarlierHistory(Draft draft, Instant now) {
    TableMetadata table = draft.current();
    Snapshot last = table.currentSnapshot();
    if (last != null && isAllowed(table) && table.ref(EARLIER_HISTORY) == null) {
      long age = Math.max(0, now.toEpochMilli() - last.timestampMillis());
      long lifetime = LongMath.saturatedAdd(age, retention(table).toMillis());
      draft.change(
          next ->
              next.setRef(
                  EARLIER_HISTORY,
                  SnapshotRef.branchBuilder(last.snapshotId()).maxRefAgeMs(lifetime).build()));
    }
  }

  void apply(Draft draft, Instant now) {
    if (!isAllowed(draft.current())) {
      return;
    }
    if (hasEarlierHistoryExpired(draft.current(), now)) {
      draft.change(next -> next.removeRef(EARLIER_HISTORY));
    }
    List<Snapshot> expired = expired(draft.current(), now);
    if (!expired.isEmpty()) {
      draft.change(next -> next.removeSnapshots(expired));
      dropUnusedSchemas(draft);
    }
  }

  /** Whether a table that gets no commits needs one, for removed rows to leave its storage. */
  boolean wouldFreeFiles(TableMetadata table, Instant now) {
    Set<Long> expired =
        expired(table, now).stream().map(Snapshot::snapshotId).collect(Collectors.toSet());
    return hasEarlierHistoryExpired(table, now)
        || table.snapshots().stream()
            .filter(snapshot -> expired.contains(snapshot.parentId()))
            .anyMatch(
                snapshot ->
                    Position.summary(snapshot).containsKey(SnapshotSummary.DELETED_FILES_PROP));
  }

  private static boolean hasEarlierHistoryExpired(TableMetadata table, Instant now) {
    SnapshotRef branch = table.ref(EARLIER_HISTORY);
    return branch != null
        && branch.maxRefAgeMs() != null
        && now.toEpochMilli() - table.snapshot(branch.snapshotId()).timestampMillis()
            > branch.maxRefAgeMs();
  }

  private List<Snapshot> expired(TableMetadata table, Instant now) {
    long retainedSince = now.toEpochMilli() - retention(table).toMillis();
    int fewest = Math.max(1, table.propertyAsInt(TableProperties.MIN_SNAPSHOTS_TO_KEEP, 1));
    List<Snapshot> history = Position.history(table);
    int kept = Math.min(fewest, history.size());
    // A snapshot's time runs from when the next one took its place.
    while (kept < Math.min(mostSnapshots, history.size())
        && history.get(kept - 1).timestampMillis() >= retainedSince) {
      kept++;
    }
    Set<Snapshot> expired = new LinkedHashSet<>(table.snapshots());
    // The others are staged, or were rolled back.
    Set<Snapshot> inHistory = new HashSet<>(history);
    expired.removeIf(
        snapshot -> !inHistory.contains(snapshot) && snapshot.timestampMillis() >= retainedSince);
    history.subList(0, kept).forEach(expired::remove);
    table
        .refs()
        .forEach(
            (name, ref) -> {
              if (ref.isTag()) {
                expired.remove(table.snapshot(ref.snapshotId()));
              } else if (!name.equals(SnapshotRef.MAIN_BRANCH)) {
                Position.ancestors(ref.snapshotId(), table).forEach(expired::remove);
              }
            });
    return List.copyOf(expired);
  }

  /** Each new column leaves a whole schema behind. Equality deletes may name a dropped column. */
  private static void dropUnusedSchemas(Draft draft) {
    TableMetadata table = draft.current();
    Set<Integer> unused = new HashSet<>(table.schemasById().keySet());
    unused.remove(table.currentSchemaId());
    for (Snapshot snapshot : table.snapshots()) {
      if (snapshot.schemaId() == null
          || !Position.summary(snapshot)
              .getOrDefault(SnapshotSummary.TOTAL_EQ_DELETES_PROP, "")
              .equals("0")) {
        return;
      }
      unused.remove(snapshot.schemaId());
    }
    if (!unused.isEmpty()) {
      draft.change(new MetadataUpdate.RemoveSchemas(unused)::applyTo);
    }
  }
}
