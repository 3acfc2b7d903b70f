package io.kelpline.columns;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.SpecializedGettersReader;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;
import org.jspecify.annotations.Nullable;

/** Takes Catalyst's values apart into the leaves of a {@link RowBatch}. */
final class Shredder {
  private Shredder() {}

  static void add(Field field, @Nullable Object value, int repetition) {
    if (value == null) {
      checkArgument(field.depth.absent() < field.depth.present(), "A required field is null");
      field.addNull(repetition);
      return;
    }
    switch (field.form) {
      case LONG -> field.leaf().addNumber((Long) value, repetition);
      case TEXT -> addText(field.leaf(), (UTF8String) value, repetition);
      case DOUBLE -> field.leaf().addNumber(Double.doubleToLongBits((Double) value), repetition);
      case INT -> field.leaf().addNumber(((Number) value).intValue(), repetition);
      case TRUTH -> field.leaf().addNumber((Boolean) value ? 1 : 0, repetition);
      case FLOAT -> field.leaf().addNumber(Float.floatToIntBits((Float) value), repetition);
      case DECIMAL -> addDecimal(field.leaf(), (Decimal) value, repetition);
      case BYTES -> field.leaf().addBytes((byte[]) value, 0, ((byte[]) value).length, repetition);
      case STRUCT -> addFields(field, (InternalRow) value, repetition);
      case ARRAY -> addItems(field, field.children[0], (ArrayData) value, repetition);
      case MAP -> {
        addItems(field, field.children[0], ((MapData) value).keyArray(), repetition);
        addItems(field, field.children[1], ((MapData) value).valueArray(), repetition);
      }
      case VARIANT -> {
        add(field.children[0], ((VariantVal) value).getValue(), repetition);
        add(field.children[1], ((VariantVal) value).getMetadata(), repetition);
      }
      case PRIMITIVE -> throw new IllegalArgumentException("Cannot store " + field.type);
    }
  }

  static void addFields(Field struct, InternalRow row, int repetition) {
    @Nullable Object[] values = row instanceof GenericInternalRow generic ? generic.values() : null;
    for (int i = 0; i < struct.children.length; i++) {
      Field child = struct.children[i];
      add(child, values != null ? values[i] : read(row, i, child), repetition);
    }
  }

  private static void addItems(Field holder, Field items, ArrayData array, int repetition) {
    int count = array.numElements();
    for (int i = 0; count == 0 && i < items.leaves.length; i++) {
      items.leaves[i].levels().add(Levels.of(repetition, holder.depth.present()));
    }
    @Nullable Object[] values = array instanceof GenericArrayData generic ? generic.array() : null;
    for (int i = 0; i < count; i++) {
      Object value = values != null ? values[i] : read(array, i, items);
      add(items, value, i == 0 ? repetition : holder.nextEntry());
    }
  }

  private static @Nullable Object read(SpecializedGetters holder, int position, Field field) {
    return SpecializedGettersReader.read(holder, position, field.type, true, false);
  }

  private static void addText(Leaf leaf, UTF8String text, int repetition) {
    if (text.getBaseObject() instanceof byte[] array) {
      int from = (int) (text.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET);
      leaf.addBytes(array, from, from + text.numBytes(), repetition);
    } else {
      leaf.addBytes(text.getBytes(), 0, text.numBytes(), repetition);
    }
  }

  private static void addDecimal(Leaf leaf, Decimal value, int repetition) {
    if (leaf.width() <= Long.BYTES) {
      leaf.addNumber(value.toUnscaledLong(), repetition);
      return;
    }
    byte[] digits = value.toJavaBigDecimal().unscaledValue().toByteArray();
    byte[] padded = new byte[leaf.width()];
    Arrays.fill(padded, digits[0] < 0 ? (byte) -1 : 0);
    System.arraycopy(digits, 0, padded, padded.length - digits.length, digits.length);
    leaf.addBytes(padded, 0, padded.length, repetition);
  }
}
