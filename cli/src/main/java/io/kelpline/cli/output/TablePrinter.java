package io.kelpline.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import io.kelpline.core.Terminal;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Aligned columns. Their widths come from the first rows, so that any number can be printed. */
final class TablePrinter implements Printer {
  private static final int ROWS_THAT_SET_WIDTHS = 1_000;
  private static final int WIDEST_PADDING = 100;

  private final PrintWriter out;
  private final List<String> header;
  private final int[] widths;
  private final boolean[] numeric;
  private final List<List<String>> held = new ArrayList<>();
  private boolean begun;

  TablePrinter(PrintWriter out, List<String> columns) {
    this.out = out;
    header = columns.stream().map(Terminal::plain).toList();
    widths = header.stream().mapToInt(String::length).toArray();
    numeric = new boolean[widths.length];
  }

  @Override
  public void print(List<JsonNode> row) {
    List<String> cells = row.stream().map(cell -> Terminal.plain(Cells.text(cell))).toList();
    if (begun) {
      line(cells);
      return;
    }
    for (int i = 0; i < widths.length; i++) {
      widths[i] = Math.max(widths[i], Math.min(WIDEST_PADDING, cells.get(i).length()));
      numeric[i] |= row.get(i).isNumber();
    }
    held.add(cells);
    if (held.size() == ROWS_THAT_SET_WIDTHS) {
      begin();
    }
  }

  private void begin() {
    begun = true;
    line(header);
    line(Arrays.stream(widths).mapToObj("-"::repeat).toList());
    held.forEach(this::line);
    held.clear();
  }

  private void line(List<String> cells) {
    var line = new StringBuilder();
    for (int i = 0; i < widths.length; i++) {
      String padding = " ".repeat(Math.max(0, widths[i] - cells.get(i).length()));
      line.append(numeric[i] ? padding + cells.get(i) : cells.get(i) + padding).append("  ");
    }
    out.println(line.toString().stripTrailing());
  }

  @Override
  public void close() {
    if (!begun) {
      begin();
    }
    out.flush();
  }
}
