package io.kelpline.formats.csv;

import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import io.kelpline.core.options.Options;
import io.kelpline.formats.Format;
import io.kelpline.formats.FormatOptions;
import io.kelpline.formats.input.TextBuffer;
import io.kelpline.formats.limit.BrokenFileException;
import io.kelpline.formats.schema.Names;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds a CSV file's separator and header in its first rows. */
final class CsvHeaders {
  private static final int PREVIEW = 128 << 10;
  private static final int MAX_DIALECTS = 32;
  private static final Pattern EXCEL_HINT = Pattern.compile("(?i)\"?sep=([^\"])\"?[,;\\t]*");

  /** The header under one separator, and how well that separator explains the rows. */
  private record Guess(String separator, HeaderChoice choice, long agreeing, List<CsvRow> rows) {
    CsvRow header() {
      return choice.header();
    }

    long known() {
      return choice.known();
    }
  }

  private final Options options;
  private final Optional<String> givenSeparator;
  private final Optional<Boolean> padded;
  private final boolean hasHeader;
  private final Map<String, CsvDialect> dialects = new HashMap<>();
  private final CsvParser detector;

  CsvHeaders(Options options) {
    this.options = options;
    givenSeparator = options.find(FormatOptions.SEP);
    padded = options.find(FormatOptions.IGNORE_LEADING_WHITE_SPACE);
    hasHeader = options.get(FormatOptions.HEADER);
    CsvParserSettings settings = CsvDialect.baseSettings();
    settings.setDelimiterDetectionEnabled(true, ',', ';', '\t', '|');
    detector = new CsvParser(settings);
  }

  /** Looks at a text from its start, without moving on in it. */
  CsvLayout find(TextBuffer text, String path, Predicate<String> known) throws IOException {
    int firstEnd = text.lineEnd(0);
    Matcher hint = EXCEL_HINT.matcher(text.text(0, firstEnd));
    int skipped = hint.matches() ? text.afterLineEnd(firstEnd) : 0;
    Optional<String> fixed = skipped > 0 ? Optional.of(hint.group(1)) : givenSeparator;
    String usual = fixed.orElse(Set.of("tsv", "tab").contains(Format.extension(path)) ? "\t" : ",");
    int length = previewLength(text);

    Guess best = guess(usual, rows(text.preview(length), skipped, usual), known);
    // A first row that names several known columns leaves nothing to detect.
    if (fixed.isEmpty() && (best == null || best.known() < 2)) {
      for (String separator : detect(text.preview(length).text(0, length))) {
        Guess other =
            separator.equals(usual)
                ? null
                : guess(separator, rows(text.preview(length), skipped, separator), known);
        if (other != null
            && other.header().cells().size() > 1
            && (best == null || isBetter(other, best))) {
          best = other;
        }
      }
    }
    if (best == null) {
      return new CsvLayout(
          dialect(usual, false), List.of(), skipped, List.of(), CsvLayout.Certainty.NONE);
    }
    return layout(best, text, skipped, fixed.isPresent());
  }

  private CsvLayout layout(Guess guess, TextBuffer text, int skipped, boolean separatorIsFixed) {
    CsvRow header = guess.header();
    CsvRow rival = guess.choice().rival();
    if (hasHeader && rival != null) {
      throw new BrokenFileException(
          "the header could be %s or %s. Name one of its columns in schemaHints, such as schemaHints='city STRING', then run `kelpline retry`.",
          text.line(header.start()), text.line(rival.start()));
    } else if (hasHeader
        && guess.known() == 0
        && header.values() > 0
        && !options.isSet(FormatOptions.HEADER)) {
      throw new BrokenFileException(
          "%s should be the header, but holds numbers or dates. Set header=false if the file has none, or header=true if those are names, then run `kelpline retry`.",
          text.line(header.start()));
    }
    int length = hasHeader ? header.next() : skipped;
    boolean sure = hasHeader ? guess.known() > 0 : separatorIsFixed;
    return new CsvLayout(
        dialect(
            guess.separator(),
            padded.orElseGet(() -> hasHeader && isPadded(header, guess.separator()))),
        hasHeader ? header.cells() : List.of(),
        length,
        guess.rows().stream().filter(row -> row.start() >= length).map(CsvRow::cells).toList(),
        guess.rows().size() == HeaderChoice.ROWS
            ? CsvLayout.Certainty.ALL
            : sure ? CsvLayout.Certainty.HEADER : CsvLayout.Certainty.NONE);
  }

  /** Whole lines, at least the first. */
  private static int previewLength(TextBuffer text) throws IOException {
    int length = 0;
    while (length < PREVIEW && text.at(length) != TextBuffer.END) {
      length = text.afterLineEnd(text.lineEnd(length));
    }
    return length;
  }

  /** Asks line by line, since a title would mislead the detector about the lines below it. */
  private Set<String> detect(String preview) {
    Set<String> separators = new LinkedHashSet<>();
    for (String line :
        preview.lines().filter(line -> !line.isBlank()).limit(HeaderChoice.ROWS).toList()) {
      // The detector takes an apostrophe for a quote.
      detector.beginParsing(new StringReader(line.replace('\'', 'x') + "\n"));
      separators.add(detector.getDetectedFormat().getDelimiterString());
      detector.stopParsing();
    }
    separators.retainAll(Set.of(",", ";", "\t", "|"));
    return separators;
  }

  private static boolean isBetter(Guess one, Guess other) {
    return Comparator.comparingLong(Guess::known)
            .thenComparingLong(Guess::agreeing)
            .thenComparingInt(guess -> guess.header().width())
            .compare(one, other)
        > 0;
  }

  private List<CsvRow> rows(TextBuffer text, int from, String separator) throws IOException {
    CsvDialect dialect = dialect(separator, true);
    List<CsvRow> rows = new ArrayList<>();
    int next = from;
    text.advance(from);
    while (rows.size() < HeaderChoice.ROWS && text.at(0) != TextBuffer.END) {
      CsvDialect.Extent extent = dialect.extent(text);
      if (extent == null) {
        break;
      }
      String line = text.text(0, extent.end());
      @Nullable String[] cells =
          extent.malformed() ? new String[] {line} : dialect.cells(text, extent.end());
      int length = text.afterLineEnd(extent.end());
      text.advance(length);
      next += length;
      if (cells.length > 0) {
        rows.add(
            new CsvRow(
                line, Arrays.stream(cells).map(CsvHeaders::trim).toList(), next - length, next));
      }
    }
    return rows;
  }

  static String trim(@Nullable String cell) {
    return cell == null ? "" : Names.SPACE.trimFrom(cell);
  }

  private @Nullable Guess guess(String separator, List<CsvRow> rows, Predicate<String> known) {
    if (rows.isEmpty()) {
      return null;
    }
    int usualCells = HeaderChoice.commonest(rows, row -> row.cells().size());
    long agreeing =
        usualCells == 1 ? 0 : rows.stream().filter(row -> row.cells().size() == usualCells).count();
    HeaderChoice choice = HeaderChoice.among(rows, name -> hasHeader && known.test(name));
    return new Guess(separator, choice, agreeing, rows);
  }

  private static boolean isPadded(CsvRow header, String separator) {
    return header.text().contains(separator + " ")
        && !header.text().replace(separator + " ", "").contains(separator);
  }

  private CsvDialect dialect(String separator, boolean padded) {
    if (dialects.size() > MAX_DIALECTS) {
      dialects.clear();
    }
    return dialects.computeIfAbsent(
        padded + separator, key -> new CsvDialect(options, separator, padded));
  }
}
