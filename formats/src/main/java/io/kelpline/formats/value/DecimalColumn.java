package io.kelpline.formats.value;

import io.kelpline.formats.schema.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.types.UTF8String;

/** A file's decimal column. With more digits than Spark's decimals have, it becomes text. */
public record DecimalColumn(int precision, int scale) {
  /** Over the 147,455 digits of PostgreSQL's longest number. */
  private static final int MOST_BITS = 1 << 19;

  public DataType type() {
    return precision > Types.MAX_DIGITS ? DataTypes.StringType : new DecimalType(precision, scale);
  }

  public Object value(long unscaled) {
    return Decimal.apply(unscaled, precision, scale);
  }

  public Object value(byte[] unscaled) {
    BigInteger digits = new BigInteger(unscaled);
    // Counting or printing millions of digits takes minutes.
    if (digits.bitLength() > MOST_BITS) {
      throw new ArithmeticException("a decimal has an impossible number of digits");
    }
    return value(new BigDecimal(digits, scale));
  }

  public Object value(BigDecimal number) {
    return precision > Types.MAX_DIGITS
        ? UTF8String.fromString(number.toString())
        : Decimal.apply(number.setScale(scale, RoundingMode.UNNECESSARY), precision, scale);
  }
}
