package io.kelpline.tables.iceberg;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kelpline.core.UsageException;
import io.kelpline.formats.OwnColumns;
import io.kelpline.formats.Schemas;
import io.kelpline.tables.PartitionTerm;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Between the entries of {@code partitionBy} and Iceberg's partition specs. */
final class PartitionSpecs {

  private static final Pattern TRANSFORM = Pattern.compile("(\\w+)(?:\\[(\\d+)])?");

  private PartitionSpecs() {}

  static Transform<?, ?> transformOf(PartitionTerm term) {
    return Transforms.fromString(
        term.transform() + (term.width() == 0 ? "" : "[" + term.width() + "]"));
  }

  /** A field that has been dropped from a spec may stay in it, and is always null. */
  static List<PartitionField> liveFields(PartitionSpec spec) {
    return spec.fields().stream().filter(field -> !field.transform().isVoid()).toList();
  }

  /** Equal for two specs that divide rows in the same way. */
  static String signature(PartitionSpec spec) {
    return signature(
        liveFields(spec).stream().map(field -> signature(field.sourceId(), field.transform())));
  }

  static String signature(Stream<String> ofFields) {
    return ofFields.collect(Collectors.joining(","));
  }

  static String signature(int sourceId, Transform<?, ?> transform) {
    return sourceId + ":" + transform;
  }

  /** Without those on nested fields, for which a table is refused. */
  static List<PartitionTerm> termsOf(
      PartitionSpec spec, Types.StructType columns, StructType schema) {
    List<PartitionTerm> terms = new ArrayList<>();
    for (PartitionField field : liveFields(spec)) {
      Types.NestedField source = columns.field(field.sourceId());
      Matcher transform = TRANSFORM.matcher(field.transform().toString());
      if (source != null && transform.matches()) {
        int width = transform.group(2) == null ? 0 : Integer.parseInt(transform.group(2));
        terms.add(
            new PartitionTerm(
                transform.group(1), width, schema.apply(columns.fields().indexOf(source)).name()));
      }
    }
    return terms;
  }

  static List<PartitionTerm> parse(List<String> entries) {
    List<PartitionTerm> terms = new ArrayList<>();
    Set<String> kinds = new HashSet<>();
    for (String entry : entries) {
      PartitionTerm term = PartitionTerm.parse(entry);
      if (term.isIdentity() && entry.matches("(?is)(bucket|truncate)\\(.*")) {
        throw new UsageException(
            "Cannot partition by %s: give a number above 0 and a column, as in bucket(16, id)."
                .formatted(entry));
      }
      if (!kinds.add(
          (term.isOfTime() ? "time" : term.transform()) + " " + Schemas.key(term.column()))) {
        throw new UsageException(
            "partitionBy has %s beside another of its kind for that column. Keep the finer one."
                .formatted(entry));
      }
      terms.add(term);
    }
    return terms;
  }

  /** The columns of a table without rows, once it has these terms in place of its own. */
  static StructType columnsFor(
      List<PartitionTerm> terms, IcebergLayout table, StructType declared) {
    List<StructField> columns = new ArrayList<>();
    for (StructField column : table.schema().fields()) {
      if (Schemas.isOwn(column.name())
          || termsOn(column.name(), table.partitionTerms()).isEmpty()) {
        columns.add(column);
      } else {
        newColumn(column.name(), terms, declared).ifPresent(columns::add);
      }
    }
    StructType all = DataTypes.createStructType(columns);
    for (PartitionTerm term : terms) {
      if (Schemas.column(all, term.column()).isEmpty()) {
        all = newColumn(term.column(), terms, declared).map(all::add).orElse(all);
      }
      Schemas.column(all, term.column()).ifPresent(column -> requireFit(term, column));
    }
    return all;
  }

  /** Empty if the files are to decide its type, or nothing needs it. */
  private static Optional<StructField> newColumn(
      String name, List<PartitionTerm> terms, StructType declared) {
    List<PartitionTerm> own = termsOn(name, terms);
    Optional<StructField> typed = Schemas.column(declared, name);
    if (typed.isPresent() || own.stream().allMatch(term -> term.width() > 0)) {
      return typed;
    }
    DataType type =
        own.stream().anyMatch(PartitionTerm::isOfTime)
            ? DataTypes.TimestampType
            : DataTypes.StringType;
    return Optional.of(DataTypes.createStructField(name, type, /* nullable= */ true));
  }

  private static List<PartitionTerm> termsOn(String column, List<PartitionTerm> terms) {
    return terms.stream()
        .filter(term -> Schemas.key(term.column()).equals(Schemas.key(column)))
        .toList();
  }

  private static void requireFit(PartitionTerm term, StructField column) {
    if (Schemas.isOwn(column.name())
        && !(term.isOfTime() && column.name().equals(OwnColumns.INGESTED_AT))) {
      throw new UsageException(
          "Cannot partition by %s: choose a column of the files, or a time such as day(_ingested_at)."
              .formatted(term));
    }
    if (!fits(term, column.dataType())) {
      throw new UsageException(
          "Cannot partition by %s, as that column is %s. Choose another, or give it another type in schemaHints."
              .formatted(term, column.dataType().sql()));
    }
  }

  private static boolean fits(PartitionTerm term, DataType type) {
    return type instanceof AtomicType
        && !type.equals(DataTypes.BinaryType)
        && transformOf(term).canTransform(SparkTypes.toSingle(type));
  }

  /** A column is text where the files suggest a type that its transform does not take. */
  static StructType transformable(StructType wanted, List<PartitionTerm> terms) {
    StructField[] columns = wanted.fields().clone();
    for (PartitionTerm term : terms) {
      Schemas.column(wanted, term.column())
          .filter(column -> !Schemas.isFixed(column) && !fits(term, column.dataType()))
          .ifPresent(
              column ->
                  columns[wanted.fieldIndex(column.name())] =
                      column.copy(
                          column.name(),
                          DataTypes.StringType,
                          column.nullable(),
                          column.metadata()));
    }
    return new StructType(columns);
  }

  /** The spec for a layout. Fields that one of a table's specs has already keep their ids. */
  static PartitionSpec specFor(
      IcebergLayout layout, Schema schema, List<PartitionSpec> known, int lastFieldId) {
    Map<String, Integer> ids = new HashMap<>();
    known.forEach(
        spec ->
            spec.fields()
                .forEach(
                    field ->
                        ids.put(signature(field.sourceId(), field.transform()), field.fieldId())));
    int lastId = lastFieldId;
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("spec-id", 0);
    ArrayNode fields = json.putArray("fields");
    for (PartitionTerm term : layout.partitionTerms()) {
      Types.NestedField source = layout.field(term.column()).orElse(null);
      if (source != null) {
        Integer id = ids.get(signature(source.fieldId(), transformOf(term)));
        fields
            .addObject()
            .put("source-id", source.fieldId())
            .put("field-id", id == null ? ++lastId : id)
            .put("name", nameOf(term, source.name(), schema))
            .put("transform", transformOf(term).toString());
      }
    }
    return PartitionSpecParser.fromJson(schema, json.toString());
  }

  private static String nameOf(PartitionTerm term, String source, Schema schema) {
    if (term.isIdentity()) {
      return source;
    }
    var name = new StringBuilder(source + "_" + term.transform());
    while (schema.caseInsensitiveFindField(name.toString()) != null) {
      name.append('_');
    }
    return name.toString();
  }
}
