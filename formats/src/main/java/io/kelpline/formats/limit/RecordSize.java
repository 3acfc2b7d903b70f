package io.kelpline.formats.limit;

import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Counts one record's bytes against {@code maxRecordSize} while it is unpacked. Each value has a
 * weight beside its content, so that many small ones cannot fill the heap either.
 */
public final class RecordSize {
  public static final int NULL = 4;
  public static final int NUMBER = 8;

  /** A text, a binary, a struct, an array, a map or a map's entry, without its content. */
  public static final int OBJECT = 16;

  public static final int DECIMAL = 32;

  private final int most;
  private long records;
  private long bytes;

  public RecordSize(Limits limits) {
    most = limits.recordSize();
  }

  /** Starts on the record of this number, counted from 1. */
  public void begin(long record) {
    records = record;
    bytes = 0;
  }

  public void beginNext() {
    begin(records + 1);
  }

  public long bytes() {
    return bytes;
  }

  /** Counts a value and returns it. What is nested in it has been counted already. */
  public @Nullable Object count(@Nullable Object value) {
    if (value instanceof UTF8String text) {
      add((long) OBJECT + text.numBytes());
    } else if (value instanceof byte[] binary) {
      add((long) OBJECT + binary.length);
    } else {
      add(weight(value));
    }
    return value;
  }

  public static int weight(@Nullable Object value) {
    if (value == null) {
      return NULL;
    } else if (value instanceof Number || value instanceof Boolean) {
      return NUMBER;
    }
    return value instanceof Decimal ? DECIMAL : OBJECT;
  }

  /** The weight of any value of a type that is not null. */
  public static int weightOf(DataType type) {
    if (type instanceof DecimalType) {
      return DECIMAL;
    }
    boolean nested =
        type instanceof StructType || type instanceof ArrayType || type instanceof MapType;
    return nested || type instanceof StringType || type instanceof BinaryType ? OBJECT : NUMBER;
  }

  public void add(long more) {
    checkRoom(more);
    bytes += more;
  }

  /** Checks a length that the file declares, before memory is taken for it. */
  public void checkRoom(long more) {
    if (more > most - bytes) {
      throw BrokenFileException.tooLarge("record " + records + ", once unpacked,", most);
    }
  }
}
