package io.kelpline.tables.delta;

import java.util.Arrays;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Delta's column mapping, which lets a column have a name that Parquet files should not. */
final class ColumnMapping {
  static final String MODE = "delta.columnMapping.mode";
  static final String MAX_ID = "delta.columnMapping.maxColumnId";
  static final String ID = "delta.columnMapping.id";
  static final String PHYSICAL_NAME = "delta.columnMapping.physicalName";

  private static final Pattern NEEDS_MAPPING = Pattern.compile("[ ,;{}()\n\t=]");

  private ColumnMapping() {}

  static boolean isNeededBy(DataType type) {
    return anyField(type, field -> NEEDS_MAPPING.matcher(field.name()).find());
  }

  /** Whether any field at any depth passes the test. */
  static boolean anyField(DataType type, Predicate<StructField> test) {
    if (type instanceof StructType struct) {
      return Arrays.stream(struct.fields())
          .anyMatch(field -> test.test(field) || anyField(field.dataType(), test));
    }
    if (type instanceof MapType map) {
      return anyField(map.keyType(), test) || anyField(map.valueType(), test);
    }
    return type instanceof ArrayType array && anyField(array.elementType(), test);
  }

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
