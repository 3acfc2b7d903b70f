package io.kelpline.tables.iceberg;

import com.google.common.collect.Lists;
import io.kelpline.tables.PartitionTerm;
import io.kelpline.tables.Partitions;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Applies a layout's transforms to rows. A partition is spelled with its spec's signature, so that
 * rows which are copied stay in the spec that they were written under. Its other keys are the
 * places of its values, and a null has none.
 */
final class IcebergPartitions implements Partitions {

  private static final String SPEC = "spec";

  private final String folder;
  private final List<StructField> fields = new ArrayList<>();
  private final List<Integer> positions = new ArrayList<>();
  private final List<Function<Object, ?>> transforms = new ArrayList<>();
  private final String signature;

  @SuppressWarnings("unchecked") // Each is bound to the type of the values that it gets.
  IcebergPartitions(IcebergLayout layout) {
    folder = layout.given().dataFolder();
    List<String> signatures = new ArrayList<>();
    for (PartitionTerm term : layout.partitionTerms()) {
      Types.NestedField source = layout.field(term.column()).orElse(null);
      if (source != null) {
        var transform = (Transform<Object, ?>) PartitionSpecs.transformOf(term);
        DataType result = SparkTypes.ofSingle(transform.getResultType(source.type()));
        fields.add(DataTypes.createStructField(term.column(), result, /* nullable= */ true));
        positions.add(layout.schema().fieldIndex(term.column()));
        transforms.add(
            term.isIdentity() ? Function.identity() : onCatalyst(transform.bind(source.type())));
        signatures.add(PartitionSpecs.signature(source.fieldId(), transform));
      }
    }
    signature = PartitionSpecs.signature(signatures.stream());
  }

  private static Function<Object, Object> onCatalyst(Function<Object, ?> transform) {
    return value -> {
      Object result = transform.apply(plain(value));
      return result instanceof CharSequence text ? UTF8String.fromString(text.toString()) : result;
    };
  }

  private static Object plain(Object catalyst) {
    if (catalyst instanceof Decimal decimal) {
      return decimal.toJavaBigDecimal();
    }
    if (catalyst instanceof byte[] bytes) {
      return ByteBuffer.wrap(bytes);
    }
    return catalyst instanceof UTF8String text ? text.toString() : catalyst;
  }

  String signature() {
    return signature;
  }

  @Override
  public List<StructField> fields() {
    return fields;
  }

  @Override
  public @Nullable Object[] valuesOf(@Nullable Object[] row) {
    @Nullable Object[] values = new Object[positions.size()];
    for (int i = 0; i < values.length; i++) {
      Object source = row[positions.get(i)];
      values[i] = source == null ? null : transforms.get(i).apply(source);
    }
    return values;
  }

  @Override
  public Map<String, String> spelled(@Nullable Object[] values) {
    return spelled(signature, Arrays.asList(values));
  }

  private static Map<String, String> spelled(String signature, List<@Nullable Object> values) {
    if (values.isEmpty()) {
      return Map.of();
    }
    Map<String, String> partition = new HashMap<>(Map.of(SPEC, signature));
    for (int i = 0; i < values.size(); i++) {
      Object value = values.get(i);
      if (value != null) {
        partition.put(Integer.toString(i), plain(value).toString());
      }
    }
    return partition;
  }

  static Map<String, String> spelled(PartitionSpec spec, StructLike stored) {
    List<@Nullable Object> values = new ArrayList<>();
    for (PartitionField field : PartitionSpecs.liveFields(spec)) {
      values.add(stored.get(spec.fields().indexOf(field), Object.class));
    }
    return spelled(PartitionSpecs.signature(spec), values);
  }

  /** The spec that a data file was written under: if several are alike, the table's present one. */
  static PartitionSpec specOf(Map<String, String> partition, TableMetadata table) {
    String wanted = partition.getOrDefault(SPEC, "");
    return Stream.concat(Stream.of(table.spec()), table.specs().stream())
        .filter(spec -> PartitionSpecs.signature(spec).equals(wanted))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("The table has no partitions like " + wanted));
  }

  static StructLike stored(Map<String, String> partition, PartitionSpec spec) {
    var values = new PartitionData(spec.partitionType());
    List<PartitionField> live = PartitionSpecs.liveFields(spec);
    for (int i = 0; i < live.size(); i++) {
      String text = partition.get(Integer.toString(i));
      int place = spec.fields().indexOf(live.get(i));
      if (text != null) {
        values.set(place, parse(text, spec.partitionType().fields().get(place).type()));
      }
    }
    return values;
  }

  /** A value as Iceberg holds it, from its {@code toString}. */
  static Object parse(String text, Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> Boolean.valueOf(text);
      case INTEGER, DATE -> Integer.valueOf(text);
      case LONG, TIMESTAMP -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case DECIMAL -> new BigDecimal(text).setScale(((Types.DecimalType) type).scale());
      default -> text;
    };
  }

  /** Readers take a partition from the manifests, so it needs no folder. */
  @Override
  public String folderOf(Map<String, String> partition) {
    return folder;
  }

  @Override
  public boolean isNull(Map<String, String> partition, String column) {
    int place = Lists.transform(fields, StructField::name).indexOf(column);
    return !partition.containsKey(Integer.toString(place));
  }
}
