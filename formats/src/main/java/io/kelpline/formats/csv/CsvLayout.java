package io.kelpline.formats.csv;

import java.util.List;

/**
 * How one CSV file is laid out.
 *
 * @param names the header's cells, trimmed; empty if the file has no header
 * @param length how many bytes of text precede the first data row
 * @param firstRows the data among the rows that were looked at
 * @param certainty what more rows could still change
 */
record CsvLayout(
    CsvDialect dialect,
    List<String> names,
    int length,
    List<List<String>> firstRows,
    Certainty certainty) {
  enum Certainty {
    /** More rows could change the separator or the header. */
    NONE,
    /** More rows could only add to the first ones. */
    HEADER,
    ALL
  }

  List<String> firstValues(int column) {
    return firstRows.stream()
        .filter(row -> column < row.size())
        .map(row -> row.get(column))
        .toList();
  }
}
