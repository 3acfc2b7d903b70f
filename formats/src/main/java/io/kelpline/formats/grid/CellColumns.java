package io.kelpline.formats.grid;

import io.kelpline.columns.Field;
import io.kelpline.formats.limit.RecordSize;
import io.kelpline.formats.row.Patience;
import io.kelpline.formats.row.RescueCause;
import io.kelpline.formats.row.RowBuilder;
import io.kelpline.formats.schema.Column;
import io.kelpline.formats.value.Misfit;
import io.kelpline.formats.value.Scalars;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** Puts one file's cells into the columns that its header names. */
final class CellColumns {

  private static final String CHECK = "Check sep, quote and skipRows.";
  private static final RescueCause TOO_FEW = new RescueCause("fewer cells than the header", CHECK);
  private static final RescueCause TOO_MANY = new RescueCause("more cells than the header", CHECK);

  private final Header header;
  private final RowBuilder rows;
  private final Column root;
  private final Scalars scalars;
  private final byte @Nullable [] nullValue;
  private final List<String> names;
  private final @Nullable Column[] columns;
  private final Scalars[] spellings;
  private final BitSet skipped = new BitSet();
  private final int mostCells;
  private final Patience patience = new Patience();
  private int fullWidth;
  private boolean sawAmbiguity;

  CellColumns(
      List<String> given,
      Header header,
      ColumnNames table,
      Scalars scalars,
      @Nullable String nullValue,
      RowBuilder rows) {
    this.header = header;
    this.rows = rows;
    this.scalars = scalars;
    this.nullValue = nullValue == null ? null : nullValue.getBytes(StandardCharsets.UTF_8);
    root = rows.tree().root();
    names = table.resolve(given);
    mostCells =
        rows.tree().choice().withholds() && !names.isEmpty()
            ? usualCells(header.firstRows(), names.size())
            : Integer.MAX_VALUE;
    columns = new Column[names.size()];
    spellings = new Scalars[names.size()];
    for (int i = 0; i < names.size(); i++) {
      // A second email would be email_2, which the query does not know to hide.
      boolean isTwin = table.isTwinOfHidden(given.get(i), names.get(i));
      skipped.set(i, isTwin || root.skips(names.get(i)));
      Column column = skipped.get(i) ? null : root.findOrPropose(names.get(i));
      if (!given.get(i).isEmpty()) {
        fullWidth = i + 1;
        if (column != null && column.isFresh() && !scalars.infersTypes()) {
          column.want(DataTypes.StringType);
        }
      }
      // A column that has no type yet is looked up again when it has a value.
      columns[i] = root.find(names.get(i));
      int index = i;
      spellings[i] =
          column == null ? scalars : scalars.learningFrom(column, () -> examples(index, column));
    }
  }

  /** More than the header has only if several first rows, and all of them, are padded. */
  private static int usualCells(List<Row> firstRows, int named) {
    IntSummaryStatistics sizes =
        firstRows.stream().mapToInt(Row::size).filter(size -> size >= named).summaryStatistics();
    return sizes.getCount() > 1 ? sizes.getMin() : named;
  }

  /** A column of whole numbers cannot show a decimal mark, so those with fractions speak for it. */
  private List<String> examples(int index, Column column) {
    List<String> examples = new ArrayList<>(header.firstValues(index));
    for (int i = 0; column.kind().isInteger() && i < names.size(); i++) {
      Column other = root.find(names.get(i));
      if (other != null && other.kind().isNumber() && !other.kind().isInteger()) {
        examples.addAll(header.firstValues(i));
      }
    }
    return examples;
  }

  void add(Row given) throws IOException {
    CellBytes cells = given.cells();
    int count = cells.size();
    if (count == 0) {
      rows.badRecord(given.text());
      return;
    }
    if (patience.triesNext() && patience.noted(addUsual(given))) {
      return;
    }
    @Nullable Object[] row = rows.begin();
    for (int i = 0; i < count; i++) {
      if (isNull(cells, i) || skipped.get(i)) {
        continue;
      }
      Column column =
          i < columns.length && columns[i] != null ? columns[i] : columnOrRescue(i, cells.text(i));
      if (column != null) {
        String cell = cells.text(i);
        Object value = spelling(given, i).cell(column, cell);
        sawAmbiguity |= value instanceof Misfit misfit && misfit.why() != null;
        column.store(row, rows.settle(column, value, cell));
      }
    }
    if (count < fullWidth) {
      // Nothing says that the missing cells are the last ones.
      rows.rescueFault(RowBuilder.SHORT_RECORD, given.text(), TOO_FEW);
    } else if (count > mostCells && cells.textLength() > 0 && isNull(cells, count - 1)) {
      // In a line of text, even an empty cell too many may have pushed a hidden value along.
      rows.rescueFault(nameAt(count - 1), "", TOO_MANY);
    }
    rows.finish(row);
  }

  private boolean isNull(CellBytes cells, int index) {
    return cells.isEmpty(index) || (nullValue != null && cells.is(index, nullValue));
  }

  private Scalars spelling(Row row, int index) {
    return row.typed().get(index)
        ? scalars.neutral()
        : index < spellings.length ? spellings[index] : scalars;
  }

  /** Adds the row if each of its cells fits a column that the table has. */
  private boolean addUsual(Row given) throws IOException {
    CellBytes cells = given.cells();
    int count = cells.size();
    Field out = count < fullWidth || count > mostCells ? null : rows.usualRows();
    if (out == null) {
      return false;
    }
    for (int i = 0; i < Math.max(count, columns.length); i++) {
      Column column = i < columns.length ? columns[i] : null;
      boolean isNull = i >= count || isNull(cells, i) || skipped.get(i);
      if (column == null
          ? !isNull
          : !addUsual(given, isNull ? -1 : i, column, out.child(column.position()))) {
        rows.dropUnusualRow();
        return false;
      }
    }
    rows.endUsualRows(1, cells.bytes().length + (long) RecordSize.NULL * out.leafCount());
    return true;
  }

  /** A negative index stands for a null. */
  private boolean addUsual(Row given, int index, Column column, Field out) {
    Object value = null;
    if (index >= 0) {
      CellBytes cells = given.cells();
      Scalars spelling = spelling(given, index);
      if (spelling.addUsual(column, cells.bytes(), cells.from(index), cells.to(index), out, 0)) {
        return true;
      }
      value = spelling.cell(column, cells.text(index));
    }
    return rows.addIfUsual(value, out, 0);
  }

  String nameAt(int index) {
    return index < names.size() ? names.get(index) : ColumnNames.byPosition(index);
  }

  private @Nullable Column columnOrRescue(int index, String cell) {
    String name = nameAt(index);
    if (index >= names.size() && !names.isEmpty()) {
      rows.rescueFault(name, cell, TOO_MANY);
      return null;
    }
    Column column = root.findOrPropose(name);
    if (column == null) {
      rows.rescueColumn(name, cell);
    }
    return column;
  }

  boolean sawAmbiguity() {
    return sawAmbiguity;
  }
}
