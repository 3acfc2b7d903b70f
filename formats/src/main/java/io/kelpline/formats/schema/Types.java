package io.kelpline.formats.schema;

import static com.google.common.base.Preconditions.checkArgument;

import io.kelpline.formats.Schemas;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Which type a column takes when values of two types meet in it. */
public final class Types {
  public static final int MAX_DIGITS = 38;

  /** Delta asks for 20 digits before the point to hold a long, which leaves 18 after it. */
  public static final DecimalType LONG_WITH_FRACTION = new DecimalType(MAX_DIGITS, 18);

  private Types() {}

  /** For a column that has data: one of Delta's widenings, or {@code current} if none helps. */
  static DataType widen(DataType current, DataType wanted) {
    Kind from = Kind.of(current);
    Kind to = Kind.of(wanted);
    if (from == Kind.DATE && to == Kind.TIMESTAMP_NTZ) {
      return wanted;
    } else if (!from.isNumber() || !to.isNumber() || from == Kind.DOUBLE) {
      return current;
    } else if (from == Kind.FLOAT) {
      return to == Kind.FLOAT ? current : DataTypes.DoubleType;
    } else if (from.isInteger() && to.isInteger()) {
      return wanted.defaultSize() > current.defaultSize() ? wanted : current;
    } else if (to.isFloating() && from.isInteger() && from != Kind.LONG) {
      return DataTypes.DoubleType;
    }
    return decimalForBoth(current, wanted).orElse(current);
  }

  /** For a column without data, which can take any type. Text holds everything. */
  static DataType common(DataType one, DataType other) {
    Kind a = Kind.of(one);
    Kind b = Kind.of(other);
    if (one.equals(other)) {
      return one;
    } else if (a.isTime() && b.isTime()) {
      return a == Kind.TIMESTAMP || b == Kind.TIMESTAMP
          ? DataTypes.TimestampType
          : DataTypes.TimestampNTZType;
    } else if (!a.isNumber() || !b.isNumber()) {
      return DataTypes.StringType;
    } else if (a == Kind.DECIMAL || b == Kind.DECIMAL) {
      return decimalForBoth(one, other).orElse(DataTypes.StringType);
    }
    return a.isInteger() && b.isInteger() ? widen(one, other) : DataTypes.DoubleType;
  }

  private static Optional<DataType> decimalForBoth(DataType one, DataType other) {
    DecimalType a = asDecimal(one);
    DecimalType b = asDecimal(other);
    int scale = Math.max(a.scale(), b.scale());
    int precision = Math.max(a.precision() - a.scale(), b.precision() - b.scale()) + scale;
    return precision > MAX_DIGITS
        ? Optional.empty()
        : Optional.of(new DecimalType(precision, scale));
  }

  private static DecimalType asDecimal(DataType number) {
    return switch (Kind.of(number)) {
      case DECIMAL -> (DecimalType) number;
      case LONG -> new DecimalType(20, 0);
      case FLOAT, DOUBLE -> LONG_WITH_FRACTION;
      default -> new DecimalType(10, 0);
    };
  }

  public static StructType struct(List<String> names, List<DataType> types) {
    StructField[] fields = new StructField[names.size()];
    Arrays.setAll(fields, i -> Column.nullable(names.get(i), types.get(i)));
    return new StructType(fields);
  }

  /** How many columns a type counts as. */
  public static int leaves(DataType type) {
    if (type instanceof StructType struct) {
      return Arrays.stream(struct.fields()).mapToInt(field -> leaves(field.dataType())).sum();
    } else if (type instanceof ArrayType array) {
      return leaves(array.elementType());
    } else if (type instanceof MapType map) {
      return leaves(map.valueType());
    }
    return type instanceof NullType ? 0 : 1;
  }

  /** The position of the field of that name, in any letter case, or -1. */
  public static int indexOf(StructType struct, String name) {
    return Arrays.stream(struct.fieldNames()).map(Names::key).toList().indexOf(Names.key(name));
  }

  /** A struct in which the field of that name is replaced. */
  public static StructType withField(
      StructType struct, String name, UnaryOperator<StructField> change) {
    StructField[] fields = struct.fields().clone();
    int at = indexOf(struct, name);
    fields[at] = change.apply(fields[at]);
    return new StructType(fields);
  }

  /** For each of the fields, its {@link #indexOf} in the struct. */
  public static int[] positionsIn(StructType struct, StructField[] fields) {
    Map<String, Integer> positions = new HashMap<>();
    for (int i = 0; i < struct.size(); i++) {
      positions.putIfAbsent(Names.key(struct.fields()[i].name()), i);
    }
    return Arrays.stream(fields)
        .mapToInt(field -> positions.getOrDefault(Names.key(field.name()), -1))
        .toArray();
  }

  /** The field, marked with {@link Schemas#FIXED_TYPE}. */
  public static StructField fixed(StructField field) {
    MetadataBuilder marked =
        new MetadataBuilder().withMetadata(field.metadata()).putBoolean(Schemas.FIXED_TYPE, true);
    return field.copy(field.name(), field.dataType(), field.nullable(), marked.build());
  }

  /** Whether the field is marked with {@link Schemas#FIXED_TYPE}. */
  public static boolean isFixed(StructField field) {
    return field.metadata().contains(Schemas.FIXED_TYPE)
        && field.metadata().getBoolean(Schemas.FIXED_TYPE);
  }

  /** Parses a user's DDL, or throws {@link IllegalArgumentException}. */
  public static StructType parseColumns(String ddl) {
    StructType columns = parseDdl(ddl);
    checkArgument(Arrays.stream(columns.fieldNames()).noneMatch(Names::isOwn));
    return columns;
  }

  static StructType parseDdl(String ddl) {
    StructType columns;
    try {
      columns = (StructType) CharVarcharUtils.replaceCharVarcharWithString(StructType.fromDDL(ddl));
    } catch (Exception e) { // Scala throws a checked ParseException without declaring it.
      throw new IllegalArgumentException(e);
    }
    checkArgument(isStorable(columns));
    return columns;
  }

  public static boolean isStorable(DataType type) {
    if (type instanceof StructType struct) {
      return !struct.isEmpty()
          && Arrays.stream(struct.fieldNames()).map(Names::key).distinct().count() == struct.size()
          && Arrays.stream(struct.fields())
              .allMatch(f -> !f.name().isEmpty() && isStorable(f.dataType()));
    } else if (type instanceof ArrayType array) {
      return isStorable(array.elementType());
    } else if (type instanceof MapType map) {
      return isStorable(map.keyType()) && isStorable(map.valueType());
    }
    return Kind.of(type) != Kind.NONE && Kind.of(type) != Kind.OTHER;
  }

  public static StructType withoutOwnColumns(StructType schema) {
    return new StructType(
        Arrays.stream(schema.fields())
            .filter(field -> !Names.isOwn(field.name()))
            .toArray(StructField[]::new));
  }
}
