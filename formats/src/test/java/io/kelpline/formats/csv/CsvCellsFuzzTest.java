package io.kelpline.formats.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.formats.FormatOptions;
import io.kelpline.formats.grid.CellBytes;
import io.kelpline.formats.input.TextBuffer;
import io.kelpline.formats.input.TextBuffers;
import io.kelpline.testkit.fuzz.Caps;
import io.kelpline.testkit.fuzz.FuzzInput;
import io.kelpline.testkit.fuzz.FuzzTarget;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The splitter beside RFC 4180 as a regular expression. A faulty line has no cells in either. */
class CsvCellsFuzzTest extends FuzzTarget {
  private static final Caps CAPS = Caps.ofMegabytes(16);
  private static final List<String> SEPARATORS =
      List.of(",", "\t", "||", "§", FormatOptions.NO_SEPARATOR);
  private static final Pattern LINE = Pattern.compile("[^\r\n]*+(?:\r\n|[\r\n]|\\z)");

  private final Map<CsvDialect, Grammar> grammars = new HashMap<>();

  @Override
  protected List<byte[]> seeds() {
    return List.of(
        FuzzInput.seed("a,,longer than a word,\"x\"\"y\",\"\"\r\n\"1\n2\" ,é\r3", 0, 0, 0, 0, 0),
        FuzzInput.seed("a\tb\t\t5\"\t\"\\\"\\\\\\n\"\n1\t2\t3\t4\t5\t6\t7\n", 1, 1, 0, 0, 1),
        FuzzInput.seed(" a | b ||  \"c||\" ||\u2003d\u2003\n", 2, 0, 1, 1, 0),
        FuzzInput.seed("a§°§\"b\"§ \n", 3, 0, 0, 1, 1),
        FuzzInput.seed("a,b\n \"c\"\n", 4, 0, 1, 0, 0));
  }

  @Override
  protected Outcome check(FuzzInput input) throws Exception {
    var dialect =
        new CsvDialect(
            input.oneOf(SEPARATORS),
            '"',
            input.flag() ? '\\' : '"',
            '#',
            input.flag(),
            input.flag());
    int memory = input.flag() ? 16 : 8 << 10;
    // The buffer drops a closing Ctrl-Z before the splitter sees it.
    String text = input.restAsText().replace("\032", "");

    List<List<String>> records = CAPS.run(() -> split(TextBuffers.of(text, memory), dialect));

    assertThat(records).isEqualTo(grammars.computeIfAbsent(dialect, Grammar::new).records(text));
    return records.contains(List.of()) ? Outcome.REFUSED : Outcome.ACCEPTED;
  }

  private static List<List<String>> split(TextBuffer text, CsvDialect dialect) throws IOException {
    var splitter = new CellSplitter(text, dialect);
    List<List<String>> records = new ArrayList<>();
    while (text.at(0) != TextBuffer.END) {
      int length = splitter.split();
      records.add(length < 0 ? List.of() : texts(splitter.cells(length)));
      text.advance(text.afterLineEnd(length < 0 ? text.lineEnd(0) : length));
    }
    return records;
  }

  private static List<String> texts(CellBytes cells) {
    List<String> texts = new ArrayList<>();
    for (int i = 0; i < cells.size(); i++) {
      int from = cells.bounds()[2 * i];
      int length = cells.bounds()[2 * i + 1] - from;
      texts.add(from == CellBytes.EMPTY ? null : new String(cells.bytes(), from, length, UTF_8));
    }
    return texts;
  }

  private static final class Grammar {
    private final CsvDialect dialect;
    private final Pattern escaped;
    private final Pattern cell;

    Grammar(CsvDialect dialect) {
      this.dialect = dialect;
      String separator = dialect.isOneColumn() ? "(?!)" : Pattern.quote(dialect.separator());
      String within = "(?!" + separator + "|[\r\n])";
      String escape = "\\x%1$02x([\"\\x%1$02x])".formatted(dialect.escape());
      String opening = (dialect.dropsLeadingSpaces() ? "(?:" + within + "[\\x00- ])*+" : "") + '"';
      String quoted =
          "%s(?<quoted>(?:%s|[^\"])*+)\"(?:%s[ \t])*+".formatted(opening, escape, within);
      String plain = "(?!%s)(?<plain>(?:%s.)*+)".formatted(opening, within);
      escaped = Pattern.compile(escape);
      cell =
          Pattern.compile(
              "(?s)(?:%s|%s)(?:(?<more>%s)|\r\n|[\r\n]|\\z)".formatted(quoted, plain, separator));
    }

    List<List<String>> records(String text) {
      List<List<String>> records = new ArrayList<>();
      Matcher next = cell.matcher(text);
      for (int start = 0, at = 0; start < text.length(); start = at) {
        List<String> cells = new ArrayList<>();
        do {
          if (!next.region(at, text.length()).lookingAt()) {
            cells.clear();
            at = afterLine(text, start);
            break;
          }
          cells.add(value(next));
          at = next.end();
        } while (next.group("more") != null);
        records.add(cells);
      }
      return records;
    }

    private static int afterLine(String text, int start) {
      Matcher line = LINE.matcher(text);
      return line.find(start) ? line.end() : text.length();
    }

    private String value(Matcher found) {
      if (found.group("quoted") != null) {
        return escaped.matcher(found.group("quoted")).replaceAll("$1");
      }
      String plain = found.group("plain");
      plain = dialect.dropsLeadingSpaces() ? plain.stripLeading() : plain;
      plain = dialect.dropsTrailingSpaces() ? plain.stripTrailing() : plain;
      return plain.isEmpty() ? null : plain;
    }
  }
}
