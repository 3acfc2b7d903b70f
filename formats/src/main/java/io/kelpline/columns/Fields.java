package io.kelpline.columns;

import io.kelpline.columns.Field.Depth;
import io.kelpline.columns.Field.Form;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.unsafe.types.UTF8String;

/** Lays Spark's types out in leaves as Spark's own Parquet writer does. */
final class Fields {
  private Fields() {}

  static Field of(DataType type, Depth depth) {
    if (type instanceof StructType struct) {
      List<Field> children = new ArrayList<>(struct.size());
      for (StructField field : struct.fields()) {
        children.add(of(field.dataType(), depth.field(field.nullable())));
      }
      return Field.nested(type, Form.STRUCT, depth, children);
    } else if (type instanceof ArrayType array) {
      Field items = of(array.elementType(), depth.entry().field(array.containsNull()));
      return Field.nested(type, Form.ARRAY, depth, List.of(items));
    } else if (type instanceof MapType map) {
      Field values = of(map.valueType(), depth.entry().field(map.valueContainsNull()));
      return Field.nested(type, Form.MAP, depth, List.of(of(map.keyType(), depth.entry()), values));
    } else if (type instanceof VariantType) {
      Depth part = depth.field(false);
      return Field.nested(
          type,
          Form.VARIANT,
          depth,
          List.of(of(DataTypes.BinaryType, part), of(DataTypes.BinaryType, part)));
    } else if (type instanceof DecimalType decimal) {
      return decimal(decimal, depth);
    }
    return primitive(type, depth);
  }

  private static Field decimal(DecimalType type, Depth depth) {
    int precision = type.precision();
    int scale = type.scale();
    if (precision <= Decimal.MAX_INT_DIGITS()) {
      return Field.primitive(
          type,
          Form.DECIMAL,
          depth,
          Integer.BYTES,
          in -> Decimal.apply(in.getInteger(), precision, scale));
    } else if (precision <= Decimal.MAX_LONG_DIGITS()) {
      return Field.primitive(
          type,
          Form.DECIMAL,
          depth,
          Long.BYTES,
          in -> Decimal.apply(in.getLong(), precision, scale));
    }
    return Field.primitive(
        type,
        Form.DECIMAL,
        depth,
        Decimal.minBytesForPrecision()[precision],
        in ->
            Decimal.apply(new BigDecimal(new BigInteger(in.getBytes()), scale), precision, scale));
  }

  private static Field primitive(DataType type, Depth depth) {
    record Layout(Form form, int width, Function<LeafCursor, Object> decoder) {}
    Layout layout;
    if (type instanceof StringType) {
      layout =
          new Layout(Form.TEXT, PlainValues.VARYING, in -> UTF8String.fromBytes(in.getBytes()));
    } else if (type.equals(DataTypes.BinaryType)) {
      layout = new Layout(Form.BYTES, PlainValues.VARYING, LeafCursor::getBytes);
    } else if (type.equals(DataTypes.DoubleType)) {
      layout = new Layout(Form.DOUBLE, Double.BYTES, LeafCursor::getDouble);
    } else if (type.equals(DataTypes.FloatType)) {
      layout = new Layout(Form.FLOAT, Float.BYTES, LeafCursor::getFloat);
    } else if (type.equals(DataTypes.BooleanType) || type.equals(DataTypes.NullType)) {
      layout = new Layout(Form.TRUTH, 1, LeafCursor::getBoolean);
    } else if (type.equals(DataTypes.ByteType)) {
      layout = new Layout(Form.INT, Integer.BYTES, in -> (byte) in.getInteger());
    } else if (type.equals(DataTypes.ShortType)) {
      layout = new Layout(Form.INT, Integer.BYTES, in -> (short) in.getInteger());
    } else if (type.defaultSize() == Integer.BYTES) {
      layout = new Layout(Form.INT, Integer.BYTES, LeafCursor::getInteger);
    } else {
      layout = new Layout(Form.LONG, Long.BYTES, LeafCursor::getLong);
    }
    return Field.primitive(type, layout.form, depth, layout.width, layout.decoder);
  }
}
