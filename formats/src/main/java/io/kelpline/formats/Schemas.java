package io.kelpline.formats;

import io.kelpline.core.options.Options;
import io.kelpline.formats.grid.ColumnNames;
import io.kelpline.formats.row.FolderColumns;
import io.kelpline.formats.schema.ColumnTree;
import io.kelpline.formats.schema.Conflicts;
import io.kelpline.formats.schema.Names;
import io.kelpline.formats.schema.SchemaRules;
import io.kelpline.formats.schema.Types;
import io.kelpline.formats.schema.XmlShapes;
import io.kelpline.formats.text.BinaryFileReader;
import io.kelpline.formats.text.LineReader;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The table's schema at its start, and after each batch. */
public final class Schemas {
  /**
   * A key of field metadata. Where it is true, the field is as if hinted with its own type: it
   * never widens, and what does not fit is rescued.
   */
  public static final String FIXED_TYPE = "kelpline.fixedType";

  /**
   * A column that has another type than {@code schema} or {@code schemaHints} gives it.
   *
   * @param column its dotted path, quoted as in DDL
   */
  public record Conflict(String column, DataType actual, DataType declared) {}

  private Schemas() {}

  /** Each place, at any depth, where the options declare another type than the table has. */
  public static List<Conflict> conflicts(StructType table, Options options) {
    return Conflicts.between(table, SchemaRules.of(options));
  }

  /** Whether the files in a folder, given relative to SOURCE, get the column from its path. */
  public static boolean folderGives(String folder, String column) {
    return FolderColumns.gives(folder + "/", column);
  }

  /** The columns that a file, given relative to SOURCE, gets from its folders. */
  public static List<String> folderColumns(String file) {
    return FolderColumns.names(file);
  }

  /** The column that an option names, in any letter case. */
  public static Optional<StructField> column(StructType schema, String name) {
    int at = Types.indexOf(schema, name);
    return at < 0 ? Optional.empty() : Optional.of(schema.apply(at));
  }

  /** Equal for two names of the same column. */
  public static String key(String name) {
    return Names.key(name);
  }

  /** Whether Kelpline keeps the name for a column of its own. */
  public static boolean isOwn(String name) {
    return Names.isOwn(name);
  }

  /** Whether a field is marked with {@link #FIXED_TYPE}. */
  public static boolean isFixed(StructField field) {
    return Types.isFixed(field);
  }

  /** Whether a table's column can have the type. */
  public static boolean isStorable(DataType type) {
    return Types.isStorable(type);
  }

  /** The schema of a new table. */
  public static StructType initial(Options options) {
    return withDeclared(OwnColumns.SCHEMA, options);
  }

  /** The schema that any first file would give, if the format decides its columns. */
  public static Optional<StructType> fixedBy(Format format, Options options) {
    return Optional.ofNullable(
            Map.of(Format.TEXT, LineReader.SCHEMA, Format.BINARY_FILE, BinaryFileReader.SCHEMA)
                .get(format))
        .map(
            columns ->
                merge(initial(options), List.of(columns), options, format, Phase.FIRST_BATCH));
  }

  /** A type without the metadata of its fields, at any depth. */
  public static DataType withoutMetadata(DataType type) {
    if (type instanceof StructType struct) {
      return Types.struct(
          List.of(struct.fieldNames()),
          Arrays.stream(struct.fields()).map(field -> withoutMetadata(field.dataType())).toList());
    } else if (type instanceof ArrayType array) {
      return new ArrayType(withoutMetadata(array.elementType()), array.containsNull());
    } else if (type instanceof MapType map) {
      return new MapType(
          withoutMetadata(map.keyType()),
          withoutMetadata(map.valueType()),
          map.valueContainsNull());
    }
    return type;
  }

  /** A table's schema with the columns of {@code schema} and {@code schemaHints}. */
  public static StructType withDeclared(StructType table, Options options) {
    return ColumnTree.growing(table, SchemaRules.of(options), Phase.LATER).toSchema();
  }

  /**
   * The table's schema, widened for a batch's files. Existing fields keep their place and metadata
   * and change only by Delta's type widenings; new ones are nullable and follow in the order given.
   */
  public static StructType merge(
      StructType table, List<StructType> wanted, Options options, Format format, Phase phase) {
    return merge(table, wanted, options, format, phase, ColumnChoice.ALL);
  }

  /** For the source of a query, whose schema stands in for the table's. */
  public static StructType merge(
      StructType table,
      List<StructType> wanted,
      Options options,
      Format format,
      Phase phase,
      ColumnChoice choice) {
    ColumnTree tree =
        ColumnTree.growing(table, SchemaRules.of(options, choice), phase).findingMaps(format);
    for (StructType schema : new LinkedHashSet<>(wanted)) {
      StructType data = Types.withoutOwnColumns(schema);
      if (format == Format.XML) {
        new XmlShapes(options).merge(tree.root(), data);
      } else {
        tree.root().want(format == Format.CSV ? ColumnNames.spelledAsIn(tree.root(), data) : data);
      }
      tree.afterRecord();
    }
    tree.findMaps();
    return tree.toSchema();
  }
}
