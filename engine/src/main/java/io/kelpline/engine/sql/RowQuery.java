package io.kelpline.engine.sql;

import io.kelpline.core.Outages;
import java.io.IOException;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A query that has been compiled for one schema of {@code source}. Safe for many threads. */
public interface RowQuery {
  /**
   * That schema, with the columns and fields that the query names and it lacks. Those are always
   * null, and their type is VOID, or built of it.
   */
  StructType input();

  /** Names may repeat, and any of Spark's types may occur. */
  StructType result();

  /** For each of the result's columns. */
  List<Provenance> provenance();

  /** The input of which any part may decide which rows there are. */
  Set<SourcePath> deciding();

  /** The arrays that give a row for each item, whatever the item holds. */
  Set<SourcePath> exploded();

  /** The positions in {@link #input} that any expression uses, in a new set. */
  BitSet inputLookedAt();

  /** The position in {@link #input} that a column of the result only names, or -1. */
  int inputPassedTo(int column);

  boolean givesOneRowAtMost();

  /** {@code now} is what current_timestamp() gives. */
  Run start(Instant now);

  /** The query at work, on one thread. */
  interface Run {
    /** Names the file whose rows follow. */
    void enter(String path, Instant modifiedAt, Results results);

    /** Runs what calls {@link #accept}, and spares each row the setting up of its thread. */
    <T> T during(Outages.Call<T> reading) throws IOException;

    /** Takes Catalyst values by position in {@link #input}. */
    void accept(@Nullable Object[] row, long rowNumber) throws QueryException, IOException;
  }

  /** Hears of each row of the result. */
  interface Results {
    void accept(ResultRow row) throws IOException;
  }

  /** Valid until the call that got it returns. The values that it gives stay valid. */
  interface ResultRow {
    @Nullable Object get(int column);

    /** Which item of its array this row comes from, or -1 for none. */
    int indexOf(SourcePath.Item item);
  }
}
