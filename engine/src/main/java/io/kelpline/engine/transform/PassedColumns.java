package io.kelpline.engine.transform;

import io.kelpline.columns.RowBatch;
import io.kelpline.engine.sql.RowQuery;
import io.kelpline.formats.OwnColumns;
import io.kelpline.formats.RowSink;
import io.kelpline.formats.Schemas;
import io.kelpline.tables.RowSize;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Takes the columns that a query only passes on around it, from a reader's batch to the table's.
 * The query sees nulls in those that it never looks at. For one thread.
 */
final class PassedColumns {
  private static final int NONE = -1;

  // For each of the table's columns, the one of the source that it is a copy of.
  private final int[] origins;
  private final int[] decoded;
  private final int rescuedAt;
  private final boolean hasAny;
  private final RowBatch results;

  /** The query must compile. */
  PassedColumns(Shaping shaping) {
    RowQuery query = shaping.plan().query();
    StructType source = shaping.source();
    StructType table = shaping.table();
    origins = new int[table.size()];
    Arrays.fill(origins, NONE);
    BitSet needed = query.inputLookedAt();
    for (int i = 0; i < query.result().size(); i++) {
      int input = query.inputPassedTo(i);
      if (input != NONE) {
        StructField result = query.result().apply(i);
        int from = twin(source, query.input().apply(input));
        int to = twin(shaping.result(), result) == NONE ? NONE : twin(table, result);
        if (from != NONE && to != NONE && query.givesOneRowAtMost()) {
          origins[to] = from;
        } else {
          needed.set(input);
        }
      }
    }
    decoded =
        needed.stream()
            .mapToObj(input -> Schemas.column(source, query.input().apply(input).name()))
            .flatMapToInt(
                found -> found.stream().mapToInt(field -> source.fieldIndex(field.name())))
            .toArray();
    rescuedAt = source.fieldIndex(OwnColumns.RESCUED_DATA);
    hasAny = IntStream.of(origins).anyMatch(origin -> origin != NONE);
    results = new RowBatch(table.asNullable());
  }

  /** The position of the data column with the same name and the very same type. */
  private static int twin(StructType schema, StructField field) {
    return Schemas.column(schema, field.name())
        .filter(found -> !Schemas.isOwn(found.name()))
        .filter(found -> DataType.equalsIgnoreNullability(found.dataType(), field.dataType()))
        .map(found -> schema.fieldIndex(found.name()))
        .orElse(NONE);
  }

  Sink to(RowSink table) {
    return new Sink(table);
  }

  /** Takes one file's results, in the table's schema. */
  final class Sink implements RowSink {
    private final RowSink table;
    private final BitSet kept = new BitSet();
    // Null while the reader gives single rows.
    private @Nullable RowBatch given;
    private int rowsGiven;
    private long bytes;

    private Sink(RowSink table) {
      this.table = table;
    }

    /** What the reader gives its rows to, with the query whose results come here. */
    RowSink before(RowSink query) {
      return new RowSink() {
        @Override
        public void accept(@Nullable Object[] row) throws IOException {
          query.accept(row);
        }

        @Override
        public void acceptAll(RowBatch batch) throws IOException {
          // What may be shown of rescued data depends on the whole row.
          if (hasAny && batch.root().child(rescuedAt).leaf().values().size() == 0) {
            pass(batch, query);
          } else {
            query.acceptAll(batch);
          }
        }

        @Override
        public void progressed() throws IOException {
          query.progressed();
        }
      };
    }

    private void pass(RowBatch batch, RowSink query) throws IOException {
      given = batch;
      rowsGiven = 0;
      try {
        batch.forEachRow(
            decoded,
            row -> {
              rowsGiven++;
              query.accept(row);
            });
        flush(batch);
      } finally {
        given = null;
        forget();
      }
    }

    @Override
    public void accept(@Nullable Object[] row) throws IOException {
      if (given == null) {
        table.accept(row);
        return;
      }
      for (int i = 0; i < origins.length; i++) {
        if (origins[i] == NONE) {
          results.root().child(i).add(row[i], 0);
          bytes += row[i] == null ? 0 : RowSize.ofValue(row[i]);
        }
      }
      results.endRows(1);
      kept.set(rowsGiven - 1);
      if (bytes >= RowBatch.MOST_WEIGHT) {
        flush(given);
      }
    }

    private void flush(RowBatch batch) throws IOException {
      if (results.rows() > 0) {
        for (int i = 0; i < origins.length; i++) {
          if (origins[i] != NONE) {
            results.copyColumn(i, batch, origins[i], kept);
          }
        }
        table.acceptAll(results);
        forget();
      }
    }

    private void forget() {
      results.clear();
      kept.clear();
      bytes = 0;
    }

    @Override
    public void progressed() throws IOException {
      table.progressed();
    }
  }
}
