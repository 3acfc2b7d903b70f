package io.kelpline.formats.retype;

import io.kelpline.core.UsageException;
import io.kelpline.formats.schema.Hint;
import io.kelpline.formats.schema.Names;
import io.kelpline.formats.schema.Types;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Gives a table's columns the types that a user's DDL names. */
public final class NewTypes {
  private NewTypes() {}

  public static StructType of(StructType table, String ddl) {
    DataType retyped = table;
    for (Hint hint : parse(ddl)) {
      if (Names.isOwn(hint.step())) {
        throw new UsageException(
            "%s is one of Kelpline's own columns, whose types cannot change. Name a column that comes from your files."
                .formatted(hint.step()));
      } else if (!leadsToAColumn(retyped, hint)) {
        throw unknown(table, hint);
      }
      retyped = replace(retyped, hint);
    }
    return (StructType) retyped;
  }

  private static List<Hint> parse(String ddl) {
    try {
      return Hint.parseAll(ddl);
    } catch (IllegalArgumentException e) {
      throw new UsageException(
          "Cannot read '%s' as columns with Delta types. Give each column once, with its new type, and put a name with spaces or dots in backticks: 'amount DECIMAL(12,2), `Ship To` STRING, user.age INT'."
              .formatted(ddl));
    }
  }

  private static boolean leadsToAColumn(DataType type, Hint hint) {
    if (hint.path().isEmpty()) {
      return true;
    }
    DataType part = hint.partOf(type);
    return part != null && leadsToAColumn(part, hint.rest());
  }

  private static DataType replace(DataType type, Hint hint) {
    DataType part = hint.path().isEmpty() ? null : hint.partOf(type);
    if (part == null) {
      return inheriting(type, hint.type());
    }
    DataType replaced = hint.withPart(type, replace(part, hint.rest()));
    // The items of an array or map have no metadata, so the mark goes on the last field.
    return replaced instanceof StructType struct && !passesAField(part, hint.rest())
        ? Types.withField(struct, hint.step(), Types::fixed)
        : replaced;
  }

  private static boolean passesAField(DataType type, Hint hint) {
    DataType part = hint.path().isEmpty() ? null : hint.partOf(type);
    return part != null && (type instanceof StructType || passesAField(part, hint.rest()));
  }

  /** The given type, in which fields that were there keep their spelling and metadata. */
  private static DataType inheriting(DataType old, DataType given) {
    if (given instanceof StructType struct) {
      StructType had = old instanceof StructType fields ? fields : new StructType();
      StructType result = new StructType();
      for (StructField field : struct.fields()) {
        int at = Types.indexOf(had, field.name());
        StructField was = at < 0 ? field : had.fields()[at];
        DataType type = inheriting(was.dataType(), field.dataType());
        result = result.add(was.name(), type, at < 0 || was.nullable(), was.metadata());
      }
      return result;
    } else if (old instanceof ArrayType had && given instanceof ArrayType array) {
      return new ArrayType(inheriting(had.elementType(), array.elementType()), true);
    } else if (old instanceof MapType had && given instanceof MapType map) {
      return new MapType(map.keyType(), inheriting(had.valueType(), map.valueType()), true);
    }
    return given;
  }

  private static UsageException unknown(StructType table, Hint hint) {
    String name = hint.path().stream().reduce("", Names::dotted);
    List<String> known = new ArrayList<>();
    addPaths("", Types.withoutOwnColumns(table), known);
    var distance = LevenshteinDistance.getDefaultInstance();
    String wayOut =
        known.stream()
            .min(Comparator.comparing(path -> distance.apply(gist(name), gist(path))))
            .map("Did you mean %s? "::formatted)
            .orElse("");
    return new UsageException(
        "The table has no column %s. %sTo type a column before it comes, use schemaHints."
            .formatted(name, wayOut));
  }

  /** A path without what is easily forgotten in it. */
  private static String gist(String path) {
    return Names.key(path).replaceAll("`|\\.(?:element|value)(?=\\.)", "");
  }

  private static void addPaths(String path, DataType type, List<String> into) {
    if (type instanceof StructType struct) {
      for (StructField field : struct.fields()) {
        into.add(Names.dotted(path, field.name()));
        addPaths(Names.dotted(path, field.name()), field.dataType(), into);
      }
    } else if (type instanceof ArrayType array) {
      addPaths(Names.dotted(path, Hint.ELEMENT), array.elementType(), into);
    } else if (type instanceof MapType map) {
      addPaths(Names.dotted(path, Hint.VALUE), map.valueType(), into);
    }
  }
}
