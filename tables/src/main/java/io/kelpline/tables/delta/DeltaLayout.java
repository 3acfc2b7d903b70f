package io.kelpline.tables.delta;

import io.kelpline.core.UsageException;
import io.kelpline.formats.OwnColumns;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.parquet.Partitions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A Delta table's layout.
 *
 * @param schema as users see it, with Delta's metadata on its fields
 * @param properties the table's properties
 */
record DeltaLayout(StructType schema, List<String> partitionColumns, Map<String, String> properties)
    implements TableLayout {

  private static final Map<String, String> PROPERTIES_OF_NEW_TABLES =
      Map.of(
          "delta.checkpointInterval", "100",
          // Delta's 30 and 7 days would hold millions of entries at a commit a second.
          "delta.logRetentionDuration", "interval 1 day",
          "delta.deletedFileRetentionDuration", "interval 1 day");

  DeltaLayout {
    partitionColumns = List.copyOf(partitionColumns);
    properties = Map.copyOf(properties);
  }

  /** A new table's layout. A partition column that the schema lacks is text. */
  static DeltaLayout create(StructType schema, List<String> partitionBy) {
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
    return new DeltaLayout(new StructType(), partitions, PROPERTIES_OF_NEW_TABLES).widenedTo(all);
  }

  /**
   * This layout with more columns or wider types. Column mapping and type widening are turned on
   * only when first needed, so that plain tables open in every engine.
   */
  @Override
  public DeltaLayout widenedTo(StructType wider) {
    return wider.equals(schema) ? this : new SchemaChange(this).to(wider);
  }

  @Override
  public boolean takesFilesOf(TableLayout written) {
    if (equals(written)) {
      return true;
    }
    return written instanceof DeltaLayout other
        && physicalPartitionColumns().equals(other.physicalPartitionColumns())
        && other.physicalRequiredColumns().containsAll(physicalRequiredColumns())
        && holds(ColumnMapping.physical(schema), ColumnMapping.physical(other.schema));
  }

  private List<String> physicalPartitionColumns() {
    return partitionColumns.stream().map(this::physicalName).toList();
  }

  private List<String> physicalRequiredColumns() {
    return Arrays.stream(schema.fields())
        .filter(field -> !field.nullable())
        .map(ColumnMapping::physicalName)
        .toList();
  }

  /** Compares physical types, where a field's metadata is its id. */
  private static boolean holds(DataType type, DataType written) {
    if (type instanceof StructType struct && written instanceof StructType other) {
      for (StructField field : other.fields()) {
        if (struct.getFieldIndex(field.name()).isEmpty()) {
          return false;
        }
        StructField here = struct.apply(field.name());
        if (!here.metadata().equals(field.metadata())
            || !holds(here.dataType(), field.dataType())) {
          return false;
        }
      }
      return true;
    }
    if (type instanceof ArrayType array && written instanceof ArrayType other) {
      return holds(array.elementType(), other.elementType());
    }
    if (type instanceof MapType map && written instanceof MapType other) {
      return holds(map.keyType(), other.keyType()) && holds(map.valueType(), other.valueType());
    }
    return type.equals(written);
  }

  /** Without the partition columns, whose values are in the log. */
  @Override
  public StructType fileSchema() {
    StructField[] physical = ColumnMapping.physical(schema).fields();
    return new StructType(
        Arrays.stream(filePositions()).mapToObj(i -> physical[i]).toArray(StructField[]::new));
  }

  @Override
  public int[] filePositions() {
    String[] names = schema.fieldNames();
    return IntStream.range(0, names.length)
        .filter(i -> !partitionColumns.contains(names[i]))
        .toArray();
  }

  @Override
  public String physicalName(String column) {
    return ColumnMapping.physicalName(schema.apply(column));
  }
}
