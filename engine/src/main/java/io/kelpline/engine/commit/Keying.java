package io.kelpline.engine.commit;

import io.kelpline.checkpoint.RecordId;
import io.kelpline.core.UsageException;
import io.kelpline.engine.keys.KeyedTable;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.engine.spec.ShapingOptions;
import io.kelpline.formats.OwnColumns;
import io.kelpline.formats.Schemas;
import io.kelpline.tables.RowKeys;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableState;
import java.io.IOException;
import java.util.Optional;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A table follows {@code mergeKeys} and {@code sequenceBy} at each start, until a merge binds it.
 */
final class Keying {
  private final PipelineSpec spec;
  private final Optional<RowKeys> wanted;

  Keying(PipelineSpec spec) {
    this.spec = spec;
    wanted = ShapingOptions.keys(spec.options());
  }

  TableLayout ofNewTable(TableLayout layout) {
    return withWantedKeys(layout).awaitingFirstMerge(wanted.isPresent());
  }

  private TableLayout withWantedKeys(TableLayout layout) {
    StructType schema = layout.schema();
    for (StructField own : OwnColumns.OF_MERGES.fields()) {
      if (wanted.isPresent() && Schemas.column(schema, own.name()).isEmpty()) {
        schema = schema.add(own);
      }
    }
    return layout.widenedTo(schema).withKeys(wanted);
  }

  /** Another engine's table, such as a first snapshot, is taken to have one row for each key. */
  TableLayout atStart(TableState table, TableLayout layout) throws IOException {
    Optional<RowKeys> actual = layout.keys();
    if (actual.isEmpty() && wanted.isEmpty()) {
      return layout;
    }
    if (actual.isPresent() && !layout.awaitsFirstMerge()) {
      KeyedTable.requireKeyColumns(spec.table(), table.layout());
      requireStillWanted(actual.get());
      return withWantedKeys(layout);
    }
    boolean isUnused = layout.awaitsFirstRows() && !table.hasFiles();
    if (actual.isEmpty() && !isUnused && !table.lastRecord().equals(RecordId.NONE)) {
      throw new UsageException(
          "mergeKeys cannot be added to %s, which has had every row of its files appended. Drop it, or load into a new table."
              .formatted(spec.table()));
    }
    if (wanted.isPresent() && table.hasFiles()) {
      wanted.get().keys().forEach(key -> requireColumn(layout, key));
    }
    return ofNewTable(layout);
  }

  private void requireStillWanted(RowKeys actual) {
    if (wanted.filter(actual::isSameAs).isEmpty()) {
      throw new UsageException(
          "The table %s keeps one row for each key by %s, and that cannot change. Start with those, or load into a new table."
              .formatted(spec.table(), actual));
    }
    // As when the checkpoint that remembered it is lost.
    if (!actual.deleteWhen().isEmpty() && !spec.options().isSet(ShapingOptions.DELETE_WHEN)) {
      throw new UsageException(
          "The table %s deletes a key when %s, and without deleteWhen such rows would be stored. Set it again, or set it to nothing to delete no more keys."
              .formatted(spec.table(), actual.deleteWhen()));
    }
  }

  private void requireColumn(TableLayout layout, String key) {
    if (Schemas.column(layout.schema(), key).isEmpty()) {
      throw new UsageException(
          "mergeKeys names %s, which the rows of %s do not have. Name one of its columns, or load into a new table."
              .formatted(key, spec.table()));
    }
  }
}
