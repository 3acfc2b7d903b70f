package io.kelpline.formats.schema;

import io.kelpline.formats.Schemas.Conflict;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Finds the places where a table has another type than the user declared. */
public final class Conflicts {
  private final List<Conflict> found = new ArrayList<>();

  private Conflicts() {}

  public static List<Conflict> between(StructType table, SchemaRules rules) {
    Conflicts conflicts = new Conflicts();
    conflicts.compare("", table, rules.declared());
    rules.open().forEach(hint -> conflicts.follow("", table, hint));
    return List.copyOf(conflicts.found);
  }

  private void follow(String path, DataType actual, Hint hint) {
    DataType part = hint.path().isEmpty() ? null : hint.partOf(actual);
    if (part == null) {
      compare(path, actual, hint.nested());
    } else {
      follow(Names.dotted(path, hint.step()), part, hint.rest());
    }
  }

  private void compare(String path, DataType actual, DataType declared) {
    if (actual instanceof StructType struct && declared instanceof StructType given) {
      for (StructField field : given.fields()) {
        int at = Types.indexOf(struct, field.name());
        if (at >= 0) {
          StructField existing = struct.fields()[at];
          compare(Names.dotted(path, existing.name()), existing.dataType(), field.dataType());
        }
      }
    } else if (actual instanceof ArrayType array && declared instanceof ArrayType given) {
      compare(Names.dotted(path, Hint.ELEMENT), array.elementType(), given.elementType());
    } else if (actual instanceof MapType map && declared instanceof MapType given) {
      compare(Names.dotted(path, Hint.KEY), map.keyType(), given.keyType());
      compare(Names.dotted(path, Hint.VALUE), map.valueType(), given.valueType());
    } else if (!actual.equals(declared)) {
      found.add(new Conflict(path, actual, declared));
    }
  }
}
