package io.kelpline.formats.parquet;

import com.google.common.primitives.Shorts;
import com.google.common.primitives.SignedBytes;
import io.kelpline.columns.Field.Form;
import io.kelpline.columns.LeafCursor;
import io.kelpline.formats.schema.Kind;
import io.kelpline.formats.value.DecimalColumn;
import io.kelpline.formats.value.FineTime;
import io.kelpline.formats.value.Uuids;
import io.kelpline.formats.value.WriterCalendar;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.EnumLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UnknownLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Gives one of Parquet's primitive columns a Spark type that holds all its values, and decodes.
 *
 * @param form other than {@code PRIMITIVE} if a table would store the values just as they are
 */
record ParquetLeaf(DataType type, Form form, Function<LeafCursor, Object> decoder) {
  private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;

  ParquetLeaf(DataType type, Function<LeafCursor, Object> decoder) {
    this(type, Form.PRIMITIVE, decoder);
  }

  static ParquetLeaf of(PrimitiveType column, WriterCalendar calendar) {
    LogicalTypeAnnotation logical = column.getLogicalTypeAnnotation();
    PrimitiveTypeName physical = column.getPrimitiveTypeName();
    ToLongFunction<LeafCursor> whole =
        physical == PrimitiveTypeName.INT32 ? LeafCursor::getInteger : LeafCursor::getLong;
    if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      boolean small = physical == PrimitiveTypeName.INT32 || physical == PrimitiveTypeName.INT64;
      DecimalColumn digits = new DecimalColumn(decimal.getPrecision(), decimal.getScale());
      return new ParquetLeaf(
          digits.type(),
          small ? in -> digits.value(whole.applyAsLong(in)) : in -> digits.value(in.getBytes()));
    } else if (logical instanceof IntLogicalTypeAnnotation integer) {
      return integer(integer.getBitWidth(), integer.isSigned());
    } else if (logical instanceof TimestampLogicalTypeAnnotation timestamp) {
      DataType type =
          timestamp.isAdjustedToUTC() ? DataTypes.TimestampType : DataTypes.TimestampNTZType;
      Kind kind = Kind.of(type);
      long perSecond = perSecond(timestamp.getUnit());
      return new ParquetLeaf(
          type,
          perSecond == 1_000_000 && !calendar.julianTimestamps() ? Form.LONG : Form.PRIMITIVE,
          in -> calendar.timestamp(in.getLong(), perSecond, kind));
    } else if (logical instanceof TimeLogicalTypeAnnotation time) {
      return new ParquetLeaf(
          DataTypes.StringType,
          in -> FineTime.timeOfDay(whole.applyAsLong(in), perSecond(time.getUnit())));
    } else if (logical instanceof DateLogicalTypeAnnotation) {
      return new ParquetLeaf(
          DataTypes.DateType,
          calendar.julianDates() ? Form.PRIMITIVE : Form.INT,
          in -> calendar.day(in.getInteger()));
    } else if (logical instanceof StringLogicalTypeAnnotation
        || logical instanceof EnumLogicalTypeAnnotation
        || logical instanceof JsonLogicalTypeAnnotation) {
      return new ParquetLeaf(
          DataTypes.StringType, Form.TEXT, in -> UTF8String.fromBytes(in.getBytes()));
    } else if (logical instanceof UUIDLogicalTypeAnnotation) {
      return new ParquetLeaf(DataTypes.StringType, in -> Uuids.text(in.getBytes()));
    } else if (logical instanceof Float16LogicalTypeAnnotation) {
      return new ParquetLeaf(DataTypes.FloatType, in -> halfFloat(in.getBytes()));
    } else if (logical instanceof UnknownLogicalTypeAnnotation) {
      return new ParquetLeaf(
          DataTypes.NullType,
          in -> {
            throw new IllegalStateException("a column of nulls has a value");
          });
    }
    return switch (physical) {
      case BOOLEAN -> new ParquetLeaf(DataTypes.BooleanType, Form.TRUTH, LeafCursor::getBoolean);
      case INT32 -> integer(32, true);
      case INT64 -> integer(64, true);
      case FLOAT -> new ParquetLeaf(DataTypes.FloatType, Form.FLOAT, LeafCursor::getFloat);
      case DOUBLE -> new ParquetLeaf(DataTypes.DoubleType, Form.DOUBLE, LeafCursor::getDouble);
      case INT96 ->
          new ParquetLeaf(DataTypes.TimestampType, in -> calendar.int96(int96(in.getBytes())));
      case BINARY, FIXED_LEN_BYTE_ARRAY ->
          new ParquetLeaf(DataTypes.BinaryType, Form.BYTES, in -> in.getBytes());
    };
  }

  /** An unsigned type takes the next wider signed one. */
  private static ParquetLeaf integer(int bits, boolean signed) {
    return switch (signed ? bits : 2 * bits) {
      case 8 -> new ParquetLeaf(DataTypes.ByteType, in -> SignedBytes.checkedCast(in.getInteger()));
      case 16 -> new ParquetLeaf(DataTypes.ShortType, in -> Shorts.checkedCast(in.getInteger()));
      case 32 -> new ParquetLeaf(DataTypes.IntegerType, Form.INT, LeafCursor::getInteger);
      case 64 ->
          new ParquetLeaf(
              DataTypes.LongType,
              signed ? Form.LONG : Form.PRIMITIVE,
              signed ? LeafCursor::getLong : in -> Integer.toUnsignedLong(in.getInteger()));
      default ->
          new ParquetLeaf(
              new DecimalType(20, 0),
              in -> Decimal.apply(new BigDecimal(Long.toUnsignedString(in.getLong())), 20, 0));
    };
  }

  private static long perSecond(LogicalTypeAnnotation.TimeUnit unit) {
    return switch (unit) {
      case MILLIS -> 1_000;
      case MICROS -> 1_000_000;
      case NANOS -> 1_000_000_000;
    };
  }

  private static Object int96(byte[] bytes) {
    ByteBuffer fields = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    long nanosOfDay = fields.getLong();
    return FineTime.value(
        (fields.getInt() - JULIAN_DAY_OF_EPOCH) * 86_400, nanosOfDay, Kind.TIMESTAMP);
  }

  private static float halfFloat(byte[] bytes) {
    short bits = Shorts.fromBytes(bytes[1], bytes[0]);
    int exponent = (bits >> 10) & 0x1f;
    int fraction = bits & 0x3ff;
    float magnitude =
        switch (exponent) {
          case 0 -> Math.scalb((float) fraction, -24);
          case 0x1f -> fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN;
          default -> Math.scalb((float) (fraction | 0x400), exponent - 25);
        };
    return bits < 0 ? -magnitude : magnitude;
  }
}
