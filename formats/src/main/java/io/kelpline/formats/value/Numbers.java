package io.kelpline.formats.value;

import com.fasterxml.jackson.core.io.NumberInput;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.google.common.primitives.Longs;
import io.kelpline.columns.Field;
import io.kelpline.formats.schema.Column;
import io.kelpline.formats.schema.Kind;
import io.kelpline.formats.schema.Types;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.stream.LongStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Puts numbers into columns without losing a digit. Each result is a value or a {@link Misfit}. */
public final class Numbers {
  /** No number type holds more, and parsing longer text takes quadratic time. */
  public static final int MAX_LENGTH = 400;

  private static final long DOUBLE_INTEGERS = 1L << 53;

  private static final int DIGITS_IN_ANY_LONG = 18;
  private static final int DIGITS_IN_ANY_DOUBLE = 15;
  private static final long[] TENS =
      LongStream.iterate(1, power -> 10 * power).limit(DIGITS_IN_ANY_LONG + 1).toArray();

  private Numbers() {}

  /**
   * Adds what {@link #fit} gives for a short number such as -12.50, if the column holds it as it
   * is.
   */
  public static boolean addUsual(
      Column column, byte[] text, int from, int to, char decimalMark, Field out, int repetition) {
    boolean isNegative = from < to && text[from] == '-';
    int first = isNegative ? from + 1 : from;
    int point = to;
    long unscaled = 0;
    for (int at = first; at < to; at++) {
      int digit = text[at] - '0';
      if (digit >= 0 && digit <= 9) {
        unscaled = 10 * unscaled + digit;
      } else if (text[at] == decimalMark && point == to && at + 1 < to) {
        point = at;
      } else {
        return false;
      }
    }
    int whole = point - first;
    int scale = Math.max(0, to - point - 1);
    boolean startsWithZero = whole > 0 && text[first] == '0';
    if (whole == 0
        || (startsWithZero ? scale : whole + scale) > DIGITS_IN_ANY_LONG
        || (whole > 1 && startsWithZero)) {
      return false;
    }
    long signed = isNegative ? -unscaled : unscaled;
    Kind kind = column.kind();
    long bits;
    if (scale == 0 && (kind == Kind.LONG || (kind == Kind.INT && (int) signed == signed))) {
      bits = signed;
    } else if (kind == Kind.DOUBLE && (signed != 0 || !isNegative)) {
      // Up to 15 digits both are exact as doubles, so the quotient is rounded just once.
      double value =
          whole + scale <= DIGITS_IN_ANY_DOUBLE
              ? (double) signed / (double) TENS[scale]
              : withAllDigits(signed, scale);
      if (Double.isNaN(value)) {
        return false;
      }
      bits = Double.doubleToRawLongBits(value);
    } else if (column.type() instanceof DecimalType decimal
        && decimal.precision() <= DIGITS_IN_ANY_LONG
        && scale <= decimal.scale()
        && whole + decimal.scale() <= decimal.precision()) {
      bits = signed * TENS[decimal.scale() - scale];
    } else {
      return false;
    }
    out.leaf().addNumber(bits, repetition);
    return true;
  }

  /** The nearest double, if it surely gives the digits back when printed to as many. Else NaN. */
  private static double withAllDigits(long unscaled, int scale) {
    double power = (double) TENS[scale];
    double high = (double) unscaled;
    double low = (double) (unscaled - (long) high);
    double rough = high / power;
    double value = rough + (Math.fma(-rough, power, high) + low) / power;
    // Both are in units of the last digit.
    double error = Math.abs(Math.fma(-value, power, high) + low);
    double gap = Math.ulp(Math.nextDown(Math.abs(value))) * power;
    return error < 0.499 * Math.min(1, gap) ? value : Double.NaN;
  }

  /** For a number as JSON writes it, which may be a whole one. */
  public static Object fitWritten(Column column, String text) {
    Long whole = text.length() <= DIGITS_IN_ANY_LONG ? Longs.tryParse(text) : null;
    return whole != null ? fit(column, whole) : fit(column, text);
  }

  public static Object fit(Column column, long value) {
    boolean fitsDouble = -DOUBLE_INTEGERS <= value && value <= DOUBLE_INTEGERS;
    if (!fitsDouble) {
      column.needAllDigits();
    }
    return switch (column.kind()) {
      case LONG -> value;
      case INT -> (int) value == value ? (Object) (int) value : fit(column, Long.toString(value));
      case DOUBLE -> fitsDouble ? (Object) (double) value : fit(column, Long.toString(value));
      default -> fit(column, Long.toString(value));
    };
  }

  /**
   * Widens the column if that makes the number fit.
   *
   * @param text a number as JSON writes it, or NaN or Infinity
   */
  public static Object fit(Column column, String text) {
    if (column.isFresh()
        && typeOf(text).equals(DataTypes.LongType)
        && toDouble(text) instanceof Misfit) {
      column.needAllDigits();
    }
    Object value = convert(text, column.kind(), column.type());
    if (value instanceof Misfit) {
      DataType natural = typeOf(text);

      DataType wider = column.widenedFor(natural);
      Object widened = convert(text, Kind.of(wider), wider);
      if (!(widened instanceof Misfit)) {
        column.want(natural);
        return widened;
      } else if (column.isFresh()) {
        column.want(DataTypes.StringType);
      }
      // Only a user who asked for a floating-point column expects it to round.
      return column.isDeclared() ? value : Misfit.PLAIN;
    }
    return value;
  }

  /** The type of a new column whose first value this is. */
  static DataType typeOf(String text) {
    boolean whole = text.chars().allMatch(c -> c == '-' || (c >= '0' && c <= '9'));
    DataType usual = whole ? DataTypes.LongType : DataTypes.DoubleType;
    if (!(convert(text, Kind.of(usual), usual) instanceof Misfit)) {
      return usual;
    }
    BigDecimal exact = exact(text);
    if (exact == null || wholeDigits(exact) + Math.max(exact.scale(), 0) > Types.MAX_DIGITS) {
      return DataTypes.StringType;
    } else if (wholeDigits(exact) > 20 || exact.scale() > 18) {
      return new DecimalType(Types.MAX_DIGITS, Math.max(exact.scale(), 0));
    }
    return whole ? new DecimalType(20, 0) : Types.LONG_WITH_FRACTION;
  }

  private static Object convert(String text, Kind kind, DataType type) {
    if (kind == Kind.STRING) {
      return UTF8String.fromString(text);
    } else if (!kind.isNumber() || text.length() > MAX_LENGTH) {
      return Misfit.PLAIN;
    } else if (kind.isFloating()) {
      return kind == Kind.DOUBLE ? toDouble(text) : toFloat(text);
    }
    BigDecimal exact = exact(text);
    if (exact == null) {
      return Misfit.PLAIN;
    } else if (type instanceof DecimalType decimal) {
      return exact.scale() <= decimal.scale()
              && wholeDigits(exact) <= decimal.precision() - decimal.scale()
          ? Decimal.apply(exact, decimal.precision(), decimal.scale())
          : Misfit.PLAIN;
    } else if (exact.scale() > 0
        || wholeDigits(exact) > 19
        || exact.toBigInteger().bitLength() >= 8 * type.defaultSize()) {
      return Misfit.PLAIN;
    }
    return switch (kind) {
      case BYTE -> (Object) exact.byteValue();
      case SHORT -> (Object) exact.shortValue();
      case INT -> (Object) exact.intValue();
      default -> (Object) exact.longValue();
    };
  }

  private static Object toDouble(String text) {
    double value = NumberInput.parseDouble(text, true);
    // A double of ordinary size gives back any 15 digits.
    boolean surely =
        text.length() <= DIGITS_IN_ANY_DOUBLE
            && Math.abs(value) > 1e-300
            && Math.abs(value) < 1e300;
    return surely ? (Object) value : checked(value, NumberOutput.toString(value, true), text);
  }

  private static Object toFloat(String text) {
    float value = NumberInput.parseFloat(text, true);
    return checked(value, NumberOutput.toString(value, true), text);
  }

  /** The rounded number, if printing it to as many digits gives the written one back. */
  private static Object checked(Number rounded, String shortest, String text) {
    if (shortest.equals(text)) {
      return rounded;
    }
    BigDecimal exact = exact(text);
    if (exact == null || !Double.isFinite(rounded.doubleValue())) {
      return Misfit.PLAIN;
    }
    boolean same =
        exact.compareTo(new BigDecimal(shortest)) == 0
            || exact.compareTo(
                    new BigDecimal(rounded.doubleValue())
                        .round(new MathContext(exact.precision(), RoundingMode.HALF_EVEN)))
                == 0;
    return same ? rounded : Misfit.keeping(rounded);
  }

  private static @Nullable BigDecimal exact(String text) {
    try {
      return text.length() > MAX_LENGTH ? null : new BigDecimal(text).stripTrailingZeros();
    } catch (NumberFormatException | ArithmeticException notFinite) {
      return null;
    }
  }

  private static long wholeDigits(BigDecimal number) {
    return number.signum() == 0 ? 0 : Math.max(0, (long) number.precision() - number.scale());
  }
}
