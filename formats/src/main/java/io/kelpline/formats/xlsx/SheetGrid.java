package io.kelpline.formats.xlsx;

import io.kelpline.formats.grid.CellBytes;
import io.kelpline.formats.grid.Gaps;
import io.kelpline.formats.grid.Row;
import io.kelpline.formats.grid.Rows;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A sheet's rows between two numbers. None is short, since each cell has its place. */
final class SheetGrid implements Rows {
  private final SheetRows rows;
  private final long above;
  private final long last;
  private final int width;
  private final Gaps gaps;

  SheetGrid(SheetRows rows, long above, long last, int width) {
    this.rows = rows;
    this.above = above;
    this.last = last;
    this.width = width;
    gaps = new Gaps(above);
  }

  @Override
  public @Nullable Row next() throws IOException {
    for (SheetRow row; (row = rows.next()) != null; ) {
      int number = row.number();
      CellBytes cells = CellBytes.of(row.cells());
      if (number > above && number <= last && !cells.isBlank()) {
        return new Row(cells, row.typed(), number, number, gaps.before(number, number))
            .paddedTo(width);
      }
    }
    return null;
  }

  @Override
  public String place(Row row) {
    return "line " + row.line();
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }
}
