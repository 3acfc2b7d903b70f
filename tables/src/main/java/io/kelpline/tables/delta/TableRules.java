package io.kelpline.tables.delta;

import io.delta.kernel.exceptions.KernelException;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.tablefeatures.TableFeatures;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.store.Location;
import io.kelpline.formats.OwnColumns;
import io.kelpline.tables.parquet.Partitions;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;

/** What a table that others made or changed must be like, for Kelpline to write to it. */
final class TableRules {
  private static final String WAY_OUT = "Drop that from the table, or load into another table.";

  private TableRules() {}

  /** Refuses a table with a constraint that Kelpline could break. It honours a plain NOT NULL. */
  static void requireWritable(Location table, DeltaState version) {
    problem(version)
        .ifPresent(
            problem -> {
              throw new KelplineException(
                  "Kelpline cannot write to %s: %s. %s".formatted(table, problem, WAY_OUT));
            });
  }

  private static Optional<String> problem(DeltaState version) {
    DeltaLayout layout = version.layout();
    for (String property : layout.properties().keySet()) {
      if (property.startsWith("delta.constraints.")) {
        return Optional.of(
            "it has the CHECK constraint " + property.substring("delta.constraints.".length()));
      }
    }
    for (StructField field : layout.schema().fields()) {
      Optional<String> problem = problem(field, layout);
      if (problem.isPresent()) {
        return problem.map(text -> "its column %s %s".formatted(field.name(), text));
      }
    }
    SnapshotImpl snapshot = version.snapshot();
    try {
      TableFeatures.validateKernelCanWriteToTable(
          snapshot.getProtocol(), snapshot.getMetadata(), snapshot.getPath());
      return Optional.empty();
    } catch (KernelException e) {
      return Optional.of(Outages.describe(e));
    }
  }

  private static Optional<String> problem(StructField field, DeltaLayout layout) {
    DataType type = field.dataType();
    if (ColumnMapping.anyField(type, nested -> !nested.nullable())) {
      return Optional.of("has a nested NOT NULL field");
    }
    if (ColumnMapping.anyField(
        new StructType().add(field), f -> f.metadata().contains("__CHAR_VARCHAR_TYPE_STRING"))) {
      return Optional.of("has a CHAR or VARCHAR length");
    }
    if (layout.partitionColumns().contains(field.name())
        && !Partitions.supports(type)
        && !(type instanceof TimestampNTZType)) {
      return Optional.of("is a partition column of type " + type.simpleString());
    }
    return SchemaChange.field(OwnColumns.SCHEMA, field.name())
        .filter(
            own ->
                !own.name().equals(field.name())
                    || !own.dataType().equals(type)
                    || layout.partitionColumns().contains(own.name()))
        .map(own -> "has the name of one of Kelpline's own columns");
  }

  /** Refuses, before any work, settings under which rows would have to leave such a table. */
  static void requireRowsRemovable(Location table, DeltaLayout layout) {
    for (String property : List.of("delta.appendOnly", "delta.enableChangeDataFeed")) {
      if (Boolean.parseBoolean(layout.properties().get(property))) {
        throw new KelplineException(
            "Kelpline has to replace or remove rows in %s, and cannot while it has %s=true. Unset that table property."
                .formatted(table, property));
      }
    }
  }
}
