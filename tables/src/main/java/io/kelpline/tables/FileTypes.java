package io.kelpline.tables;

import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Which data files can be read under a schema as they are. */
public final class FileTypes {
  private FileTypes() {}

  /**
   * Whether a type has each field of another, at any depth, with the same type and metadata. In a
   * physical type, a field's metadata is its id.
   */
  public static boolean holds(DataType type, DataType written) {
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
}
