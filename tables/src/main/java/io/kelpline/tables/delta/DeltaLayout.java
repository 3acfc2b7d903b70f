package io.kelpline.tables.delta;

import io.kelpline.core.UsageException;
import io.kelpline.formats.OwnColumns;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * How rows are laid out in a table: what a task needs to write a data file.
 *
 * @param schema as users see it, with Delta's metadata on its fields
 * @param properties the table's properties
 */
public record TableLayout(
    StructType schema, List<String> partitionColumns, Map<String, String> properties)
    implements Serializable {

  private static final Map<String, String> PROPERTIES_OF_NEW_TABLES =
      Map.of(
          "delta.checkpointInterval", "100",
          // Delta's 30 and 7 days would hold millions of entries at a commit a second.
          "delta.logRetentionDuration", "interval 1 day",
          "delta.deletedFileRetentionDuration", "interval 1 day");

  public TableLayout {
    partitionColumns = List.copyOf(partitionColumns);
    properties = Map.copyOf(properties);
  }

  /** A new table's layout. A partition column that the schema lacks is text. */
  public static TableLayout create(StructType schema, List<String> partitionBy) {
    StructType all = schema;
    List<String> partitions = new ArrayList<>();
    for (String name : partitionBy) {
      Optional<StructField> known = SchemaChange.field(all, name);
      if (known.isEmpty()) {
        all = all.add(name, DataTypes.StringType);
      } else if (!Partitions.supports(known.get().dataType())
          || SchemaChange.field(OwnColumns.SCHEMA, name).isPresent()) {
        throw new UsageException(
            "Cannot partition by %s: choose a text, whole-number, boolean or date column of the files."
                .formatted(name));
      }
      partitions.add(known.map(StructField::name).orElse(name));
    }
    return new TableLayout(new StructType(), partitions, PROPERTIES_OF_NEW_TABLES).widenedTo(all);
  }

  /**
   * This layout with more columns or wider types. Column mapping and type widening are turned on
   * only when first needed, so that plain tables open in every engine.
   */
  public TableLayout widenedTo(StructType wider) {
    return wider.equals(schema) ? this : new SchemaChange(this).to(wider);
  }

  /** The schema under the names that data files use. */
  StructType physicalSchema() {
    return ColumnMapping.physical(schema);
  }

  /** The physical schema without the partition columns, whose values are in the log. */
  StructType fileSchema() {
    StructField[] physical = physicalSchema().fields();
    return new StructType(
        Arrays.stream(filePositions()).mapToObj(i -> physical[i]).toArray(StructField[]::new));
  }

  /** Where each column of {@link #fileSchema} is in a row. */
  int[] filePositions() {
    String[] names = schema.fieldNames();
    return IntStream.range(0, names.length)
        .filter(i -> !partitionColumns.contains(names[i]))
        .toArray();
  }

  String physicalName(String column) {
    return ColumnMapping.physicalName(schema.apply(column));
  }
}
