package io.kelpline.tables.iceberg;

import io.kelpline.core.KelplineException;
import io.kelpline.core.store.Location;
import io.kelpline.formats.OwnColumns;
import io.kelpline.formats.Schemas;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.transforms.UnknownTransform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** What Iceberg asks of a writer. Each rule is honoured or refused by name. */
final class IcebergRules {

  private IcebergRules() {}

  /** Refuses a table with rules that Kelpline could break, and names them all. */
  static void requireWritable(Location location, IcebergState state) {
    TableMetadata table = state.metadata();
    state.store().requireOwn(table);
    if (table.formatVersion() == 1) {
      throw new KelplineException(
          "Kelpline cannot write to %s, which has Iceberg's format version 1. Set its property format-version to 2."
              .formatted(location));
    }
    List<String> problems = new ArrayList<>();
    if (table.formatVersion() > 3) {
      problems.add("it has format version " + table.formatVersion());
    }
    if (table.properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)) {
      problems.add("it has " + TableProperties.ENCRYPTION_TABLE_KEY);
    }
    String format = table.property(TableProperties.DEFAULT_FILE_FORMAT, "parquet");
    if (!format.equalsIgnoreCase("parquet")) {
      problems.add("it has %s=%s".formatted(TableProperties.DEFAULT_FILE_FORMAT, format));
    }
    for (PartitionField field : PartitionSpecs.liveFields(table.spec())) {
      Types.NestedField source = table.schema().asStruct().field(field.sourceId());
      if (source == null
          || source.type().typeId() == Type.TypeID.BINARY
          || field.transform() instanceof UnknownTransform) {
        problems.add(
            "its partition field %s is nested, binary or of an unknown kind"
                .formatted(field.name()));
      }
    }
    checkColumns(table.schema(), problems);
    if (!problems.isEmpty()) {
      throw new KelplineException(
          "Kelpline cannot write to %s: %s. Drop that from the table, or load into another table."
              .formatted(location, String.join("; ", problems)));
    }
  }

  private static void checkColumns(Schema schema, List<String> problems) {
    Set<String> names = new HashSet<>();
    for (Types.NestedField column : schema.columns()) {
      Set<String> faults = new TreeSet<>();
      if (!names.add(Schemas.key(column.name()))) {
        faults.add("differs from another in letter case alone");
      }
      Schemas.column(OwnColumns.ALL, column.name())
          .filter(
              own ->
                  !own.name().equals(column.name())
                      || !SparkTypes.toSingle(own.dataType()).equals(column.type()))
          .ifPresent(own -> faults.add("has the name of one of Kelpline's own columns"));
      checkField(column, faults);
      faults.forEach(fault -> problems.add("its column %s %s".formatted(column.name(), fault)));
    }
  }

  private static void checkField(Types.NestedField field, Set<String> faults) {
    Type type = field.type();
    if (field.initialDefault() != null || field.writeDefault() != null) {
      faults.add("has a default");
    }
    if (!type.isNestedType()) {
      if (!SparkTypes.has(type)) {
        faults.add("has the type " + type);
      }
      return;
    }
    for (Types.NestedField inner : type.asNestedType().fields()) {
      if (inner.isRequired()
          && !(type.isMapType() && type.asMapType().keyId() == inner.fieldId())) {
        faults.add("has a nested NOT NULL");
      }
      checkField(inner, faults);
    }
  }

  static void requireRowsRemovable(Location table, IcebergLayout layout) {
    if (layout.given().tracksRows()) {
      throw new KelplineException(
          "Kelpline has to replace or remove rows in %s, and cannot keep the row ids of Iceberg's format version 3. Load into a table of version 2."
              .formatted(table));
    }
  }
}
