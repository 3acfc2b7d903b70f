package io.kelpline.formats.csv;

import com.google.common.base.Strings;
import com.univocity.parsers.common.TextParsingException;
import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.formats.FormatOptions;
import io.kelpline.formats.input.TextBuffer;
import io.kelpline.formats.limit.BrokenFileException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * One way of writing CSV. It finds where a record ends, and univocity splits it into cells: left to
 * itself, univocity accepts an unclosed quote and knows only one kind of line end per file.
 */
final class CsvDialect {
  static final int MAX_CELLS = 20_480;

  /** A record's extent. It is malformed if text follows a closing quote. */
  record Extent(int end, boolean malformed) {}

  /** No valid UTF-8 has this byte. */
  private static final int NONE = 0xff;

  /** Univocity cannot do without a quote, and no cell starts with half a character. */
  private static final char NO_QUOTE = '\udc00';

  /** Univocity drops some NULs, so they pass through it as something that no text holds. */
  private static final String NUL_STAND_IN = "\ud800\ud800";

  private final String separator;
  private final byte[] separatorBytes;
  private final int quote;
  private final int escape;
  private final int comment;
  private final boolean padded;
  private final boolean keepsSpaces;
  private final CsvParserSettings settings = baseSettings();
  private CsvParser parser;

  /**
   * @param padded whether spaces before a cell are dropped
   */
  CsvDialect(Options options, String separator, boolean padded) {
    this.separator = separator;
    this.padded = padded;
    separatorBytes = separator.getBytes(StandardCharsets.UTF_8);
    quote = character(options, FormatOptions.QUOTE, NONE);
    escape = character(options, FormatOptions.ESCAPE, quote);
    comment = character(options, FormatOptions.COMMENT, NONE);
    settings.getFormat().setDelimiter(separator);
    settings.getFormat().setQuote(quote == NONE ? NO_QUOTE : (char) quote);
    settings.getFormat().setQuoteEscape(quote == NONE ? NO_QUOTE : (char) escape);
    keepsSpaces = !padded && !options.get(FormatOptions.IGNORE_TRAILING_WHITE_SPACE);
    settings.setIgnoreLeadingWhitespaces(padded);
    settings.setIgnoreTrailingWhitespaces(options.get(FormatOptions.IGNORE_TRAILING_WHITE_SPACE));
    parser = new CsvParser(settings);
  }

  static CsvParserSettings baseSettings() {
    CsvParserSettings settings = new CsvParserSettings();
    settings.getFormat().setLineSeparator("\n");
    settings.setNormalizeLineEndingsWithinQuotes(false);
    settings.setCommentProcessingEnabled(false);
    settings.setSkipBitsAsWhitespace(false);
    settings.setEmptyValue("");
    settings.setMaxColumns(MAX_CELLS);
    settings.setMaxCharsPerColumn(-1);
    settings.setInputBufferSize(16 << 10);
    settings.setReadInputOnSeparateThread(false);
    settings.setErrorContentLength(0);
    return settings;
  }

  private static int character(Options options, Option<String> option, int unset) {
    return options
        .find(option)
        .filter(text -> !text.isEmpty())
        .map(text -> (int) text.charAt(0))
        .orElse(unset);
  }

  String separator() {
    return separator;
  }

  /** The extent of the record at the text's start, or null if a quote in it is never closed. */
  @Nullable Extent extent(TextBuffer text) throws IOException {
    if (text.at(0) == comment) {
      return new Extent(text.lineEnd(0), false);
    }
    int at = text.find(0, quote);
    while (text.at(at) == quote) {
      if (startsCell(text, at)) {
        int opening = at;
        at = closingQuote(text, at + 1);
        if (text.at(at) == TextBuffer.END) {
          return null;
        } else if (!endsCell(text, at + 1)) {
          // On a later line, this quote more likely opens a cell, and the first was never closed.
          return text.lineEnd(opening) < at ? null : new Extent(text.lineEnd(at), true);
        }
      }
      at = text.find(at + 1, quote);
    }
    return new Extent(at, false);
  }

  private boolean startsCell(TextBuffer text, int quoteAt) throws IOException {
    for (int at = quoteAt; ; at--) {
      int before = at - separatorBytes.length;
      if (at == 0 || (before >= 0 && text.matches(before, separatorBytes))) {
        return true;
      } else if (!padded || !isSpace(text.at(at - 1))) {
        return false;
      }
    }
  }

  private int closingQuote(TextBuffer text, int from) throws IOException {
    for (int at = from; ; at++) {
      int next = text.at(at);
      if (next == escape && (text.at(at + 1) == quote || text.at(at + 1) == escape)) {
        at++;
      } else if (next == quote || next == TextBuffer.END) {
        return at;
      }
    }
  }

  private boolean endsCell(TextBuffer text, int from) throws IOException {
    for (int at = from; ; at++) {
      int next = text.at(at);
      if (next == TextBuffer.END
          || next == '\n'
          || next == '\r'
          || text.matches(at, separatorBytes)) {
        return true;
      } else if (!isSpace(next)) {
        return false;
      }
    }
  }

  /** What univocity skips as white space. */
  private static boolean isSpace(int b) {
    return b > 1 && b <= ' ';
  }

  private @Nullable String @Nullable [] split(String record) {
    // Without quotes or trimming there is nothing to parse, and univocity is slow to start on a
    // line.
    if (keepsSpaces && record.indexOf(quote) < 0) {
      @Nullable String[] cells =
          StringUtils.splitByWholeSeparatorPreserveAllTokens(record, separator, MAX_CELLS + 1);
      if (cells.length <= MAX_CELLS) {
        Arrays.setAll(cells, i -> Strings.emptyToNull(cells[i]));
        return cells;
      }
    }
    if (record.indexOf(0) < 0) {
      return parser.parseLine(record);
    }
    return Arrays.stream(parser.parseLine(record.replace("\0", NUL_STAND_IN)))
        .map(cell -> cell == null ? null : cell.replace(NUL_STAND_IN, "\0"))
        .toArray(String[]::new);
  }

  /** The cells of a well-formed record, null where empty; none if it is blank or a comment. */
  @Nullable String[] cells(TextBuffer text, int end) throws IOException {
    if (end == 0 || text.at(0) == comment) {
      return new String[0];
    }
    try {
      @Nullable String[] cells = split(text.text(0, end));
      for (int i = 0; cells != null && i < cells.length; i++) {
        String cell = cells[i];
        if (cell != null && !cell.isBlank() && !cell.equals("\032")) {
          return cells;
        }
      }
      return new String[0];
    } catch (TextParsingException e) {
      // It still holds the cells of this row.
      parser = new CsvParser(settings);
      throw new BrokenFileException(
          "%s has more than %d cells. Check that the file is CSV, and its line ends.",
          text.line(0), MAX_CELLS);
    }
  }
}
