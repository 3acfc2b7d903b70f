package io.kelpline.formats.csv;

import com.google.common.base.CharMatcher;
import io.kelpline.formats.spelling.NumberSpelling;
import io.kelpline.formats.spelling.TimeSpelling;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * One of a CSV file's first rows that are not blank, any of which may be the header.
 *
 * @param cells trimmed
 * @param start its offset in the text
 * @param next the offset after its line end
 */
record CsvRow(String text, List<String> cells, int start, int next) {
  private static final int LONGEST_VALUE = 80;
  private static final Pattern YEAR = Pattern.compile("(?:19|20)\\d\\d");
  private static final NumberSpelling NUMBERS = NumberSpelling.of(Optional.empty());
  private static final TimeSpelling TIMES = new TimeSpelling(List.of(), Locale.US);

  /** Without the empty cells that spreadsheets pad a title with. */
  int width() {
    int width = cells.size();
    while (width > 0 && cells.get(width - 1).isEmpty()) {
      width--;
    }
    return width;
  }

  /** How many cells are numbers or dates, which names seldom are. Years often are names. */
  long values() {
    return cells.stream().filter(cell -> isValue(cell) && !YEAR.matcher(cell).matches()).count();
  }

  boolean holdsANumber() {
    return cells.stream()
        .filter(cell -> isValue(cell) && !YEAR.matcher(cell).matches())
        .anyMatch(cell -> NUMBERS.read(cell) != NumberSpelling.NoAmount.NOT_A_NUMBER);
  }

  boolean hasValueAt(int column) {
    return column < cells.size() && isValue(cells.get(column));
  }

  private static boolean isValue(String cell) {
    return cell.length() <= LONGEST_VALUE
        && CharMatcher.inRange('0', '9').matchesAnyOf(cell)
        && (NUMBERS.read(cell) != NumberSpelling.NoAmount.NOT_A_NUMBER
            || TIMES.read(cell) != TimeSpelling.NoMoment.NOT_A_DATE);
  }
}
