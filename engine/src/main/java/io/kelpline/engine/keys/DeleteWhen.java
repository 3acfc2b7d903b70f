package io.kelpline.engine.keys;

import io.kelpline.engine.sql.QueryException;
import io.kelpline.engine.sql.RowCondition;
import io.kelpline.engine.sql.SqlCompiler;
import io.kelpline.tables.RowRefusedException;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The option's condition, on rows of one schema. For one thread. */
final class DeleteWhen {
  private RowCondition condition = row -> false;
  private @Nullable String problem;

  DeleteWhen(String text, StructType schema) {
    try {
      if (!text.isEmpty()) {
        condition = SqlCompiler.installed().condition(text, schema);
      }
    } catch (QueryException.UnknownColumn e) {
      // Taken as null, a misspelt name would never delete anything, and nobody would know.
      problem =
          "deleteWhen names %s, which neither this file nor the table has. Correct the option or, if only some files have that column, declare it in schemaHints. Then run `kelpline retry`."
              .formatted(e.column());
    } catch (QueryException e) {
      problem =
          "deleteWhen does not fit the table's columns: %s. Correct it, and run `kelpline retry`."
              .formatted(e.getMessage());
    }
  }

  boolean test(@Nullable Object[] row, long rowNumber) throws RowRefusedException {
    try {
      return condition.test(row);
    } catch (QueryException e) {
      throw new RowRefusedException(
          "deleteWhen cannot be computed for row %d: %s. Send the file again, or change the condition and run `kelpline retry`."
              .formatted(rowNumber, e.getMessage()));
    }
  }

  /** Refuses the rows that were tested, if the condition does not fit their schema. */
  void requireCompiled() throws RowRefusedException {
    if (problem != null) {
      throw new RowRefusedException(problem);
    }
  }
}
