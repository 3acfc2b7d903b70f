package io.kelpline.tables.delta;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One widening of a layout, with the metadata that Delta's protocol asks of its writer. */
final class SchemaChange {
  private static final String TYPE_CHANGES = "delta.typeChanges";

  private final DeltaLayout before;
  private final Map<String, String> properties;
  private final boolean mapped;
  private long lastId;

  SchemaChange(DeltaLayout before) {
    this.before = before;
    properties = new HashMap<>(before.properties());
    mapped = before.mapsColumns();
    lastId = Long.parseLong(properties.getOrDefault(ColumnMapping.MAX_ID, "0"));
  }

  static Optional<StructField> field(StructType struct, String name) {
    return Arrays.stream(struct.fields()).filter(f -> f.name().equalsIgnoreCase(name)).findFirst();
  }

  DeltaLayout to(StructType wider) {
    TableRules.requireNamesFree(before, wider);
    StructType schema = struct(before.schema(), wider);
    if (mapped) {
      properties.put(ColumnMapping.MAX_ID, Long.toString(lastId));
    }
    return new DeltaLayout(schema, before.partitionColumns(), properties);
  }

  private StructType struct(@Nullable StructType old, StructType wider) {
    Map<String, StructField> known = new HashMap<>();
    if (old != null) {
      Arrays.stream(old.fields()).forEach(field -> known.put(field.name(), field));
    }
    return new StructType(
        Arrays.stream(wider.fields())
            .map(field -> changed(known.get(field.name()), field))
            .toArray(StructField[]::new));
  }

  private StructField changed(@Nullable StructField old, StructField wider) {
    Metadata kept = old == null ? wider.metadata() : old.metadata();
    var metadata = new MetadataBuilder().withMetadata(kept);
    if (mapped && (old == null || !kept.contains(ColumnMapping.ID))) {
      metadata.putLong(ColumnMapping.ID, ++lastId);
      // Files that exist have the column under its own name.
      metadata.putString(
          ColumnMapping.PHYSICAL_NAME, old == null ? "col-" + UUID.randomUUID() : old.name());
    }
    List<Metadata> changes = new ArrayList<>();
    DataType type = type(old == null ? null : old.dataType(), wider.dataType(), "", changes);
    if (!changes.isEmpty()) {
      if (kept.contains(TYPE_CHANGES)) {
        changes.addAll(0, List.of(kept.getMetadataArray(TYPE_CHANGES)));
      }
      metadata.putMetadataArray(TYPE_CHANGES, changes.toArray(Metadata[]::new));
      properties.put("delta.enableTypeWidening", "true");
    }
    return new StructField(wider.name(), type, old == null || old.nullable(), metadata.build());
  }

  private DataType type(@Nullable DataType old, DataType wider, String at, List<Metadata> changes) {
    if (wider instanceof StructType struct) {
      return struct((StructType) old, struct);
    }
    if (wider instanceof ArrayType array) {
      DataType element = old instanceof ArrayType was ? was.elementType() : null;
      return new ArrayType(type(element, array.elementType(), at + ".element", changes), true);
    }
    if (wider instanceof MapType map) {
      MapType was = (MapType) old;
      return new MapType(
          type(was == null ? null : was.keyType(), map.keyType(), at + ".key", changes),
          type(was == null ? null : was.valueType(), map.valueType(), at + ".value", changes),
          true);
    }
    if (old != null && !old.equals(wider)) {
      var change =
          new MetadataBuilder()
              .putString("fromType", old.typeName())
              .putString("toType", wider.typeName());
      if (!at.isEmpty()) {
        change.putString("fieldPath", at.substring(1));
      }
      changes.add(change.build());
    }
    return wider;
  }
}
