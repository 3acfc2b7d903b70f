package io.kelpline.formats.schema;

import io.kelpline.core.options.Options;
import io.kelpline.formats.FormatOptions;
import io.kelpline.formats.FormatOptions.Evolution;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The options that shape the schema, parsed once.
 *
 * @param declared the columns of {@code schema} and {@code schemaHints}; a hint wins
 */
public record SchemaRules(
    StructType schema, StructType declared, Evolution evolution, int maxColumns) {
  public static SchemaRules of(Options options) {
    StructType schema = options.find(FormatOptions.SCHEMA).orElseGet(StructType::new);
    StructType hints = options.find(FormatOptions.SCHEMA_HINTS).orElseGet(StructType::new);
    Map<String, StructField> declared = new LinkedHashMap<>();
    for (StructType columns : List.of(schema, hints)) {
      for (StructField field : columns.fields()) {
        declared.put(Names.key(field.name()), field);
      }
    }
    return new SchemaRules(
        schema,
        new StructType(declared.values().toArray(StructField[]::new)),
        options.get(FormatOptions.SCHEMA_EVOLUTION_MODE),
        options.get(FormatOptions.MAX_COLUMNS));
  }
}
