package io.kelpline.tables.parquet;

import com.google.common.primitives.Longs;
import io.kelpline.core.KelplineException;
import io.kelpline.core.store.Location;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableLayout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Spark reads a data file by its columns' names. A table may know them by their ids. */
public final class FieldIds {
  private static final String ID = "parquet.field.id";
  private static final String INNER_IDS = "kelpline.innerIds";

  private FieldIds() {}

  /**
   * The metadata of a field that is found in a file by its id alone.
   *
   * @param innerIds of the elements, keys and values in its type, outermost first, but for those in
   *     a struct's fields
   */
  public static Metadata identifying(int id, List<Integer> innerIds) {
    return new MetadataBuilder()
        .putLong(ID, id)
        .putLongArray(INNER_IDS, Longs.toArray(innerIds))
        .build();
  }

  private static boolean areIdentified(StructType fields) {
    return !fields.isEmpty() && fields.apply(0).metadata().contains(INNER_IDS);
  }

  /** The wanted columns, those that are found by id under the names that a file has for them. */
  static StructType namedAsIn(MessageType file, StructType wanted, Object fileName) {
    if (!areIdentified(wanted)) {
      return wanted;
    }
    Map<Integer, String> names = new HashMap<>();
    addNames(file, names);
    if (names.isEmpty()) {
      throw new KelplineException(
          "The data file %s has no field ids, as an imported one may lack them. Have Spark write it again, with rewrite_data_files and its option rewrite-all, and try again."
              .formatted(fileName));
    }
    return (StructType) renamed(wanted, names);
  }

  private static DataType renamed(DataType type, Map<Integer, String> names) {
    if (type instanceof StructType struct) {
      List<StructField> fields = new ArrayList<>();
      for (StructField field : struct.fields()) {
        int id = (int) field.metadata().getLong(ID);
        String name = names.getOrDefault(id, "\0absent " + id);
        fields.add(DataTypes.createStructField(name, renamed(field.dataType(), names), true));
      }
      return DataTypes.createStructType(fields);
    }
    if (type instanceof MapType map) {
      return new MapType(renamed(map.keyType(), names), renamed(map.valueType(), names), true);
    }
    return type instanceof ArrayType array
        ? new ArrayType(renamed(array.elementType(), names), true)
        : type;
  }

  /** Spark gives ids to a struct's fields alone. */
  static MessageType withInnerIds(MessageType stored, StructType schema) {
    return areIdentified(schema)
        ? new MessageType(stored.getName(), fieldsWithInnerIds(stored, schema))
        : stored;
  }

  private static List<Type> fieldsWithInnerIds(GroupType stored, StructType struct) {
    List<Type> fields = new ArrayList<>();
    for (int i = 0; i < struct.size(); i++) {
      StructField field = struct.apply(i);
      var ids = Arrays.stream(field.metadata().getLongArray(INNER_IDS)).iterator();
      fields.add(withInnerIds(stored.getType(i), field.dataType(), ids));
    }
    return fields;
  }

  private static Type withInnerIds(Type stored, DataType type, PrimitiveIterator.OfLong ids) {
    if (stored.isPrimitive()) {
      return stored;
    }
    GroupType group = stored.asGroupType();
    if (type instanceof StructType struct) {
      return group.withNewFields(fieldsWithInnerIds(group, struct));
    }
    List<DataType> parts =
        type instanceof MapType map
            ? List.of(map.keyType(), map.valueType())
            : List.of(((ArrayType) type).elementType());
    GroupType repeated = group.getType(0).asGroupType();
    List<Type> inner = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      Type part = repeated.getType(i).withId((int) ids.nextLong());
      inner.add(withInnerIds(part, parts.get(i), ids));
    }
    return group.withNewFields(repeated.withNewFields(inner));
  }

  /** Whether a file has one of the table's columns under another name, so that it reads as null. */
  public static boolean hidesAColumn(
      DataFile file, Location table, Configuration hadoop, TableLayout layout) throws IOException {
    if (!layout.mapsColumns()
        || DataFile.isOwn(file.path())
        || areIdentified(layout.fileSchema())) {
      return false;
    }
    Map<Integer, String> expected = new HashMap<>();
    Map<Integer, String> found = new HashMap<>();
    addNames(ParquetShape.of(layout.fileSchema()).whole(), expected);
    try (var reader = ParquetFileReader.open(HadoopInputFile.fromPath(file.in(table), hadoop))) {
      addNames(reader.getFileMetaData().getSchema(), found);
    }
    return found.entrySet().stream()
        .anyMatch(
            field ->
                !field
                    .getValue()
                    .equalsIgnoreCase(expected.getOrDefault(field.getKey(), field.getValue())));
  }

  private static void addNames(Type type, Map<Integer, String> byId) {
    if (type.getId() != null) {
      byId.put(type.getId().intValue(), type.getName());
    }
    if (!type.isPrimitive()) {
      type.asGroupType().getFields().forEach(field -> addNames(field, byId));
    }
  }
}
