package io.kelpline.formats.csv;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which of a CSV file's first rows is the header.
 *
 * @param known how many columns of the table it names
 * @param rival a later row that could just as well be the header
 */
record HeaderChoice(CsvRow header, long known, @Nullable CsvRow rival) {
  static final int ROWS = 10;

  /** Among rows of which there is at least one. */
  static HeaderChoice among(List<CsvRow> rows, Predicate<String> known) {
    HeaderChoice best = null;
    for (int i = 0; i < rows.size(); i++) {
      CsvRow row = rows.get(i);
      // A title such as "Region,North" may name a column too, but the header is wider.
      if (best == null || row.width() > best.header.width()) {
        long count = row.cells().stream().filter(known).count();
        long most = best == null ? 0 : best.known;
        if (count > most || (count > 0 && count == most && headsValues(rows, i))) {
          best = new HeaderChoice(row, count, null);
        }
      }
    }
    return best == null ? byShape(rows) : best;
  }

  private static HeaderChoice byShape(List<CsvRow> rows) {
    int index = startOfTable(rows);
    CsvRow first = rows.get(0);
    CsvRow found = rows.get(index);
    if (index == 0) {
      return new HeaderChoice(first, 0, headerAfterGap(rows));
    } else if (headsValues(rows, index)) {
      // One padded line of a preamble, or a header that lacks its last name?
      return index == 1 && first.values() == 0 && lacksOnlyLastName(first, found.width())
          ? new HeaderChoice(first, 0, found)
          : sure(found);
    } else if (commonest(rows, row -> row.cells().size()) == 1) {
      return sure(first);
    }
    CsvRow above = rows.get(index - 1);
    if (found.holdsANumber()) {
      // Data that is wider than its header is not the header, and rows that form a table are no
      // title.
      if (index > 1
          && first.width() == rows.get(1).width()
          && 2 * first.width() > found.width()
          && first.values() == 0) {
        return sure(first);
      }
      boolean couldName = above.width() > 1 || found.values() == found.width();
      return sure(above.values() == 0 && couldName ? above : found);
    }
    // Among rows without numbers, narrower ones may be a title, or a header that names too few
    // columns.
    return rows.subList(0, index).stream()
        .filter(row -> row.width() > 1 && row.values() == 0 && !startsBlock(rows, index))
        .findFirst()
        .map(narrow -> new HeaderChoice(narrow, 0, found))
        .orElseGet(() -> sure(found));
  }

  private static HeaderChoice sure(CsvRow header) {
    return new HeaderChoice(header, 0, null);
  }

  /** The first full-width row, unless wider ones end the rows: a preamble can outnumber them. */
  private static int startOfTable(List<CsvRow> rows) {
    int widest = rows.stream().mapToInt(CsvRow::width).max().orElseThrow();
    // The data may leave its last columns empty.
    int full = Math.max(commonest(rows, CsvRow::width), Math.min(2, widest));
    int index = 0;
    while (rows.get(index).width() < full && !couldHead(rows, index, full)) {
      index++;
    }
    CsvRow usual = rows.get(index);
    for (int i = index + 1; i < rows.size(); i++) {
      CsvRow row = rows.get(i);
      Predicate<CsvRow> continues =
          below ->
              below.cells().size() == row.cells().size()
                  && (below.cells().size() > usual.cells().size() || below.width() > usual.width());
      if (row.width() > Math.max(full, usual.width())) {
        boolean startsRun = i == ROWS - 1 || most(rows.subList(i + 1, rows.size()), continues);
        return startsRun && row.values() == 0 ? i : index;
      }
    }
    return index;
  }

  private static boolean lacksOnlyLastName(CsvRow row, int full) {
    return row.cells().size() == full && row.width() == full - 1 && row.width() > 1;
  }

  /** A preamble that a spreadsheet has padded lacks a last name too, but has a header below it. */
  private static boolean couldHead(List<CsvRow> rows, int index, int full) {
    return lacksOnlyLastName(rows.get(index), full)
        && IntStream.range(index + 1, rows.size())
            .noneMatch(below -> rows.get(below).width() == full && headsValues(rows, below));
  }

  /** Whether a row is all names, and a column of numbers or dates begins right below it. */
  private static boolean headsValues(List<CsvRow> rows, int index) {
    CsvRow row = rows.get(index);
    List<CsvRow> above = rows.subList(Math.min(1, index), index);
    List<CsvRow> below = rows.subList(index + 1, rows.size());
    return row.values() == 0
        && IntStream.range(0, row.width())
            .anyMatch(
                column ->
                    !row.cells().get(column).isEmpty()
                        && !row.hasValueAt(column)
                        && most(below, other -> other.hasValueAt(column))
                        && !most(above, other -> other.hasValueAt(column)));
  }

  /** A title can be as wide as its table. Then only a blank line hints at the header. */
  private static @Nullable CsvRow headerAfterGap(List<CsvRow> rows) {
    CsvRow first = rows.get(0);
    for (int i = 1; i < rows.size(); i++) {
      CsvRow row = rows.get(i);
      if (startsBlock(rows, i)
          && row.width() > 1
          && row.width() >= first.width()
          && headsValues(rows, i)
          && new RepeatedHeaders(first.cells()).match(row.cells().toArray(String[]::new))
              == RepeatedHeaders.Match.DATA) {
        return row;
      }
    }
    return null;
  }

  /** Whether a row has a blank line above it, and another row right below. */
  private static boolean startsBlock(List<CsvRow> rows, int index) {
    return rows.get(index - 1).next() < rows.get(index).start()
        && index + 1 < rows.size()
        && rows.get(index).next() == rows.get(index + 1).start();
  }

  private static boolean most(List<CsvRow> rows, Predicate<CsvRow> test) {
    return 2 * rows.stream().filter(test).count() > rows.size();
  }

  /** Of equally common values, the greatest. */
  static int commonest(List<CsvRow> rows, ToIntFunction<CsvRow> measure) {
    Map<Integer, Integer> counts = new TreeMap<>(Comparator.reverseOrder());
    rows.forEach(row -> counts.merge(measure.applyAsInt(row), 1, Integer::sum));
    return Collections.max(counts.entrySet(), Map.Entry.comparingByValue()).getKey();
  }
}
