package io.kelpline.engine.transform;

import io.kelpline.core.Outages;
import io.kelpline.core.options.Options;
import io.kelpline.engine.sql.QueryException;
import io.kelpline.engine.sql.RowQuery;
import io.kelpline.formats.FileBytes;
import io.kelpline.formats.FormatOptions;
import io.kelpline.formats.OwnColumns;
import io.kelpline.formats.RowSink;
import io.kelpline.tables.RowRefusedException;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Turns each of a reader's rows into any number of rows of {@link Shaping#result}. One thread. */
final class RowShaper {
  private static final String OR_TOLERATE = "set maxRescuedShare=1 and run `kelpline retry`.";

  private final ResultPlan plan;
  private final RowQuery.Run run;
  private final int rescuedAt;
  private final int columns;
  private final boolean tolerant;

  RowShaper(Shaping shaping, Options options, Instant now) {
    plan = shaping.plan();
    run = plan.query().start(now);
    rescuedAt = shaping.source().fieldIndex(OwnColumns.RESCUED_DATA);
    columns = plan.query().result().size();
    tolerant =
        options.find(FormatOptions.MAX_RESCUED_SHARE).filter(share -> share >= 1).isPresent();
  }

  /**
   * Ends the last file's sink.
   *
   * @param rowsBefore how many of the file's rows precede those that follow, or -1 if that is not
   *     known, because the query does not ask
   */
  Sink of(FileBytes file, long rowsBefore, ResultSink results) {
    var sink = new Sink(rowsBefore, results);
    run.enter(file.path(), file.modifiedAt(), sink::handOn);
    return sink;
  }

  /** For what gives a sink its rows. */
  <T> T during(Outages.Call<T> reading) throws IOException {
    return run.during(reading);
  }

  /** Takes one file's rows. One that cannot be computed is a {@link RowRefusedException}. */
  final class Sink implements RowSink {
    private final ResultSink results;
    private final boolean countsFromStart;
    private long rowNumber;
    private List<RescuedFilter.Value> rescued = List.of();
    private List<RescuedFilter.Doubt> doubts = List.of();
    private boolean gaveRow;
    private boolean droppedInDoubt;

    private Sink(long rowsBefore, ResultSink results) {
      this.results = results;
      countsFromStart = rowsBefore >= 0;
      rowNumber = Math.max(0, rowsBefore);
    }

    @Override
    public void accept(@Nullable Object[] row) throws IOException {
      rowNumber++;
      gaveRow = false;
      rescued = row[rescuedAt] instanceof UTF8String text ? plan.rescued().read(text) : List.of();
      @Nullable Object[] input = plan.toInput().apply(row);
      if (!rescued.isEmpty() && plan.rescued().mayShowHiddenCells(rescued)) {
        requireTolerance(
            "it has more or fewer cells than the header, so a value that the query leaves out could land in another column. Correct the file and send it again. Or, to empty such rows, ");
        Arrays.fill(input, null);
      }
      doubts = rescued.isEmpty() ? List.of() : plan.rescued().doubts(rescued, input);
      try {
        run.accept(input, rowNumber);
      } catch (QueryException e) {
        throw refusal(
            e.getMessage()
                + ". Correct the file and send it again. Or change the query, say with try_cast or try_divide, and run `kelpline retry`.");
      }
      if (!gaveRow) {
        results.progressed();
      }
      // There is no row left whose rescued data could show it.
      if (!rescued.isEmpty()
          && (!doubts.isEmpty() || (!gaveRow && RescuedFilter.isMalformed(rescued)))) {
        requireTolerance(
            "it is malformed, or a value that decides whether it or one of its items is kept does not fit its column's type. Correct the file and send it again, or give that column another type in schemaHints. Or, to leave such rows out, ");
        droppedInDoubt = true;
      }
    }

    private void handOn(RowQuery.ResultRow result) throws IOException {
      gaveRow = true;
      @Nullable Object[] row = new Object[columns + 1];
      for (int i = 0; i < columns; i++) {
        row[i] = result.get(i);
      }
      if (!rescued.isEmpty()) {
        doubts.removeIf(doubt -> doubt.isSettledBy(result));
        row[columns] = plan.rescued().shownIn(result, rescued);
      }
      results.accept(plan.toStored().apply(row), rowNumber);
    }

    private void requireTolerance(String fault) throws RowRefusedException {
      if (!tolerant) {
        throw refusal(fault + OR_TOLERATE);
      }
    }

    private RowRefusedException refusal(String why) {
      return new RowRefusedException(
          "transform cannot compute row %d%s: %s"
              .formatted(rowNumber, countsFromStart ? "" : " of those that were added", why));
    }

    @Override
    public void progressed() throws IOException {
      results.progressed();
    }

    /** Whether a row or an item gave none, and a rescued value may have been the cause. */
    boolean droppedInDoubt() {
      return droppedInDoubt;
    }
  }
}
