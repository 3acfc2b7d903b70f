package io.kelpline.formats.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import io.kelpline.formats.input.TextBuffer;
import io.kelpline.formats.limit.BrokenFileException;
import io.kelpline.formats.limit.Excerpt;
import io.kelpline.formats.limit.Limits;
import io.kelpline.formats.row.Patience;
import io.kelpline.formats.row.RowBuilder;
import io.kelpline.formats.value.Scalars;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the records in one JSON text. A parser runs over all that is buffered, and a new one starts
 * after a bad line or a refill. What stands between records is overwritten with spaces, so that to
 * the parser the items of an array are values back to back.
 */
final class JsonRecords implements Closeable {
  /** An error this close to the buffer's end may only be a token that was cut there. */
  private static final int NEAR_END = 16;

  private static final int LOOK_BELOW = 4 << 10;
  private static final int LINES_BELOW = 3;
  private static final CharMatcher OPENING = CharMatcher.anyOf("{[");
  private static final CharMatcher CLOSING = CharMatcher.anyOf("}]");

  /** Starts with a key or an array's end, or is an item: indented, or followed by a comma. */
  private static final Pattern INNER_LINE =
      Pattern.compile("(?s)\\s*(?:\"[^\"]*\"\\s*:|\\]).*|\\s+\\{.*|.*\\},\\s*");

  private static final int RECORD_SEPARATOR = 0x1e;
  private static final int DOS_END_OF_FILE = 0x1a;
  private static final byte[] NULL_ITEM = "null,".getBytes(StandardCharsets.UTF_8);

  private final TextBuffer text;
  private final JsonFactory factory;
  private final Scalars scalars;
  private final Limits limits;
  private final RowBuilder rows;
  private final JsonKey keys;
  private final PlainJson plain;

  private final Patience patience = new Patience();
  private @Nullable Run run;
  private boolean inArray;
  private boolean endsOpen;
  private boolean checked;
  private String firstFault = "";

  /** A parser over the buffer as it was after a number of refills, from an index on. */
  private record Run(JsonParser parser, JsonValues values, int from, long refills) {}

  JsonRecords(
      TextBuffer text, JsonFactory factory, JsonKey keys, Scalars scalars, RowBuilder rows) {
    this.text = text;
    this.factory = factory;
    this.scalars = scalars;
    this.rows = rows;
    this.keys = keys;
    limits = rows.limits();
    plain = new PlainJson(scalars, rows);
  }

  /** Says whether the text ended where more text could not change what was read. */
  boolean readAll() throws IOException {
    rows.tree().beforeChange(this::checkSyntax);
    while (rows.wantsMore()) {
      int next = text.at(0);
      if (next == TextBuffer.END) {
        if (inArray) {
          throw new BrokenFileException(
              "the JSON array is still open where the file ends, at %s. Send the whole file again.",
              text.line(0));
        }
        break;
      } else if (next == ' ' || next == '\n' || next == '\r' || next == '\t') {
        text.advance(1);
      } else if (next == '{') {
        readObject();
      } else if (next == ',' || next == RECORD_SEPARATOR || next == DOS_END_OF_FILE) {
        blankOut(1);
      } else if (inArray ? next == ']' : next == '[' && opensRecords()) {
        inArray = !inArray;
        blankOut(1);
      } else if (text.markAt(0) > 0) {
        blankOut(text.markAt(0));
      } else if (text.isAtCodeFence() || (next == '/' && text.at(1) == '/')) {
        endsOpen |= text.at(text.lineEnd(0)) == TextBuffer.END;
        blankOut(text.lineEnd(0));
      } else if (inArray) {
        readOtherItem(next);
      } else {
        rescue(text.lineEnd(0), "is not an object");
      }
    }
    return !endsOpen;
  }

  String firstFault() {
    return firstFault;
  }

  private void blankOut(int length) {
    Arrays.fill(text.array(), text.start(), text.start() + length, (byte) ' ');
    text.advance(length);
  }

  /** Tells an array of records from a line such as {@code [INFO] started}. */
  private boolean opensRecords() throws IOException {
    int offset = 1;
    while (text.at(offset) == ' ' || text.at(offset) == '\t') {
      offset++;
    }
    int first = text.at(offset);
    return first == TextBuffer.END
        || "{]\r\n".indexOf(first) >= 0
        || text.matches(offset, NULL_ITEM);
  }

  private void readOtherItem(int first) throws IOException {
    if (first == '"' || first == '[') {
      readValue();
      return;
    }
    int end = 1;
    while (text.at(end) > ' ' && text.at(end) != ',' && text.at(end) != ']') {
      end++;
    }
    if (!text.text(0, end).matches("null|true|false|NaN|-?\\d[-+.\\deE]*")) {
      throw invalid(0, "an array holds something that is not a value");
    }
    rescue(end, "has an item that is not an object");
  }

  private void readObject() throws IOException {
    if (!patience.triesNext() || rows.tree().hasChanged()) {
      readValue();
      return;
    }
    close();
    checked = false;
    try {
      if (plain.read(text, keys)) {
        patience.noted(true);
        text.advance(plain.length());
        return;
      }
    } catch (SyntaxFault fault) {
      recover(fault.error, fault.offset);
      return;
    }
    if (mayBeCutAt(plain.length())) {
      text.readMore();
    } else {
      patience.noted(false);
      readValue();
    }
  }

  private boolean mayBeCutAt(int offset) {
    return offset >= text.available() - NEAR_END && !text.hasEnded();
  }

  /** Reads the value at offset 0, or refills the buffer for another try. */
  private void readValue() throws IOException {
    Run current = currentRun();
    @Nullable Object[] row = null;
    checked = false;
    try {
      if (current.parser().nextToken() == JsonToken.START_OBJECT) {
        row = rows.begin();
        current.values().readFields(rows.tree().root(), row);
      } else {
        current.parser().skipChildren().finishToken();
      }
    } catch (JsonProcessingException e) {
      recover(e, reached(current));
      return;
    } catch (SyntaxFault fault) {
      recover(fault.error, fault.offset);
      return;
    }
    int length = reached(current);
    text.checkSize(length);
    if (row == null) {
      rescue(length, "has an item that is not an object");
    } else {
      rows.finish(row);
      text.advance(length);
    }
  }

  private Run currentRun() throws IOException {
    if (run == null || run.refills() != text.refills()) {
      close();
      JsonParser parser = newParser();
      run = new Run(parser, new JsonValues(scalars, rows, parser), text.start(), text.refills());
    }
    return run;
  }

  private JsonParser newParser() throws IOException {
    return factory.createParser(text.array(), text.start(), text.available());
  }

  private int reached(Run run) {
    return run.from() + (int) run.parser().currentLocation().getByteOffset() - text.start();
  }

  private static final class SyntaxFault extends RuntimeException {
    private static final long serialVersionUID = 1;
    final JsonProcessingException error;
    final int offset;

    SyntaxFault(JsonProcessingException error, int offset) {
      super(null, null, false, false);
      this.error = error;
      this.offset = offset;
    }
  }

  /** Runs before a record changes the schema, which a malformed one must not do. */
  private void checkSyntax() {
    if (checked) {
      return;
    }
    checked = true;
    try (JsonParser parser = newParser()) {
      try {
        parser.nextToken();
        parser.skipChildren();
      } catch (JsonProcessingException e) {
        throw new SyntaxFault(e, (int) parser.currentLocation().getByteOffset());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void recover(JsonProcessingException error, int reached) throws IOException {
    close();
    checked = true;
    if (error instanceof StreamConstraintsException
        && error.getOriginalMessage().contains("nesting depth")) {
      throw BrokenFileException.tooDeep("the record at " + text.line(0), limits.depth());
    }
    int offset = Math.min(reached, text.available());
    if (mayBeCutAt(offset)) {
      text.readMore();
      return;
    }
    boolean ranOut = offset == text.available() && text.hasEnded();
    String cause =
        error instanceof JsonEOFException
            ? "it ends within a record"
            : Ascii.truncate(
                error.getOriginalMessage().replaceFirst("(?s)(: |\n| \\(for | \\(start ).*", ""),
                100,
                "...");
    if (inArray || spansLines(offset) || goesOnBelow()) {
      throw invalid(offset, cause);
    }
    endsOpen |= ranOut;
    rescue(text.lineEnd(0), "is malformed" + Excerpt.inBrackets(cause));
  }

  /**
   * Whether the faulty record is laid out over several lines, and not one bad line that the parser
   * ran on from. Going on in the middle of such a record would take its inner objects for rows.
   */
  private boolean spansLines(int fault) throws IOException {
    List<String> lines =
        text.text(0, text.lineEnd(Math.max(0, fault - 1)))
            .lines()
            .filter(line -> !line.isBlank())
            .toList();
    if (lines.size() > 1 && lines.get(0).strip().equals("{") && !lines.get(1).startsWith("{")) {
      return true;
    }
    return lines.stream()
        .skip(1)
        .anyMatch(line -> line.matches("(?s)\\s*[\"}\\]].*|\\s+\\{.*|.*\\},\\s*"));
  }

  /** Whether a faulty first line leaves its record open, and the next lines look like the rest. */
  private boolean goesOnBelow() throws IOException {
    int end = text.lineEnd(0);
    String first = text.text(0, end);
    if (OPENING.countIn(first) <= CLOSING.countIn(first)) {
      return false;
    }
    int most = Math.min(end + LOOK_BELOW, limits.recordSize());
    String cut = text.at(most) == TextBuffer.END ? "" : "...";
    return (text.text(end, Math.min(most, text.available())) + cut)
        .lines()
        .filter(line -> !line.isBlank())
        .limit(LINES_BELOW)
        .anyMatch(INNER_LINE.asMatchPredicate());
  }

  private BrokenFileException invalid(int offset, String cause) {
    return new BrokenFileException(
        "%s is not valid JSON%s, within an array or a record of several lines. Correct the file and send it again.",
        text.line(offset), Excerpt.inBrackets(cause));
  }

  private void rescue(int length, String fault) throws IOException {
    close();
    if (firstFault.isEmpty()) {
      firstFault = text.line(0) + " " + fault;
    }
    checked = true;
    endsOpen |= text.at(length) == TextBuffer.END;
    rows.badRecord(text.text(0, length));
    text.advance(length);
  }

  @Override
  public void close() throws IOException {
    if (run != null) {
      run.parser().close();
      run = null;
    }
  }
}
