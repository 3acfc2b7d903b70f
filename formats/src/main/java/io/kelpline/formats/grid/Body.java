package io.kelpline.formats.grid;

import io.kelpline.formats.limit.BrokenFileException;
import io.kelpline.formats.row.RowBuilder;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rows below a header, of which repeated headers and a total are no data. */
public final class Body {
  private final Header header;
  private final boolean needsHeader;
  private final boolean allIsData;
  private final int skipFooter;
  private final CellColumns columns;
  private final RowBuilder rows;
  private final LaterHeaders laterHeaders;
  private @Nullable Row last;
  private String lastPlace = "";
  private boolean endsInDoubt;

  /** The first of the titles since the last blank line, if nothing else has followed it. */
  private @Nullable Row title;

  Body(
      Header header,
      boolean needsHeader,
      boolean allIsData,
      int skipFooter,
      CellColumns columns,
      RowBuilder rows) {
    this.header = header;
    this.needsHeader = needsHeader;
    this.allIsData = allIsData;
    this.skipFooter = skipFooter;
    this.columns = columns;
    this.rows = rows;
    laterHeaders = new LaterHeaders(header);
  }

  /** Adds all but the last row, which waits for {@link #finish}. */
  public void read(Rows in) throws IOException {
    Row row = in.next();
    if (row != null && needsHeader && header.row() == null) {
      throw new BrokenFileException(
          "no header ends within the first 128 KB, though %s has cells. Set skipRows to the number of lines above the header, then run `kelpline retry`.",
          in.place(row));
    }
    while (row != null && rows.wantsMore()) {
      Row next = in.next();
      boolean isData = isData(row, next, in);
      if (isData && next != null) {
        columns.add(row);
      } else if (isData) {
        last = row;
        lastPlace = in.place(row);
      }
      row = next;
    }
  }

  private boolean isData(Row row, @Nullable Row next, Rows in) throws IOException {
    Row titleAbove = row.afterGap() ? null : title;
    boolean isSetOff = row.afterGap() || titleAbove != null;
    title =
        isSetOff && row.filled() == 1 && !row.hasValues()
            ? (titleAbove == null ? row : titleAbove)
            : null;
    endsInDoubt = title != null;
    if (titleAbove == null && !laterHeaders.mayBeOne(row)) {
      return true;
    } else if (laterHeaders.isRepeat(row)) {
      return false;
    }
    int signs =
        allIsData ? 0 : laterHeaders.signs(row, next, titleAbove != null ? 2 : isSetOff ? 1 : 0);
    if (signs > 1) {
      throw secondTable(row, titleAbove == null ? row : titleAbove, next, in);
    }
    endsInDoubt |= signs > 0 || (laterHeaders.hasOtherSize(row) && row.isNames());
    return true;
  }

  private BrokenFileException secondTable(Row second, Row start, @Nullable Row next, Rows in)
      throws IOException {
    long lastLine = second.lastLine();
    for (Row row = next; row != null; row = in.next()) {
      lastLine = row.lastLine();
    }
    return new BrokenFileException(
        "%s is a second header, with other columns or in another order. Send each table as a file of its own. Or set skipFooter=%d to load only what is above it, %sor skipFooter=0 if it is data, then run `kelpline retry`.",
        in.place(second),
        lastLine - start.line() + 1 + skipFooter,
        in.countsFromStart() ? HeaderRules.optionsFor(second) + " for only what is below, " : "");
  }

  /**
   * Adds the last row unless it is a total, for which the file is read once more.
   *
   * @param whole null if the file goes on after these rows
   */
  public void finish(Rows.@Nullable Again whole) throws IOException {
    if (last == null) {
      return;
    }
    Row named = header.row();
    if (whole != null && named != null && header.hasPreamble()) {
      rows.leaveOut("what precedes the header at line " + named.line() + " was left out");
    }
    TotalRow total =
        whole == null || allIsData ? null : TotalRow.shapedLikeOne(last, header.firstRows());
    if (whole != null && total != null) {
      try (Rows all = whole.open()) {
        if (total.sumsUp(all)) {
          rows.leaveOut(lastPlace + " is a total of the rows above it, and was left out");
          endsInDoubt = true;
          last = null;
          return;
        }
      }
    }
    columns.add(last);
  }

  /** After {@link #finish}: the column of the last row's last cell, if that row is data. */
  public Optional<String> lastColumn() {
    return Optional.ofNullable(last)
        .map(row -> row.size() - 1)
        .filter(cell -> cell >= 0)
        .map(columns::nameAt);
  }

  /** Whether the last rows would be read in the same way if more followed. */
  public boolean endsPlainly() {
    return !endsInDoubt;
  }

  /** Whether more rows could show a decimal mark that settles a value. */
  public boolean sawAmbiguity() {
    return columns.sawAmbiguity();
  }
}
