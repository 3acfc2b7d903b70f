package io.kelpline.tables.delta;

import io.kelpline.core.UsageException;
import io.kelpline.tables.Widening;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.jspecify.annotations.Nullable;

/** Changes columns' types without Delta's type widening, which shuts some readers out. */
final class TypeChange {
  private static final String TYPE_WIDENING = "delta.enableTypeWidening";
  private static final String HISTORY = "delta.typeChanges";

  private final boolean keepsHistory;

  private TypeChange(boolean keepsHistory) {
    this.keepsHistory = keepsHistory;
  }

  /** For new data files, beside old ones that may still have narrower types. */
  static DeltaLayout draft(DeltaLayout before, StructType schema) {
    return new TypeChange(/* keepsHistory= */ true).apply(before, schema);
  }

  /** For a table in which no data file of an earlier type is left. */
  static DeltaLayout rewritten(DeltaLayout before, StructType schema) {
    Optional<StructField> unfit = unfitPartitionColumn(before, schema);
    if (unfit.isPresent()) {
      throw new UsageException(
          "The table is partitioned by %s, which therefore cannot be %s. Choose a text, whole-number, decimal, boolean or date type."
              .formatted(unfit.get().name(), unfit.get().dataType().sql()));
    }
    return new TypeChange(/* keepsHistory= */ false).apply(before, schema);
  }

  static boolean widensInPlace(DeltaLayout layout) {
    return layout.isOn(TYPE_WIDENING);
  }

  static Set<Widening> waysToWiden(DeltaState table, StructType wider, long rewriteLimit)
      throws IOException {
    DeltaLayout layout = table.layout();
    if (unfitPartitionColumn(layout, wider).isPresent()) {
      return Set.of();
    }
    if (widensInPlace(layout)) {
      return Set.of(Widening.IN_PLACE);
    }
    Set<Widening> ways = EnumSet.noneOf(Widening.class);
    var bytes = new AtomicLong();
    table.forEachAction(/* withStats= */ false, add -> bytes.addAndGet(add.getSize()));
    if (bytes.get() < rewriteLimit) {
      ways.add(Widening.REWRITE);
    }
    if (!layout.properties().containsKey(TYPE_WIDENING)) {
      ways.add(Widening.IN_PLACE);
    }
    return ways;
  }

  private static Optional<StructField> unfitPartitionColumn(DeltaLayout layout, StructType schema) {
    return layout.partitionColumns().stream()
        .map(name -> schema.apply(name))
        .filter(f -> !DeltaPartitions.supports(f.dataType()))
        .filter(f -> !(f.dataType() instanceof TimestampNTZType))
        .findFirst();
  }

  /** The fields that exist get their types first, so that widening finds only fields to add. */
  private DeltaLayout apply(DeltaLayout before, StructType schema) {
    StructType existing = existingFields(before.schema(), schema);
    return new DeltaLayout(existing, before.partitionColumns(), before.properties())
        .widenedTo(schema);
  }

  private StructType existingFields(StructType old, StructType wanted) {
    List<StructField> fields = new ArrayList<>();
    for (StructField field : wanted.fields()) {
      if (old.getFieldIndex(field.name()).isDefined()) {
        StructField was = old.apply(field.name());
        var metadata =
            new MetadataBuilder().withMetadata(field.metadata()).withMetadata(was.metadata());
        if (!keepsHistory) {
          metadata.remove(HISTORY);
        }
        DataType type = existingPart(was.dataType(), field.dataType());
        fields.add(new StructField(field.name(), type, was.nullable(), metadata.build()));
      }
    }
    return new StructType(fields.toArray(StructField[]::new));
  }

  private DataType existingPart(@Nullable DataType old, DataType wanted) {
    if (wanted instanceof StructType struct) {
      return existingFields(old instanceof StructType was ? was : new StructType(), struct);
    }
    if (wanted instanceof ArrayType array) {
      DataType element = old instanceof ArrayType was ? was.elementType() : null;
      return new ArrayType(existingPart(element, array.elementType()), true);
    }
    if (wanted instanceof MapType map) {
      MapType was = old instanceof MapType oldMap ? oldMap : null;
      return new MapType(
          existingPart(was == null ? null : was.keyType(), map.keyType()),
          existingPart(was == null ? null : was.valueType(), map.valueType()),
          true);
    }
    return wanted;
  }
}
