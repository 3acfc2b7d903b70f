package io.kelpline.formats.grid;

import io.kelpline.formats.schema.Names;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Tells data from a repeat of the header, and from the header of a second table. */
final class LaterHeaders {
  private static final int ASCII = 128;

  private final Header header;
  private final List<String> keys;
  private final Set<String> named;

  // By column: whether no value could be its name.
  private final boolean[] wordy;
  private final BitSet outlines = new BitSet();
  private int @Nullable [] valueColumns;

  LaterHeaders(Header header) {
    this.header = header;
    keys = keys(header.names());
    wordy = new boolean[keys.size()];
    for (int i = 0; i < wordy.length; i++) {
      wordy[i] = !isPlainValue(header.names().get(i));
    }
    named = new HashSet<>(keys);
    named.remove("");
    named.forEach(key -> outlines.set(outline(key)));
  }

  /** False for nearly all data, at little cost: every row passes through here. */
  boolean mayBeOne(Row row) {
    // With one column, any name could be a value.
    if (named.size() < 2) {
      return false;
    }
    for (int i = 0; i < Math.min(row.size(), keys.size()); i++) {
      if (wordy[i] && row.cells().isSurelyValue(i)) {
        return false;
      }
    }
    for (int i = 0; i < Math.min(row.size(), keys.size()); i++) {
      String cell = Character.isLetter(row.cells().plainFirst(i)) ? null : row.cells().get(i);
      if (cell != null && isPlainValue(cell) && !cell.equals(header.names().get(i))) {
        return false;
      }
    }
    return row.afterGap()
        || hasOtherSize(row)
        || (row.size() > keys.size() && row.width() > keys.size())
        || valueColumns().length > 0
        || sharedNames(row) > 0;
  }

  /** It has a digit at one end and no letter at either, but for UTC's Z, and is no year. */
  private static boolean isPlainValue(String cell) {
    char first = cell.isEmpty() ? ' ' : cell.charAt(0);
    char last = cell.isEmpty() ? ' ' : cell.charAt(cell.length() - 1);
    return (Character.isDigit(first) || Character.isDigit(last))
        && !Character.isLetter(first)
        && (!Character.isLetter(last) || last == 'Z')
        && (cell.length() != 4 || !Cells.isYear(cell));
  }

  /** Data rows may all end with a separator that the header lacks. */
  boolean hasOtherSize(Row row) {
    return row.size() != header.names().size()
        && (header.firstRows().isEmpty() || row.size() != header.firstRows().get(0).size());
  }

  /** Names that differ only in case or spacing must also be spelled as before. */
  boolean isRepeat(Row row) {
    return sharedNames(row) == named.size()
        && keys(row.trimmed()).equals(keys)
        && IntStream.range(0, keys.size())
            .allMatch(
                i ->
                    Collections.frequency(keys, keys.get(i)) == 1
                        || row.at(i).equals(header.names().get(i)));
  }

  /**
   * How many signs there are that a row starts a second table. Two make it so.
   *
   * @param next null where it is not known, or there is none
   * @param above the signs above it: a blank line, and a title after that
   */
  int signs(Row row, @Nullable Row next, int above) {
    if (!row.isNames()
        || row.trimmed().stream().filter(cell -> !Cells.isNothing(cell)).count() < 2) {
      return 0;
    }
    long names =
        Arrays.stream(valueColumns())
            .filter(i -> isName(row, i))
            .mapToObj(row::at)
            .distinct()
            .count();
    int shared = sharedNames(row);
    // The first row below the header was judged with it, and a year is otherwise a value.
    if (shared == 0 && ((above == 0 && isFirst(row)) || (names == 0 && row.hasValues()))) {
      return 0;
    }
    boolean namesAll = next != null && names > 1 && names == valueColumns().length;
    boolean reshapes =
        row.width() > keys.size()
            || (next != null && hasOtherSize(row) && row.size() == next.size());
    return above
        + shared
        + (namesAll ? 2 : names > 0 ? 1 : 0)
        + (reshapes ? 1 : 0)
        + (next != null && bringsValues(row, next) ? 1 : 0);
  }

  private boolean isFirst(Row row) {
    return !header.firstRows().isEmpty()
        && header.firstRows().get(0).trimmed().equals(row.trimmed());
  }

  /** Not a value that was typed oddly, such as <0.1. Among years, a year is a name. */
  private boolean isName(Row row, int column) {
    String cell = row.at(column);
    return Cells.isYear(cell)
        ? Cells.isYear(header.names().get(column))
        : Cells.isName(cell) && Character.isLetter(cell.charAt(0));
  }

  private boolean bringsValues(Row row, Row next) {
    return IntStream.range(0, row.size())
        .filter(column -> Cells.isName(row.at(column)) && Cells.isValue(next.at(column)))
        .anyMatch(column -> !header.holdsValues(column));
  }

  private int[] valueColumns() {
    if (valueColumns == null) {
      valueColumns = header.valueColumns();
    }
    return valueColumns;
  }

  private int sharedNames(Row row) {
    Set<String> shared = null;
    for (int i = 0; i < row.size(); i++) {
      char first = row.cells().plainFirst(i);
      char last = row.cells().plainLast(i);
      // A long text is ruled out before it is decoded.
      String cell = first == 0 || last == 0 || mayBeNamed(outline(first, last)) ? row.at(i) : "";
      if (!cell.isEmpty() && mayBeNamed(outline(cell))) {
        shared = shared == null ? new HashSet<>() : shared;
        shared.add(Names.looseKey(cell));
      }
    }
    return shared == null ? 0 : (int) shared.stream().filter(named::contains).count();
  }

  private boolean mayBeNamed(int outline) {
    return outlines.get(outline) || outlines.get(0);
  }

  /** A name's first and last character, which rule out most cells. 0 unless both are ASCII. */
  private static int outline(String name) {
    return outline(name.charAt(0), name.charAt(name.length() - 1));
  }

  private static int outline(char start, char end) {
    char first = Character.toLowerCase(Character.toUpperCase(start));
    char last = Character.toLowerCase(Character.toUpperCase(end));
    return first < ASCII && last < ASCII ? first * ASCII + last : 0;
  }

  /** Without the empty cells at the end. */
  private static List<String> keys(List<String> names) {
    int width = names.size();
    while (width > 0 && names.get(width - 1).isEmpty()) {
      width--;
    }
    return names.subList(0, width).stream().map(Names::looseKey).toList();
  }
}
