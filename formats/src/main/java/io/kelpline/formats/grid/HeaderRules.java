package io.kelpline.formats.grid;

import io.kelpline.core.options.Options;
import io.kelpline.formats.FormatOptions;
import io.kelpline.formats.limit.BrokenFileException;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Finds the header among a file's first rows, or fails the file if two rows could be it. */
public final class HeaderRules {
  /** How many rows are looked at. */
  public static final int WINDOW = 500;

  private final List<Row> rows;
  private final ColumnNames table;

  private HeaderRules(List<Row> rows, ColumnNames table) {
    this.rows = rows;
    this.table = table;
  }

  /** The rows are those that follow {@code skipRows}. */
  public static Header find(List<Row> rows, ColumnNames table, Options options) {
    if (rows.isEmpty() || !options.get(FormatOptions.HEADER)) {
      return Header.of(null, 0, List.of(), rows);
    }
    var rules = new HeaderRules(rows, table);
    int at = options.isSet(FormatOptions.SKIP_ROWS) ? 0 : rules.belowPreamble();
    Row header = rows.get(at);
    String skip = at == 0 ? "" : "skipRows=" + (header.line() - 1) + " and ";
    if (header.size() == 0) {
      throw new BrokenFileException(
          "line %d should be the header, but has a stray quote. Set skipRows if it precedes the header, or quote to nothing if quotes are plain text, then run `kelpline retry`.",
          header.line());
    } else if (!header.isNames() && rules.known(at) == 0 && !options.isSet(FormatOptions.HEADER)) {
      throw new BrokenFileException(
          "line %d should be the header, but holds numbers or dates. Set %sheader=false if the file has none, %sheader=true if those are names, or skipRows if the header comes later, then run `kelpline retry`.",
          header.line(), skip, skip);
    } else if (rules.known(at) == 0
        && !options.isSet(FormatOptions.HEADER)
        && options.get(FormatOptions.SCHEMA_IS_FIXED)) {
      throw new BrokenFileException(
          "line %d should be the header, but names no column of the schema. Set header=false if the file has none, and skipRows=1 as well to take its cells by position, then run `kelpline retry`.",
          header.line());
    } else if (!options.isSet(FormatOptions.HEADER_ROWS) && rules.couldBeUnits(at + 1)) {
      throw new BrokenFileException(
          "line %d has names above numbers or dates, as line %d has. Set headerRows=2 if they are units, headerRows=1 if they are data, or %s if they are the header, then run `kelpline retry`.",
          rows.get(at + 1).line(), header.line(), optionsFor(rows.get(at + 1)));
    }
    int end = (int) Math.min(rows.size(), (long) at + options.get(FormatOptions.HEADER_ROWS));
    return Header.of(
        header, rows.get(end - 1).lastLine(), rows.subList(0, at), rows.subList(end, rows.size()));
  }

  private int belowPreamble() {
    int first = (int) rows.stream().takeWhile(Row::isRemark).count() % rows.size();
    int named =
        IntStream.range(first, rows.size()).filter(i -> known(i) > 1).findFirst().orElse(-1);
    if (named >= 0 && (named - first < 3 || !isPlainTable(first, named))) {
      return named;
    }
    int at = belowNarrowerLines(belowRemarks(first));
    Row top = rows.get(at);
    // Its last columns have data and no names: a title, above a header that holds values?
    if (top.size() > 1 && top.isNames() && most(below(at), row -> row.width() > top.width())) {
      int wider =
          rows.indexOf(
              below(at).stream()
                  .filter(row -> row.width() > top.width())
                  .findFirst()
                  .orElseThrow());
      return isShort(at, wider) ? at : choose(at, wider, false);
    }
    // A title, or keys and values, may be as wide as the table.
    boolean mayBeTitle = top.filled() < 3 || (at + 1 < rows.size() && rows.get(at + 1).size() == 1);
    for (int i = at + 1; i < rows.size() && mayBeTitle; i++) {
      Row row = rows.get(i);
      boolean opensBlock =
          row.afterGap() && (i + 1 == rows.size() || rows.get(i + 1).line() == row.lastLine() + 1);
      boolean isTitled = opensBlock && i == at + 1;
      if (row.size() > 0 && (top.filled() > 1 || isTitled) && !row.hasValues()) {
        boolean topsValues = valuesBelowNames(i, rows.size()) > 1;
        if (top.filled() > 1 ? topsValues || opensBlock : topsValues || known(i) > 0) {
          boolean isSure =
              topsValues && opensBlock && top.filled() > 1 && (isTitled || !top.isNames());
          return isTable(at, i) || (i == at + 1 && couldBeUnits(i) && known(i) == 0)
              ? at
              : choose(at, i, isSure);
        }
      }
    }
    return at;
  }

  /** A line that starts with # is the header if data of its shape follows, as in #,name. */
  private int belowRemarks(int first) {
    Row row = rows.get(first);
    int[] alike =
        IntStream.range(0, first)
            .filter(
                i ->
                    rows.get(i).size() == row.size()
                        && rows.get(i).width() >= row.width()
                        && rows.get(i).isNames())
            .toArray();
    if (alike.length == 0) {
      return first;
    }
    int last = alike[alike.length - 1];
    String remark = rows.get(last).text();
    if (!row.isNames()) {
      return alike.length == 1 || row.size() == 1
          ? last
          : choose(alike[alike.length - 2], last, false);
    }
    boolean isProse =
        row.size() == 1 ? first > 1 || remark.startsWith("# ") : remark.contains(", ");
    return choose(
        last,
        first,
        isProse || last < first - 1 || valuesBelowNames(first, first + 1 + Header.FIRST_ROWS) > 1);
  }

  /** A row of names ends a preamble if it is wider than all above, and the rows below fit it. */
  private int belowNarrowerLines(int first) {
    int at = first;
    int widest = rows.get(first).width();
    for (int i = first + 1; i < rows.size(); i++) {
      Row row = rows.get(i);
      if (row.width() > widest && (row.isNames() || known(i) > 0) && isFitBelow(first, i)) {
        if (isTable(at, i)) {
          break;
        }
        at = i;
      }
      widest = Math.max(widest, row.width());
    }
    boolean isSetOff = at > first && isSetOff(first, at);
    return at == first || (isShort(first, at) && !isSetOff && known(at) == 0)
        ? first
        : choose(first, at, isSetOff);
  }

  private boolean isFitBelow(int first, int index) {
    Row row = rows.get(index);
    int fewest = row.afterGap() ? 2 : row.size();
    return index == rows.size() - 1
        ? isSetOff(first, index)
        : most(
            below(index),
            other -> other.size() == 0 || (other.size() >= fewest && other.width() <= row.size()));
  }

  /** Otherwise a wider row may as well be data: of one column, or under a header that is short. */
  private boolean isSetOff(int first, int index) {
    Row top = rows.get(first);
    Row row = rows.get(index);
    return (top.size() > 1 || !row.text().contains(", "))
        && (row.afterGap()
            || (top.filled() == 1 && top.size() > 1)
            || rows.subList(first, index).stream()
                .anyMatch(above -> above.size() > 1 && above.hasValues())
            || IntStream.range(0, row.size()).anyMatch(column -> topsValues(index, column)));
  }

  /** Such a header fails its file later, with the advice for every reading. */
  private boolean isShort(int header, int wider) {
    int cells = rows.get(header).size();
    return wider == header + 1 && cells > 1 && cells < rows.get(wider).size();
  }

  /** Whether two of a row's names top values, or its only one does. */
  private boolean couldBeUnits(int index) {
    if (index + 1 >= rows.size() || rows.get(index).size() < 2 || rows.get(index).hasValues()) {
      return false;
    }
    Row row = rows.get(index);
    long topping =
        IntStream.range(0, row.size())
            .filter(column -> topsValues(index, column))
            .mapToObj(row::at)
            .distinct()
            .count();
    return !row.afterGap()
        && row.size() == rows.get(index - 1).size()
        && topping >= Math.min(2, Math.max(1, row.filled()));
  }

  private boolean topsValues(int index, int column) {
    return Cells.isName(rows.get(index).at(column))
        && most(below(index), row -> Cells.isValue(row.at(column)));
  }

  /** How many values stand in the columns in which a row has the last name before an index. */
  private long valuesBelowNames(int index, int end) {
    Row row = rows.get(index);
    List<Row> rest = rows.subList(index + 1, Math.min(end, rows.size()));
    return IntStream.range(0, row.size())
        .filter(
            column ->
                Cells.isName(row.at(column))
                    && rest.stream().noneMatch(other -> Cells.isName(other.at(column))))
        .mapToLong(
            column ->
                below(index).stream().filter(other -> Cells.isValue(other.at(column))).count())
        .sum();
  }

  /** Whether the rows from one index to before another could be a table and no preamble. */
  private boolean isTable(int from, int to) {
    Row top = rows.get(from);
    return isPlainTable(from, to)
        || (to - from > 2
            && top.filled() > 1
            && top.isNames()
            && !top.at(0).endsWith(":")
            && rows.subList(from + 1, to).stream().allMatch(row -> Cells.isNumber(row.at(1))));
  }

  /** Keys and values come in twos, and no key is a number or a date. */
  private boolean isPlainTable(int from, int to) {
    List<Row> data = rows.subList(from + 1, to);
    return most(data, row -> row.width() > 1 && Cells.isValue(row.at(0)))
        || (rows.get(from).filled() > 2 && most(data, row -> row.filled() > 2));
  }

  /** Of two rows that could be the header, the one that names more of the table's columns. */
  private int choose(int upper, int lower, boolean elseLower) {
    if (known(upper) != known(lower)) {
      return known(upper) > known(lower) ? upper : lower;
    } else if (elseLower) {
      return lower;
    }
    Row first = rows.get(upper);
    Row second = rows.get(lower);
    throw new BrokenFileException(
        "the header could be line %d or line %d. Set %s for the first, or %s for the second, then run `kelpline retry`.",
        first.line(),
        second.line(),
        first.size() == 1 && second.size() > 1 ? "sep=none" : optionsFor(first),
        optionsFor(second));
  }

  /** What makes a row the header. */
  public static String optionsFor(Row row) {
    return "skipRows=" + (row.line() - 1) + (row.isNames() ? "" : " and header=true");
  }

  private int known(int index) {
    return table.countIn(rows.get(index));
  }

  private List<Row> below(int index) {
    return rows.subList(index + 1, Math.min(rows.size(), index + 1 + Header.FIRST_ROWS));
  }

  private static boolean most(List<Row> rows, Predicate<Row> test) {
    return 2 * rows.stream().filter(test).count() > rows.size();
  }
}
