package io.kelpline.formats.csv;

import io.kelpline.formats.grid.CellBytes;
import io.kelpline.formats.grid.Gaps;
import io.kelpline.formats.grid.Row;
import io.kelpline.formats.grid.Rows;
import io.kelpline.formats.input.TextBuffer;
import io.kelpline.formats.limit.BrokenFileException;
import java.io.IOException;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** The records of a text. */
final class CsvRows implements Rows {
  private static final BitSet NONE_TYPED = new BitSet();

  private final TextBuffer text;
  private final CsvDialect dialect;
  private final CellSplitter splitter;

  private final long lastLine;
  private final Gaps gaps;

  private long line;
  private boolean neverClosed;
  private boolean endsInsideCell;

  /**
   * @param line the number of the line at which the text stands
   * @param lastLine the last that may start a row
   */
  CsvRows(TextBuffer text, CsvDialect dialect, long line, long lastLine) {
    this.text = text;
    this.dialect = dialect;
    this.line = line;
    this.lastLine = lastLine;
    gaps = new Gaps(line - 1);
    splitter = new CellSplitter(text, dialect);
  }

  @Override
  public @Nullable Row next() throws IOException {
    while (line <= lastLine && text.at(0) != TextBuffer.END) {
      text.advance(text.markAt(0));
      boolean isComment =
          text.at(0) == dialect.comment() || (!dialect.isOneColumn() && text.isAtCodeFence());
      int found = isComment ? text.lineEnd(0) : splitter.split();
      int end = found < 0 ? text.lineEnd(0) : found;
      boolean hasCells = found >= 0 && !isComment;
      CellBytes cells = hasCells ? splitter.cells(end) : CellBytes.malformed(text.text(0, end));
      boolean isBlank = cells.size() <= CellSplitter.MAX_CELLS && cells.isBlank();
      endsInsideCell =
          !isComment
              && end > 0
              && text.at(end) == TextBuffer.END
              && text.at(end - 1) != dialect.quote()
              && !isBlank;
      long first = line;
      line += hasCells ? splitter.lines() : 1;
      text.advance(text.afterLineEnd(end));
      if (isComment) {
        gaps.passOver();
        continue;
      } else if (hasCells && isBlank) {
        continue;
      }
      var row = new Row(cells, NONE_TYPED, first, line - 1, gaps.before(first, line - 1));
      neverClosed = found == CellSplitter.NEVER_CLOSED;
      if (cells.size() > CellSplitter.MAX_CELLS) {
        throw new BrokenFileException(
            "%s has more than %d cells. Check that the file is CSV, and its line ends.",
            place(row), CellSplitter.MAX_CELLS);
      }
      return row;
    }
    return null;
  }

  /** Whether the row last given is just the first line of one whose quote is never closed. */
  boolean wasNeverClosed() {
    return neverClosed;
  }

  /** Whether neither a line break nor a quote follows the last cell of the text's last row. */
  boolean endsInsideCell() {
    return endsInsideCell;
  }

  boolean endsWithGap() {
    return gaps.wouldPrecede(line);
  }

  @Override
  public String place(Row row) {
    return text.place(row.line());
  }

  @Override
  public boolean countsFromStart() {
    return text.isFromStart();
  }

  @Override
  public void close() throws IOException {
    text.close();
  }
}
