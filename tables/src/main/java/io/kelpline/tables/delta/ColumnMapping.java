package io.kelpline.tables.delta;

import java.util.Arrays;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Delta's column mapping, under which data files know a column by an id and a physical name. */
final class ColumnMapping {
  static final String MODE = "delta.columnMapping.mode";
  static final String MAX_ID = "delta.columnMapping.maxColumnId";
  static final String ID = "delta.columnMapping.id";
  static final String PHYSICAL_NAME = "delta.columnMapping.physicalName";

  private ColumnMapping() {}

  static String physicalName(StructField field) {
    Metadata metadata = field.metadata();
    return metadata.contains(PHYSICAL_NAME) ? metadata.getString(PHYSICAL_NAME) : field.name();
  }

  static StructType physical(StructType struct) {
    return new StructType(
        Arrays.stream(struct.fields()).map(ColumnMapping::physical).toArray(StructField[]::new));
  }

  private static StructField physical(StructField field) {
    var metadata = new MetadataBuilder();
    if (field.metadata().contains(ID)) {
      metadata.putLong("parquet.field.id", field.metadata().getLong(ID));
    }
    return new StructField(
        physicalName(field), physicalType(field.dataType()), true, metadata.build());
  }

  private static DataType physicalType(DataType type) {
    if (type instanceof StructType struct) {
      return physical(struct);
    }
    if (type instanceof MapType map) {
      return new MapType(physicalType(map.keyType()), physicalType(map.valueType()), true);
    }
    return type instanceof ArrayType array
        ? new ArrayType(physicalType(array.elementType()), true)
        : type;
  }
}
