package io.kelpline.engine.commit;

import com.google.common.collect.Lists;
import io.kelpline.core.UsageException;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.engine.transform.Transform;
import io.kelpline.formats.OwnColumns;
import io.kelpline.formats.Schemas;
import io.kelpline.tables.PartitionTerm;
import io.kelpline.tables.Partitions;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** A table follows {@code partitionBy} at each start, until its first rows bind it. */
final class Partitioning {
  private static final int MOST_COLUMNS_NAMED = 50;

  private final PipelineSpec spec;

  Partitioning(PipelineSpec spec) {
    this.spec = spec;
  }

  TableLayout ofNewTable(TableSink sink) {
    return sink.newLayout(declared(), partitionBy().orElse(List.of()));
  }

  TableLayout atStart(TableState table) throws IOException {
    TableLayout layout = table.layout();
    if (layout.awaitsFirstRows() && !table.hasFiles()) {
      return layout.partitionedBy(partitionBy().orElse(List.of()), declared());
    }
    List<String> actual = Lists.transform(layout.partitionTerms(), PartitionTerm::toString);
    if (partitionBy().filter(by -> !spelled(by).equalsIgnoreCase(spelled(actual))).isPresent()) {
      throw new UsageException(
          "The table %s is partitioned by %s, and that cannot change. Drop partitionBy, or load into a new table."
              .formatted(spec.table(), actual.isEmpty() ? "nothing" : String.join(", ", actual)));
    }
    return layout;
  }

  private static String spelled(List<String> entries) {
    return Lists.transform(entries, PartitionTerm::parse).toString();
  }

  /** The change to commit. Refuses first rows that show a partition column to be a mistake. */
  TableChange bindIfFirstRows(TableChange change) {
    TableLayout layout = change.layout();
    if (!layout.awaitsFirstRows() || change.adds().isEmpty()) {
      return change;
    }

    Partitions partitions = layout.partitions();
    List<String> missing =
        layout.partitionTerms().stream()
            .map(PartitionTerm::column)
            .distinct()
            .filter(column -> !isDeclared(column))
            .filter(
                column ->
                    change.adds().stream()
                        .allMatch(file -> partitions.isNull(file.partition(), column)))
            .collect(Collectors.toCollection(ArrayList::new));
    if (!missing.isEmpty()) {
      // The files that have the column may only be slower to read.
      SourceFolders.removeFound(spec, missing);
    }
    if (!missing.isEmpty()) {
      throw new UsageException(
          "partitionBy names %s, for which the files that were read first have no value, so nothing was loaded. They have: %s. Start again with one of those in partitionBy, or with -o partitionBy= for no partitions. If other files have the column, or will, declare it in schemaHints."
              .formatted(String.join(", ", missing), otherColumns(layout, missing)));
    }
    return new TableChange(
        change.base(), layout.withFirstRows(), change.adds(), change.removes(), change.sources());
  }

  private static String otherColumns(TableLayout layout, List<String> missing) {
    List<String> names = new ArrayList<>(Arrays.asList(layout.schema().fieldNames()));
    names.removeAll(missing);
    names.removeAll(List.of(OwnColumns.ALL.fieldNames()));
    if (names.size() > MOST_COLUMNS_NAMED) {
      return "%s and %d more"
          .formatted(
              String.join(", ", names.subList(0, MOST_COLUMNS_NAMED)),
              names.size() - MOST_COLUMNS_NAMED);
    }
    return names.isEmpty() ? "no other column" : String.join(", ", names);
  }

  private boolean isDeclared(String column) {
    return Transform.of(spec.options())
        .map(transform -> transform.isDeclared(column))
        .orElseGet(() -> Schemas.column(declared(), column).isPresent());
  }

  /** Of a result, only the partition columns: the others' types can wait for the first files. */
  private StructType declared() {
    Optional<StructType> result = Transform.of(spec.options()).map(Transform::declaredResult);
    if (result.isEmpty()) {
      return Schemas.initial(spec.options());
    }
    StructType schema = OwnColumns.SCHEMA;
    for (StructField column : result.get().fields()) {
      boolean partitions =
          partitionBy().orElse(List.of()).stream()
              .flatMap(entry -> Stream.of(entry, PartitionTerm.parse(entry).column()))
              .anyMatch(column.name()::equalsIgnoreCase);
      schema = partitions ? schema.add(column) : schema;
    }
    return schema;
  }

  private Optional<List<String>> partitionBy() {
    return spec.options().find(IngestOptions.PARTITION_BY);
  }
}
