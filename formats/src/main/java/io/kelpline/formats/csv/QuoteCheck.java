package io.kelpline.formats.csv;

import com.google.common.base.Splitter;
import io.kelpline.formats.grid.Cells;
import io.kelpline.formats.grid.Row;
import io.kelpline.formats.grid.Rows;
import io.kelpline.formats.limit.BrokenFileException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Data rows, which fail their file where a quote would swallow others. */
final class QuoteCheck implements Rows {
  private final CsvRows rows;
  private final CsvLayout layout;
  private final boolean trustsQuotes;
  private final boolean isOftenUnquoted;
  private int @Nullable [] valueColumns;

  /**
   * @param trustsQuotes whether the user has said that cells are quoted
   * @param isOftenUnquoted whether writers of such a file often leave quotes as they are
   */
  QuoteCheck(CsvRows rows, CsvLayout layout, boolean trustsQuotes, boolean isOftenUnquoted) {
    this.rows = rows;
    this.layout = layout;
    this.trustsQuotes = trustsQuotes;
    this.isOftenUnquoted = isOftenUnquoted;
  }

  @Override
  public @Nullable Row next() throws IOException {
    Row row = rows.next();
    if (row != null && rows.wasNeverClosed()) {
      throw new BrokenFileException(
          "a quote in the row at %s is never closed. Send the whole file again. Or, if quotes are escaped with a backslash, as by Spark, set escape=\\; if they are plain text, set quote to nothing; then run `kelpline retry`.",
          place(row));
    }
    if (row == null || trustsQuotes) {
      return row;
    }
    long lines = row.lastLine() - row.line() + 1;
    if ((lines > 1 || (row.size() == 0 && isOftenUnquoted)) && eachLineIsARow(row)) {
      throw new BrokenFileException(
          "a quote at %s %s. Set quote to nothing if quotes are plain text, or quote='\"' if they enclose cells, then run `kelpline retry`.",
          place(row),
          lines > 1
              ? "joins " + lines + " lines that could each be a row"
              : "has text after it, in a line that could be a row");
    }
    return row;
  }

  private boolean eachLineIsARow(Row row) {
    int cells = layout.header().width();
    Splitter splitter = Splitter.on(layout.dialect().separator()).trimResults();
    Supplier<Stream<List<String>>> lines =
        () -> row.text().lines().filter(line -> !line.isBlank()).map(splitter::splitToList);
    if (isOftenUnquoted) {
      return lines.get().filter(line -> line.size() >= cells).count()
          >= lines.get().limit(2).count();
    }
    // Text has commas, so here it takes a whole row between the quotes, with its numbers.
    if (valueColumns == null) {
      valueColumns = layout.header().valueColumns();
    }
    int[] values = valueColumns;
    return values.length > 0
        && lines.get().allMatch(line -> line.size() == cells && hasValuesAt(values, line))
        && lines.get().count() > 2;
  }

  private static boolean hasValuesAt(int[] columns, List<String> cells) {
    return Arrays.stream(columns)
        .mapToObj(cells::get)
        .allMatch(cell -> cell.isEmpty() || Cells.isValue(cell));
  }

  @Override
  public String place(Row row) {
    return rows.place(row);
  }

  @Override
  public boolean countsFromStart() {
    return rows.countsFromStart();
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }
}
