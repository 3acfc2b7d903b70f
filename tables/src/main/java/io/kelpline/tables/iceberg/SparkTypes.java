package io.kelpline.tables.iceberg;

import com.google.common.collect.ImmutableBiMap;
import io.kelpline.core.UsageException;
import io.kelpline.formats.Schemas;
import io.kelpline.tables.parquet.FieldIds;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** An Iceberg schema in Spark's types. */
final class SparkTypes {

  private static final ImmutableBiMap<DataType, Type> SIMPLE =
      ImmutableBiMap.<DataType, Type>builder()
          .put(DataTypes.BooleanType, Types.BooleanType.get())
          .put(DataTypes.IntegerType, Types.IntegerType.get())
          .put(DataTypes.LongType, Types.LongType.get())
          .put(DataTypes.FloatType, Types.FloatType.get())
          .put(DataTypes.DoubleType, Types.DoubleType.get())
          .put(DataTypes.DateType, Types.DateType.get())
          .put(DataTypes.TimestampType, Types.TimestampType.withZone())
          .put(DataTypes.TimestampNTZType, Types.TimestampType.withoutZone())
          .put(DataTypes.StringType, Types.StringType.get())
          .put(DataTypes.BinaryType, Types.BinaryType.get())
          .buildOrThrow();

  private SparkTypes() {}

  /** Whether Kelpline can write values of a type that is not nested. */
  static boolean has(Type single) {
    return single instanceof Types.DecimalType || SIMPLE.containsValue(single);
  }

  /** A type that it {@link #has} not is text, so that the table can be looked at and refused. */
  static DataType ofSingle(Type type) {
    return type instanceof Types.DecimalType decimal
        ? new DecimalType(decimal.precision(), decimal.scale())
        : SIMPLE.inverse().getOrDefault(type, DataTypes.StringType);
  }

  /** Iceberg has no whole numbers narrower than INT. */
  static Type toSingle(DataType type) {
    if (type instanceof DecimalType decimal) {
      return Types.DecimalType.of(decimal.precision(), decimal.scale());
    }
    if (type.equals(DataTypes.ByteType) || type.equals(DataTypes.ShortType)) {
      return Types.IntegerType.get();
    }
    Type same = SIMPLE.get(type);
    if (same == null) {
      throw new UsageException(
          "An Iceberg table cannot have the type %s: choose another.".formatted(type.sql()));
    }
    return same;
  }

  /** As the engine sees it, under the names that the files have. */
  static StructType schema(Types.StructType columns, ColumnNotes notes) {
    return (StructType)
        convert(columns, "", (field, path, type) -> described(field, path, type, notes));
  }

  private static StructField described(
      Types.NestedField field, String path, DataType type, ColumnNotes notes) {
    var metadata = new MetadataBuilder();
    if (field.doc() != null) {
      metadata.putString("comment", field.doc());
    }
    if (notes.fixed().contains(path)) {
      metadata.putBoolean(Schemas.FIXED_TYPE, true);
    }
    String name = notes.sourceNames().getOrDefault(path, field.name());
    return new StructField(name, type, field.isOptional(), metadata.build());
  }

  /** As data files have it. */
  static StructType fileSchema(Types.StructType columns) {
    return (StructType)
        convert(
            columns,
            "",
            (field, path, type) ->
                new StructField(
                    field.name(),
                    type,
                    /* nullable= */ true,
                    FieldIds.identifying(field.fieldId(), innerIds(field.type()).toList())));
  }

  private static Stream<Integer> innerIds(Type type) {
    return type.isListType() || type.isMapType()
        ? type.asNestedType().fields().stream()
            .flatMap(part -> Stream.concat(Stream.of(part.fieldId()), innerIds(part.type())))
        : Stream.empty();
  }

  private interface FieldMaker {
    StructField make(Types.NestedField field, String path, DataType type);
  }

  private static DataType convert(Type type, String prefix, FieldMaker maker) {
    if (!type.isNestedType()) {
      return ofSingle(type);
    }
    List<Types.NestedField> fields = type.asNestedType().fields();
    List<DataType> parts =
        fields.stream()
            .map(field -> convert(field.type(), prefix + field.name() + ".", maker))
            .toList();
    if (type.isListType()) {
      return new ArrayType(parts.get(0), true);
    }
    if (type.isMapType()) {
      return new MapType(parts.get(0), parts.get(1), true);
    }
    var made = new StructField[fields.size()];
    Arrays.setAll(
        made, i -> maker.make(fields.get(i), prefix + fields.get(i).name(), parts.get(i)));
    return new StructType(made);
  }
}
