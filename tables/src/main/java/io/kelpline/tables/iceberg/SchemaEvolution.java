package io.kelpline.tables.iceberg;

import io.kelpline.formats.Schemas;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One change of a table's columns. Fields that exist keep their ids, and new ones get the next. */
final class SchemaEvolution {

  private final ColumnNotes notesBefore;
  private final ColumnNotes notes = ColumnNotes.none();
  private final boolean replacesFields;
  // Iceberg tells fields apart by their dotted paths, in any letter case.
  private final Set<String> takenPaths = new HashSet<>();
  private final Types.StructType columns;
  private int lastId;

  /**
   * Works it out.
   *
   * @param replacesFields whether a field whose type Iceberg cannot promote becomes a new one. If
   *     not, the result is a draft that no table with the old type may be given
   */
  SchemaEvolution(IcebergLayout before, StructType wanted, boolean replacesFields) {
    this.replacesFields = replacesFields;
    notesBefore = ColumnNotes.in(before.properties());
    lastId = before.lastColumnId();
    TypeUtil.indexByName(before.columns()).keySet().forEach(this::take);
    before.partitionNames().forEach(this::take);
    columns = struct(before.columns(), wanted, "");
  }

  Types.StructType columns() {
    return columns;
  }

  int lastId() {
    return lastId;
  }

  ColumnNotes notes() {
    return notes;
  }

  private Types.StructType struct(
      Types.@Nullable StructType old, StructType wanted, String prefix) {
    Map<String, Types.NestedField> known = new HashMap<>();
    for (Types.NestedField field : old == null ? List.<Types.NestedField>of() : old.fields()) {
      known.put(notesBefore.sourceNames().getOrDefault(prefix + field.name(), field.name()), field);
    }
    List<Types.NestedField> fields = new ArrayList<>();
    for (StructField field : wanted.fields()) {
      fields.add(field(known.get(field.name()), field, prefix));
    }
    return Types.StructType.of(fields);
  }

  private Types.NestedField field(
      Types.@Nullable NestedField old, StructField wanted, String prefix) {
    String name = old == null ? freeName(prefix, wanted) : old.name();
    String path = prefix + name;
    if (!name.equals(wanted.name())) {
      notes.sourceNames().put(path, wanted.name());
    }
    if (Schemas.isFixed(wanted) || notesBefore.fixed().contains(path)) {
      notes.fixed().add(path);
    }
    Types.NestedField.Builder field =
        old == null
            ? Types.NestedField.optional(name).withDoc(wanted.getComment().getOrElse(() -> null))
            : Types.NestedField.from(old);
    Type kept = old != null && keepsId(old.type(), wanted.dataType()) ? old.type() : null;
    if (kept == null) {
      field.withId(++lastId);
    }
    return field.ofType(type(kept, wanted.dataType(), path + ".")).build();
  }

  /** An element, key or value cannot be replaced without the field that holds it. */
  private boolean keepsId(Type old, DataType wanted) {
    if (wanted instanceof StructType) {
      return old.isStructType();
    }
    if (wanted instanceof ArrayType array) {
      return old.isListType() && keepsId(old.asListType().elementType(), array.elementType());
    }
    if (wanted instanceof MapType map) {
      return old.isMapType()
          && keepsId(old.asMapType().valueType(), map.valueType())
          && keepsId(old.asMapType().keyType(), map.keyType());
    }
    return old.isPrimitiveType()
        && (!replacesFields
            || TypeUtil.isPromotionAllowed(old, SparkTypes.toSingle(wanted).asPrimitiveType()));
  }

  private Type type(@Nullable Type old, DataType wanted, String prefix) {
    if (wanted instanceof StructType struct) {
      return struct((Types.StructType) old, struct, prefix);
    }
    if (wanted instanceof ArrayType array) {
      Types.NestedField element = part(old, 0, array.elementType(), prefix + "element");
      return Types.ListType.ofOptional(element.fieldId(), element.type());
    }
    if (wanted instanceof MapType map) {
      Types.NestedField key = part(old, 0, map.keyType(), prefix + "key");
      Types.NestedField value = part(old, 1, map.valueType(), prefix + "value");
      return Types.MapType.ofOptional(key.fieldId(), value.fieldId(), key.type(), value.type());
    }
    return SparkTypes.toSingle(wanted);
  }

  private Types.NestedField part(@Nullable Type oldWhole, int place, DataType wanted, String path) {
    Types.NestedField old = oldWhole == null ? null : oldWhole.asNestedType().fields().get(place);
    int id = old == null ? ++lastId : old.fieldId();
    return Types.NestedField.optional(
        id, path, type(old == null ? null : old.type(), wanted, path + "."));
  }

  /** Spark cannot select a column that is named like one of Iceberg's own, such as _deleted. */
  private String freeName(String prefix, StructField field) {
    String name = field.name();
    while (MetadataColumns.isMetadataColumn(lowerCase(prefix + name))
        || paths(prefix + name, field.dataType())
            .map(SchemaEvolution::lowerCase)
            .anyMatch(takenPaths::contains)) {
      name = (name.startsWith("_") ? "_source" : "_source_") + name;
    }
    paths(prefix + name, field.dataType()).forEach(this::take);
    return name;
  }

  /** A field's own path, with those of its elements, keys and values. */
  private static Stream<String> paths(String path, DataType type) {
    Stream<String> inner = Stream.empty();
    if (type instanceof ArrayType array) {
      inner = paths(path + ".element", array.elementType());
    } else if (type instanceof MapType map) {
      inner =
          Stream.concat(
              paths(path + ".key", map.keyType()), paths(path + ".value", map.valueType()));
    }
    return Stream.concat(Stream.of(path), inner);
  }

  private void take(String path) {
    takenPaths.add(lowerCase(path));
  }

  private static String lowerCase(String path) {
    return path.toLowerCase(Locale.ROOT);
  }
}
