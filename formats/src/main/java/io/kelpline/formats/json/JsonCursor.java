package io.kelpline.formats.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.kelpline.formats.input.Phrase;
import io.kelpline.formats.input.TextBuffer;
import io.kelpline.formats.input.Words;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * Strict JSON's tokens, in the text that is buffered. Each method that takes one first passes over
 * white space, and says whether it is there.
 */
final class JsonCursor {
  private static final int END = -1;
  private static final Phrase NULL = Phrase.of("null");
  private static final Phrase TRUE = Phrase.of("true");
  private static final Phrase FALSE = Phrase.of("false");
  private static final String ESCAPES = "\"\\/bfnrt";
  private static final String ESCAPED = "\"\\/\b\f\n\r\t";

  private byte[] bytes = {};
  private int start;
  private int at;
  private int limit;

  // The last number, or the last string without its quotes.
  private int from;
  private int to;
  private boolean hasEscapes;

  @SuppressWarnings("ReferenceEquality") // Storing it anew would cost the collector's barrier.
  void begin(TextBuffer text) {
    if (bytes != text.array()) {
      bytes = text.array();
    }
    start = text.start();
    at = start;
    limit = start + text.available();
  }

  int length() {
    return at - start;
  }

  /** The next token's first byte. */
  int peek() {
    return at < limit && bytes[at] > ' ' ? bytes[at] : peekPastSpace();
  }

  private int peekPastSpace() {
    for (; at < limit; at++) {
      int next = bytes[at];
      if (next != ' ' && next != '\n' && next != '\r' && next != '\t') {
        return next;
      }
    }
    return END;
  }

  @CanIgnoreReturnValue
  boolean take(char mark) {
    if (peek() != mark) {
      return false;
    }
    at++;
    return true;
  }

  /** Passes over no white space. */
  boolean take(Phrase phrase) {
    if (!phrase.standsAt(bytes, at, limit)) {
      return false;
    }
    at += phrase.length();
    return true;
  }

  /** What was taken since {@link #length} gave this. */
  Phrase since(int length) {
    return new Phrase(Arrays.copyOfRange(bytes, start + length, at));
  }

  boolean takeNull() {
    return peek() == 'n' && take(NULL);
  }

  boolean takeTruth() {
    return take(peek() == 't' ? TRUE : FALSE);
  }

  boolean takeString() {
    if (!take('"')) {
      return false;
    }
    from = at;
    hasEscapes = false;
    at = Words.find(bytes, at, limit, '"', '\\', ' ');
    while (at < limit && bytes[at] == '\\' && takeEscape()) {
      hasEscapes = true;
      at = Words.find(bytes, at, limit, '"', '\\', ' ');
    }
    to = at;
    return at < limit && bytes[at++] == '"';
  }

  private boolean takeEscape() {
    int length = at + 1 < limit && bytes[at + 1] == 'u' ? 6 : 2;
    if (length > limit - at) {
      at = limit;
      return false;
    }
    boolean isValid = length == 6 || ESCAPES.indexOf(bytes[at + 1]) >= 0;
    for (int i = 2; i < length; i++) {
      isValid &= HexFormat.isHexDigit(bytes[at + i]);
    }
    at += isValid ? length : 0;
    return isValid;
  }

  /** Only if a comma, a bracket or a space ends it, so that it cannot have been cut. */
  boolean takeNumber() {
    from = at;
    hasEscapes = false;
    skipIf('-');
    if (!(skipIf('0') || skipDigits()) || (skipIf('.') && !skipDigits())) {
      return false;
    } else if (skipIf('e') || skipIf('E')) {
      var unused = skipIf('+') || skipIf('-');
      if (!skipDigits()) {
        return false;
      }
    }
    to = at;
    int next = peek();
    return next == ',' || next == '}' || next == ']';
  }

  @CanIgnoreReturnValue
  private boolean skipIf(char expected) {
    boolean isThere = at < limit && bytes[at] == expected;
    at += isThere ? 1 : 0;
    return isThere;
  }

  private boolean skipDigits() {
    int first = at;
    int end = first;
    while (end < limit && bytes[end] >= '0' && bytes[end] <= '9') {
      end++;
    }
    at = end;
    return end > first;
  }

  /** Passes over a value, in which so many objects and arrays may lie within each other. */
  boolean skipValue(int depth) {
    int first = peek();
    if (first != '{' && first != '[') {
      return first == '"' ? takeString() : takeNull() || takeTruth() || takeNumber();
    }
    at++;
    for (boolean isFirst = true; !take(first == '{' ? '}' : ']'); isFirst = false) {
      if (depth == 0
          || !(isFirst || take(','))
          || (first == '{' && !(takeString() && take(':')))
          || !skipValue(depth - 1)) {
        return false;
      }
    }
    return depth > 0;
  }

  byte[] bytes() {
    return bytes;
  }

  int from() {
    return from;
  }

  int to() {
    return to;
  }

  boolean hasEscapes() {
    return hasEscapes;
  }

  /** The last number, or what the last string stands for. */
  String text() {
    String written = new String(bytes, from, to - from, UTF_8);
    if (!hasEscapes) {
      return written;
    }
    var text = new StringBuilder(written.length());
    for (int i = 0; i < written.length(); i++) {
      char next = written.charAt(i);
      if (next != '\\') {
        text.append(next);
      } else if (written.charAt(++i) == 'u') {
        text.append((char) HexFormat.fromHexDigits(written, i + 1, i + 5));
        i += 4;
      } else {
        text.append(ESCAPED.charAt(ESCAPES.indexOf(written.charAt(i))));
      }
    }
    return text.toString();
  }
}
