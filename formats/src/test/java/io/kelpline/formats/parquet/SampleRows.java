package io.kelpline.formats.parquet;

import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** Fills rows of any schema with a few small values, nulls and lists. */
final class SampleRows {
  private SampleRows() {}

  static void fill(Group group, int row) {
    for (int field = 0; field < group.getType().getFieldCount(); field++) {
      Type type = group.getType().getType(field);
      int count =
          switch (type.getRepetition()) {
            case REQUIRED -> 1;
            case OPTIONAL -> (row + field) % 4 == 3 ? 0 : 1;
            case REPEATED -> row % 3;
          };
      for (int i = 0; i < count; i++) {
        if (type.isPrimitive()) {
          add(group, field, type.asPrimitiveType(), (row + i) % 3);
        } else {
          fill(group.addGroup(field), row + i + 1);
        }
      }
    }
  }

  private static void add(Group group, int field, PrimitiveType type, int value) {
    switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> group.add(field, value > 0);
      case INT32 -> group.add(field, value);
      case INT64 -> group.add(field, 1000L * value);
      case FLOAT -> group.add(field, value / 2f);
      case DOUBLE -> group.add(field, value / 2d);
      case INT96 -> group.add(field, new NanoTime(2_440_588, value));
      case BINARY -> group.add(field, "ab" + value);
      case FIXED_LEN_BYTE_ARRAY -> {
        byte[] bytes = new byte[type.getTypeLength()];
        bytes[bytes.length - 1] = (byte) value;
        group.add(field, Binary.fromConstantByteArray(bytes));
      }
    }
  }
}
