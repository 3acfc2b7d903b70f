package io.kelpline.formats.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import io.kelpline.columns.PlainValues;
import io.kelpline.formats.grid.CellBytes;
import io.kelpline.formats.input.TextBuffer;
import io.kelpline.formats.input.Words;
import java.io.IOException;
import java.util.Arrays;

/**
 * Finds the cells and the end of one record after another. A parser on the whole stream could not
 * go on after a malformed line, or give its text.
 */
final class CellSplitter {
  static final int MAX_CELLS = 20_480;

  /** A record has text after a closing quote. */
  static final int MALFORMED = -1;

  static final int NEVER_CLOSED = -2;

  /** No valid UTF-8 has this byte. */
  private static final byte[] NO_SEPARATOR = {(byte) 0xff};

  private final TextBuffer text;
  private final CsvDialect dialect;
  private final byte[] separator;

  // Whether a cell without quotes is all that stands between two single bytes.
  private final boolean isPlain;

  // Cells with escapes, without them. Their bounds count from here until the record's end is known.
  private final PlainValues unescaped = new PlainValues();

  private int[] bounds = new int[32];
  private int count;
  private int lines;

  CellSplitter(TextBuffer text, CsvDialect dialect) {
    this.text = text;
    this.dialect = dialect;
    separator = dialect.isOneColumn() ? NO_SEPARATOR : dialect.separator().getBytes(UTF_8);
    isPlain =
        separator.length == 1 && !dialect.dropsLeadingSpaces() && !dialect.dropsTrailingSpaces();
  }

  /** The length of the record at offset 0, or a negative fault. */
  int split() throws IOException {
    count = 0;
    lines = 1;
    unescaped.clear();
    for (int at = isPlain ? takePlainCells() : 0; ; at += separator.length) {
      int quote = openingQuote(at);
      at = quote < 0 ? unquoted(at) : quoted(quote + 1);
      if (at < 0 || isLineEnd(text.at(at))) {
        return at;
      }
    }
  }

  /**
   * Takes the first cells up to one with a quote, or the last, eight bytes at a time. Gives the
   * offset of that one.
   */
  private int takePlainCells() {
    byte[] bytes = text.array();
    int start = text.start();
    int end = start + text.available() - Long.BYTES;
    int cell = 0;
    for (int at = start; at <= end && count < MAX_CELLS - Long.BYTES; at += Long.BYTES) {
      long word = Words.at(bytes, at);
      long stops =
          Words.marks(word, dialect.quote()) | Words.marks(word, '\n') | Words.marks(word, '\r');
      for (long found = Words.marks(word, separator[0] & 0xff) & (stops - 1) & ~stops;
          found != 0;
          found &= found - 1) {
        int next = at - start + Words.first(found);
        add(next == cell ? CellBytes.EMPTY : cell, next == cell ? CellBytes.EMPTY : next);
        cell = next + 1;
      }
      if (stops != 0) {
        break;
      }
    }
    return cell;
  }

  /** Of the last record. Of more than {@link #MAX_CELLS}, only one more is given. */
  CellBytes cells(int length) {
    text.checkSize(length);
    byte[] bytes = new byte[length + unescaped.size()];
    System.arraycopy(text.array(), text.start(), bytes, 0, length);
    int[] own = Arrays.copyOf(bounds, 2 * count);
    if (unescaped.size() > 0) {
      System.arraycopy(unescaped.array(), 0, bytes, length, unescaped.size());
      Arrays.setAll(own, i -> own[i] < CellBytes.EMPTY ? length + inUnescaped(own[i]) : own[i]);
    }
    return new CellBytes(bytes, length, own);
  }

  /** How many the last record has. */
  int lines() {
    return lines;
  }

  /** Turns an offset in {@link #unescaped} into a bound that no other can be, and back. */
  private static int inUnescaped(int offset) {
    return CellBytes.EMPTY - 1 - offset;
  }

  private void add(int from, int to) {
    if (count <= MAX_CELLS) {
      if (2 * count == bounds.length) {
        bounds = Arrays.copyOf(bounds, 2 * bounds.length);
      }
      bounds[2 * count] = from;
      bounds[2 * count++ + 1] = to;
    }
  }

  /** The offset of the quote that opens the cell here, past any spaces; else -1. */
  private int openingQuote(int from) throws IOException {
    for (int at = from; ; at++) {
      int next = text.at(at);
      if (next == dialect.quote()) {
        return at;
      } else if (next > ' ' || !dialect.dropsLeadingSpaces() || endsCell(at)) {
        return -1;
      }
    }
  }

  private int unquoted(int start) throws IOException {
    int end = text.find(start, separator[0] & 0xff);
    while (separator.length > 1 && !endsCell(end)) {
      end = text.find(end + 1, separator[0] & 0xff);
    }
    int from = start;
    int to = end;
    if (from < to && dialect.dropsLeadingSpaces() && mayBeSpace(from)) {
      from = to - Utf8.encodedLength(text.text(from, to).stripLeading());
    }
    if (from < to && dialect.dropsTrailingSpaces() && mayBeSpace(to - 1)) {
      to = from + Utf8.encodedLength(text.text(from, to).stripTrailing());
    }
    if (from < to) {
      add(from, to);
    } else {
      add(CellBytes.EMPTY, CellBytes.EMPTY);
    }
    return end;
  }

  private boolean mayBeSpace(int at) throws IOException {
    return (byte) text.at(at) <= ' ';
  }

  private int quoted(int start) throws IOException {
    int quote = dialect.quote();
    int escape = dialect.escape();
    int before = unescaped.size();
    int copied = start;
    int at = text.find(start, quote, escape);
    for (; ; at = text.find(at + 1, quote, escape)) {
      int next = text.at(at);
      if (next == escape && (text.at(at + 1) == quote || text.at(at + 1) == escape)) {
        unescaped.add(text.array(), text.start() + copied, text.start() + at);
        copied = ++at;
      } else if (next == quote) {
        break;
      } else if (next == TextBuffer.END) {
        return NEVER_CLOSED;
      } else if (next == '\r' || (next == '\n' && text.at(at - 1) != '\r')) {
        lines++;
      }
    }
    if (copied == start) {
      add(start, at);
    } else {
      unescaped.add(text.array(), text.start() + copied, text.start() + at);
      add(inUnescaped(before), inUnescaped(unescaped.size()));
    }
    while (!endsCell(++at)) {
      if (text.at(at) != ' ' && text.at(at) != '\t') {
        // On a later line, this quote more likely opens a cell, and the first was never closed.
        return lines > 1 ? NEVER_CLOSED : MALFORMED;
      }
    }
    return at;
  }

  private boolean endsCell(int at) throws IOException {
    return isLineEnd(text.at(at)) || text.matches(at, separator);
  }

  private static boolean isLineEnd(int next) {
    return next == '\n' || next == '\r' || next == TextBuffer.END;
  }
}
