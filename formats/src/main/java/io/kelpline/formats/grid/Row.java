package io.kelpline.formats.grid;

import io.kelpline.formats.schema.Names;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A row of a CSV file or a sheet that is not blank.
 *
 * @param cells none if the line is malformed
 * @param typed the cells that the file holds as numbers, dates or truth values
 * @param lastLine later than {@code line} if a cell holds line ends
 * @param afterGap whether a blank line is above it, in a file that has not one after every row
 */
public record Row(CellBytes cells, BitSet typed, long line, long lastLine, boolean afterGap) {

  /** The row as it is written; empty in a sheet. */
  public String text() {
    return cells.text();
  }

  /** Null where empty. */
  public @Nullable String[] strings() {
    @Nullable String[] strings = new String[size()];
    for (int i = 0; i < strings.length; i++) {
      strings[i] = cells.get(i);
    }
    return strings;
  }

  public Row paddedTo(int size) {
    return size <= size() ? this : new Row(cells.paddedTo(size), typed, line, lastLine, afterGap);
  }

  public int size() {
    return cells.size();
  }

  /** A cell without the spaces around it; empty if there is none. */
  public String at(int column) {
    String cell = column < size() ? cells.get(column) : null;
    return cell == null ? "" : Names.SPACE.trimFrom(cell);
  }

  public List<String> trimmed() {
    return IntStream.range(0, size()).mapToObj(this::at).toList();
  }

  /** Without the empty cells that spreadsheets pad a line with. */
  public int width() {
    int width = size();
    while (width > 0 && at(width - 1).isEmpty()) {
      width--;
    }
    return width;
  }

  long filled() {
    return trimmed().stream().filter(cell -> !cell.isEmpty()).count();
  }

  /** #1001 is an order's number. */
  public boolean isRemark() {
    String start = size() == 0 ? text() : at(0);
    return start.startsWith("#")
        && !(size() > 1 && Cells.isNumber(start.substring(1)) && !start.startsWith("# "));
  }

  boolean hasValues() {
    return trimmed().stream().anyMatch(Cells::isValue);
  }

  /** Whether it could be a header, whose names may be years but no other numbers or dates. */
  boolean isNames() {
    return size() > 0
        && trimmed().stream().allMatch(cell -> !Cells.isValue(cell) || Cells.isYear(cell));
  }
}
