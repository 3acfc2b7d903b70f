package io.kelpline.engine.commit;

import io.kelpline.formats.Schemas;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Where a draft has wider types than the table, at any depth. Its new fields do not count. */
record WiderTypes(StructType table, StructType draft) {
  boolean isEmpty() {
    return granted().equals(table);
  }

  /** Without the changes to other top-level columns. It asks only about those that change. */
  WiderTypes only(Predicate<String> columns) {
    StructField[] fields = granted().fields().clone();
    for (int i = 0; i < fields.length; i++) {
      if (!fields[i].equals(table.apply(i)) && !columns.test(fields[i].name())) {
        fields[i] = table.apply(i);
      }
    }
    return new WiderTypes(table, new StructType(fields));
  }

  /** The table's schema with the wider types. */
  StructType granted() {
    return (StructType) new Walk(/* grants= */ true).type(table, draft, "");
  }

  /** The table's schema with those fields marked never to widen. */
  StructType refused() {
    return (StructType) new Walk(/* grants= */ false).type(table, draft, "");
  }

  /** Such as "price from BIGINT to DECIMAL(38,18)". */
  String describe() {
    var walk = new Walk(/* grants= */ true);
    var unused = walk.type(table, draft, "");
    return String.join(", ", walk.changes);
  }

  private static final class Walk {
    private final boolean grants;
    private final List<String> changes = new ArrayList<>();

    Walk(boolean grants) {
      this.grants = grants;
    }

    DataType type(DataType type, DataType wider, String path) {
      if (type instanceof StructType struct && wider instanceof StructType other) {
        return new StructType(
            Arrays.stream(struct.fields())
                .map(field -> field(field, other.apply(field.name()).dataType(), path))
                .toArray(StructField[]::new));
      }
      if (type instanceof ArrayType array && wider instanceof ArrayType other) {
        DataType element = type(array.elementType(), other.elementType(), path + ".element");
        return new ArrayType(element, array.containsNull());
      }
      if (type instanceof MapType map && wider instanceof MapType other) {
        DataType value = type(map.valueType(), other.valueType(), path + ".value");
        return new MapType(map.keyType(), value, map.valueContainsNull());
      }
      if (!type.equals(wider)) {
        changes.add("%s from %s to %s".formatted(path.substring(1), type.sql(), wider.sql()));
      }
      return grants ? wider : type;
    }

    private StructField field(StructField field, DataType wider, String parent) {
      int before = changes.size();
      DataType type = type(field.dataType(), wider, parent + "." + field.name());
      var metadata = new MetadataBuilder().withMetadata(field.metadata());
      // A field inside has been marked already, and its siblings stay free.
      if (!grants && changes.size() > before && type.equals(field.dataType())) {
        metadata.putBoolean(Schemas.FIXED_TYPE, true);
      }
      return new StructField(field.name(), type, field.nullable(), metadata.build());
    }
  }
}
