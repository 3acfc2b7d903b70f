package io.kelpline.tables.iceberg;

import com.google.common.collect.Lists;
import io.kelpline.checkpoint.RecordId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Kelpline's last journal record in a table. It is in the snapshot's summary and in a property,
 * which outlasts the snapshot. Both are stored, so their names must never change.
 */
final class Position {

  static final String RECORD = "kelpline.record";
  private static final String SEQUENCE = "kelpline.recordSequenceNumber";
  static final Set<String> PROPERTIES = Set.of(RECORD, SEQUENCE);

  private Position() {}

  static String spelled(RecordId record) {
    return Long.toString(record.transactionVersion());
  }

  /** For a table whose current snapshot is that of the record. */
  static Map<String, String> properties(RecordId record, Snapshot snapshot) {
    return Map.of(RECORD, spelled(record), SEQUENCE, Long.toString(snapshot.sequenceNumber()));
  }

  static RecordId in(TableMetadata table) {
    return Optional.ofNullable(table.properties().get(RECORD))
        .or(
            () ->
                history(table).stream()
                    .flatMap(snapshot -> Stream.ofNullable(summary(snapshot).get(RECORD)))
                    .findFirst())
        .map(text -> RecordId.of(Long.parseLong(text)))
        .orElse(RecordId.NONE);
  }

  /** A rollback and a REPLACE keep the properties, and leave the record's snapshot behind. */
  static Optional<String> rewindIn(TableMetadata table) {
    long recorded = table.propertyAsLong(SEQUENCE, 0);
    List<Snapshot> history = history(table);
    for (Snapshot snapshot : history) {
      if (snapshot.sequenceNumber() == recorded) {
        return Optional.empty();
      }
      if (snapshot.sequenceNumber() < recorded) {
        return Optional.of("to its snapshot " + snapshot.snapshotId());
      }
    }
    // Some engines clear a parent's id when it expires.
    boolean isReplaced =
        history.isEmpty()
            ? recorded > 0
            : history.get(history.size() - 1).parentId() == null
                && table.snapshots().stream()
                    .anyMatch(each -> recorded > 0 && each.sequenceNumber() == recorded);
    return isReplaced ? Optional.of("it was replaced") : Optional.empty();
  }

  /** The current snapshot and its ancestors, newest first. */
  static List<Snapshot> history(TableMetadata table) {
    Snapshot current = table.currentSnapshot();
    return current == null ? List.of() : ancestors(current.snapshotId(), table);
  }

  static List<Snapshot> ancestors(long snapshotId, TableMetadata table) {
    return Lists.newArrayList(SnapshotUtil.ancestorsOf(snapshotId, table::snapshot));
  }

  static Map<String, String> summary(Snapshot snapshot) {
    return Objects.requireNonNullElse(snapshot.summary(), Map.of());
  }
}
