package io.kelpline.engine.keys;

import io.kelpline.core.KelplineException;
import io.kelpline.core.UsageException;
import io.kelpline.core.store.Location;
import io.kelpline.formats.Schemas;
import io.kelpline.tables.RowKeys;
import io.kelpline.tables.TableLayout;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** What an operator cannot ask of a table that has keys. */
public final class KeyedTable {
  private KeyedTable() {}

  /** For a command that would take a file's rows out. */
  public static UsageException refusal(String command) {
    return new UsageException(
        "%s cannot be used with mergeKeys: the rows that a file has replaced are gone, and would not come back. Send a file with the right rows, or load the files into a new table."
            .formatted(command));
  }

  /** Without it, no new row would meet the old one of its key. */
  public static void requireKeyColumns(Location table, TableLayout layout) {
    for (String name : layout.keys().map(KeyedTable::columns).orElse(List.of())) {
      if (!layout.awaitsFirstMerge() && Schemas.column(layout.schema(), name).isEmpty()) {
        throw new KelplineException(
            "The table %s no longer has the column %s, which mergeKeys or sequenceBy names. Give the column that name again, or load into a new table."
                .formatted(table, name));
      }
    }
  }

  private static List<String> columns(RowKeys keys) {
    return Stream.concat(keys.keys().stream(), keys.sequence().stream()).toList();
  }

  /** Refuses types under which two keys could become one, or a row could lose its place. */
  public static void requireKeysKept(TableLayout layout, StructType retyped) {
    for (String name : layout.keys().map(KeyedTable::columns).orElse(List.of())) {
      Optional<DataType> was = Schemas.column(layout.schema(), name).map(StructField::dataType);
      Optional<DataType> is = Schemas.column(retyped, name).map(StructField::dataType);
      if (was.isPresent() && is.isPresent() && !holdsEveryValue(is.get(), was.get())) {
        throw new UsageException(
            "retype cannot make %s a %s: mergeKeys or sequenceBy names it, so a whole number or decimal can only become a wider one, and only a whole number or date a STRING. For another type, load into a new table."
                .formatted(name, is.get().sql()));
      }
    }
  }

  private static boolean holdsEveryValue(DataType type, DataType was) {
    return type.equals(was)
        // Other values have many spellings, and the next file's would be another key.
        || (type.equals(DataTypes.StringType)
            && (was instanceof IntegralType || was.equals(DataTypes.DateType)))
        || (isExact(type) && isExact(was) && Cast.canUpCast(was, type));
  }

  private static boolean isExact(DataType type) {
    return type instanceof IntegralType || type instanceof DecimalType;
  }
}
