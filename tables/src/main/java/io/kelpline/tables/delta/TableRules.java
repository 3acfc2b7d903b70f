package io.kelpline.tables.delta;

import io.delta.kernel.exceptions.KernelException;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.tablefeatures.TableFeatures;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.store.Location;
import io.kelpline.formats.OwnColumns;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;

/**
 * The rules that Delta's protocol sets for writers. Each is honoured or refused by name. Kernel's
 * own check is not enough: it leaves the content of data files to its caller.
 */
final class TableRules {
  private static final String CHANGE_DATA_FEED = "delta.enableChangeDataFeed";
  private static final String ROW_TRACKING = "delta.enableRowTracking";
  private static final String CONSTRAINT = "delta.constraints.";

  /** Any other feature is refused, so one that Kernel learns later is not taken on unseen. */
  private static final Set<String> KNOWN_FEATURES =
      Set.of(
          "appendOnly",
          "changeDataFeed",
          "checkpointProtection",
          "columnMapping",
          "deletionVectors",
          "domainMetadata",
          "inCommitTimestamp",
          "rowTracking",
          "timestampNtz",
          "typeWidening",
          "typeWidening-preview",
          "v2Checkpoint",
          "vacuumProtocolCheck",
          "variantShredding",
          "variantShredding-preview",
          "variantType",
          "variantType-preview",
          // These ask nothing until a column or a property uses them, which is refused below.
          "allowColumnDefaults",
          "checkConstraints",
          "generatedColumns",
          "identityColumns",
          "invariants");

  private static final Map<String, String> REFUSED_PROPERTIES =
      Map.of(
          "delta.checkpoint.writeStatsAsJson", "false",
          "delta.checkpoint.writeStatsAsStruct", "true",
          "delta.rowTrackingSuspended", "true");

  private static final Map<String, String> REFUSED_FIELD_METADATA =
      Map.of(
          "delta.invariants", "an invariant (delta.invariants)",
          "delta.generationExpression", "a generation expression (generatedColumns)",
          "delta.identity.start", "an identity (identityColumns)",
          "CURRENT_DEFAULT", "a DEFAULT (allowColumnDefaults)",
          "__CHAR_VARCHAR_TYPE_STRING", "a CHAR or VARCHAR length");

  private static final List<String> CHANGE_DATA_COLUMNS =
      List.of("_change_type", "_commit_version", "_commit_timestamp");

  private TableRules() {}

  /** Refuses a table with rules that Kelpline could break, and names them all. */
  static void requireWritable(Location table, DeltaState version) {
    DeltaLayout layout = version.layout();
    SnapshotImpl snapshot = version.snapshot();
    List<String> problems = new ArrayList<>();
    for (String feature : new TreeSet<>(snapshot.getProtocol().getWriterFeatures())) {
      if (!KNOWN_FEATURES.contains(feature)) {
        problems.add("it has the feature " + feature);
      }
    }
    for (String property : new TreeSet<>(layout.properties().keySet())) {
      checkProperty(property, layout.properties().getOrDefault(property, ""), problems);
    }
    for (StructField column : layout.schema().fields()) {
      Set<String> faults = new TreeSet<>();
      checkColumn(column, layout, faults);
      faults.forEach(fault -> problems.add("its column %s %s".formatted(column.name(), fault)));
    }
    if (problems.isEmpty()) {
      try {
        TableFeatures.validateKernelCanWriteToTable(
            snapshot.getProtocol(), snapshot.getMetadata(), snapshot.getPath());
        return;
      } catch (KernelException e) {
        problems.add(Outages.describe(e));
      }
    }
    throw new KelplineException(
        "Kelpline cannot write to %s: %s. Drop that from the table, or load into another table."
            .formatted(table, String.join("; ", problems)));
  }

  private static void checkProperty(String name, String value, List<String> problems) {
    if (name.startsWith(CONSTRAINT)) {
      problems.add("it has the CHECK constraint " + name.substring(CONSTRAINT.length()));
    } else if (name.equals("delta.universalFormat.enabledFormats") && !value.isBlank()) {
      problems.add("it has UniForm (%s=%s)".formatted(name, value));
    } else if (value.equalsIgnoreCase(REFUSED_PROPERTIES.get(name))) {
      problems.add("it has %s=%s".formatted(name, value));
    }
  }

  private static void checkColumn(StructField column, DeltaLayout layout, Set<String> faults) {
    DataType type = column.dataType();
    boolean isPartition = layout.partitionColumns().contains(column.name());
    if (isPartition && !DeltaPartitions.supports(type) && !(type instanceof TimestampNTZType)) {
      faults.add("is a partition column of type " + type.simpleString());
    }
    SchemaChange.field(OwnColumns.ALL, column.name())
        .filter(
            own -> !own.name().equals(column.name()) || !own.dataType().equals(type) || isPartition)
        .ifPresent(own -> faults.add("has the name of one of Kelpline's own columns"));
    if (!layout.mapsColumns() && !ColumnMapping.physicalName(column).equals(column.name())) {
      faults.add("has a physical name, although columnMapping is off");
    }
    checkField(column, faults);
  }

  private static void checkField(StructField field, Set<String> faults) {
    REFUSED_FIELD_METADATA.forEach(
        (key, rule) -> {
          if (field.metadata().contains(key)) {
            faults.add("has " + rule);
          }
        });
    checkInside(field.dataType(), faults);
  }

  private static void checkInside(DataType type, Set<String> faults) {
    boolean takesNulls = true;
    if (type instanceof StructType struct) {
      for (StructField field : struct.fields()) {
        takesNulls &= field.nullable();
        checkField(field, faults);
      }
    } else if (type instanceof ArrayType array) {
      takesNulls = array.containsNull();
      checkInside(array.elementType(), faults);
    } else if (type instanceof MapType map) {
      takesNulls = map.valueContainsNull();
      checkInside(map.keyType(), faults);
      checkInside(map.valueType(), faults);
    }
    if (!takesNulls) {
      faults.add("has a nested NOT NULL");
    }
  }

  /** Refuses, before any work, settings under which rows would have to leave such a table. */
  static void requireRowsRemovable(Location table, DeltaLayout layout) {
    for (String property : List.of("delta.appendOnly", CHANGE_DATA_FEED, ROW_TRACKING)) {
      if (layout.isOn(property)) {
        throw new KelplineException(
            "Kelpline has to replace or remove rows in %s, and cannot while it has %s=true. Unset that table property."
                .formatted(table, property));
      }
    }
  }

  /** Whether rows may be copied to other data files, where they would get new row ids. */
  static boolean letsRowsMove(DeltaLayout layout) {
    return !layout.isOn(ROW_TRACKING);
  }

  /** Refuses a column with which the table's change data feed could no longer be read. */
  static void requireNamesFree(DeltaLayout layout, StructType wider) {
    for (String name : CHANGE_DATA_COLUMNS) {
      if (layout.isOn(CHANGE_DATA_FEED) && SchemaChange.field(wider, name).isPresent()) {
        throw new KelplineException(
            "The table cannot take the column %s while it has %s=true, which reserves that name. Unset that table property, or leave the file out with the option exclude."
                .formatted(name, CHANGE_DATA_FEED));
      }
    }
  }
}
