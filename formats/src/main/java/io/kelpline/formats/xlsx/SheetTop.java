package io.kelpline.formats.xlsx;

import io.kelpline.formats.grid.HeaderRules;
import io.kelpline.formats.grid.Row;
import io.kelpline.formats.grid.Rows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The first rows of a sheet, among which its header is sought.
 *
 * @param width that of the widest of them
 * @param isWhole whether the sheet has no others, so that it need not be parsed again
 */
record SheetTop(List<Row> rows, int width, boolean isWhole) {
  /** A row may be large, and those that start with # do not count towards the window. */
  private static final long MOST_MEMORY = 64 << 20;

  // What they take beside their characters.
  private static final int PER_ROW = 128;
  private static final int PER_TEXT = 48;

  static SheetTop read(Rows sheet) throws IOException {
    List<Row> rows = new ArrayList<>();
    int width = 0;
    int counted = 0;
    long held = 0;
    while (counted < HeaderRules.WINDOW
        && held + (long) Integer.BYTES * width * rows.size() < MOST_MEMORY) {
      Row row = sheet.next();
      if (row == null) {
        return new SheetTop(rows, width, /* isWhole= */ true);
      }
      rows.add(row);
      width = Math.max(width, row.size());
      counted += row.isRemark() ? 0 : 1;
      held += PER_ROW;
      for (String cell : row.strings()) {
        held += cell == null ? 0 : PER_TEXT + 2L * cell.length();
      }
    }
    return new SheetTop(rows, width, /* isWhole= */ false);
  }

  List<Row> padded() {
    return rows.stream().map(row -> row.paddedTo(width)).toList();
  }

  SheetRows again() {
    return SheetRows.of(
        rows.stream()
            .map(row -> new SheetRow((int) row.line(), row.strings(), row.typed()))
            .toList());
  }
}
