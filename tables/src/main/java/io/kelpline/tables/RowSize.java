package io.kelpline.tables;

import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Roughly how much heap a row holds, so that buffers of rows can be bounded. */
public final class RowSize {
  private RowSize() {}

  public static long of(@Nullable Object[] values) {
    long bytes = 32 + 4L * values.length;
    for (Object value : values) {
      if (value != null) {
        bytes += ofValue(value);
      }
    }
    return bytes;
  }

  public static long ofValue(Object value) {
    if (value instanceof UTF8String text) {
      return 56L + text.numBytes();
    }
    if (value instanceof byte[] bytes) {
      return 16L + bytes.length;
    }
    if (value instanceof GenericInternalRow struct) {
      return of(struct.values());
    }
    if (value instanceof UnsafeRow packed) {
      return 32L + packed.getSizeInBytes();
    }
    if (value instanceof UnsafeArrayData packed) {
      return 32L + packed.getSizeInBytes();
    }
    if (value instanceof GenericArrayData array) {
      return of(array.array());
    }
    if (value instanceof ArrayData array) {
      return 16L * array.numElements();
    }
    return value instanceof MapData map ? ofValue(map.keyArray()) + ofValue(map.valueArray()) : 24;
  }
}
