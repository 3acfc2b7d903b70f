package io.kelpline.formats.schema;

import java.util.Map;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/** A data type without its parameters, to switch on. */
public enum Kind {
  /** No value has shown a type yet. */
  NONE,
  BOOLEAN,
  BYTE,
  SHORT,
  INT,
  LONG,
  FLOAT,
  DOUBLE,
  DECIMAL,
  STRING,
  BINARY,
  DATE,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  STRUCT,
  ARRAY,
  MAP,
  /** A type that no file's value is read into. */
  OTHER;

  private static final Map<DataType, Kind> PLAIN =
      Map.ofEntries(
          Map.entry(DataTypes.NullType, NONE),
          Map.entry(DataTypes.BooleanType, BOOLEAN),
          Map.entry(DataTypes.ByteType, BYTE),
          Map.entry(DataTypes.ShortType, SHORT),
          Map.entry(DataTypes.IntegerType, INT),
          Map.entry(DataTypes.LongType, LONG),
          Map.entry(DataTypes.FloatType, FLOAT),
          Map.entry(DataTypes.DoubleType, DOUBLE),
          Map.entry(DataTypes.BinaryType, BINARY),
          Map.entry(DataTypes.DateType, DATE),
          Map.entry(DataTypes.TimestampType, TIMESTAMP),
          Map.entry(DataTypes.TimestampNTZType, TIMESTAMP_NTZ));

  public static Kind of(DataType type) {
    if (type instanceof StringType) {
      return STRING;
    } else if (type instanceof DecimalType) {
      return DECIMAL;
    } else if (type instanceof StructType) {
      return STRUCT;
    } else if (type instanceof ArrayType) {
      return ARRAY;
    }
    return type instanceof MapType ? MAP : PLAIN.getOrDefault(type, OTHER);
  }

  public boolean isInteger() {
    return this == BYTE || this == SHORT || this == INT || this == LONG;
  }

  public boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  public boolean isNumber() {
    return isInteger() || isFloating() || this == DECIMAL;
  }

  public boolean isTime() {
    return this == DATE || this == TIMESTAMP || this == TIMESTAMP_NTZ;
  }

  public boolean isNested() {
    return this == STRUCT || this == ARRAY || this == MAP;
  }
}
