package io.kelpline.formats.json;

import io.kelpline.formats.input.Phrase;
import io.kelpline.formats.schema.Column;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A key as records spell it, and the keys of the objects in its value. Most records have theirs in
 * the same order, so each remembers which followed it, and a look-up is seldom needed.
 */
final class JsonKey {
  // The names in files can be endless.
  private static final int MOST_WITHOUT_COLUMN = 256;
  private static final int LONGEST = 1_000;

  /** Null if the table has none. */
  final @Nullable Column column;

  /** Whether nothing is wanted of its values. */
  final boolean isSkipped;

  private final Map<String, JsonKey> inner = new HashMap<>();
  private final Guesses first = new Guesses();
  private final Guesses next = new Guesses();

  /** A key with the comma before it, the colon after it, and the spaces that they had. */
  private record Guess(Phrase written, JsonKey key) {}

  /** Two, as a key may be absent from some records. */
  private static final class Guesses {
    @Nullable Guess one;
    @Nullable Guess other;
  }

  /** For the record itself. */
  JsonKey() {
    this(null, false);
  }

  private JsonKey(@Nullable Column column, boolean isSkipped) {

    this.column = column;
    this.isSkipped = isSkipped;
  }

  /** Takes the next key of an object in this one's value, if it is one that has followed before. */
  @Nullable JsonKey guessAfter(@Nullable JsonKey before, JsonCursor in) {
    Guesses guesses = before == null ? first : before.next;
    Guess one = guesses.one;
    Guess other = guesses.other;
    return one != null && in.take(one.written)
        ? one.key
        : other != null && in.take(other.written) ? other.key : null;
  }

  /** Takes any other. Null if there is none, or there have been too many. */
  @Nullable JsonKey readAfter(@Nullable JsonKey before, Column struct, JsonCursor in) {
    int from = in.length();
    JsonKey key = before == null || in.take(',') ? lookUp(struct, in) : null;
    if (key == null || !in.take(':')) {
      return null;
    }
    var unused = in.peek();
    if (in.length() - from <= 2 * LONGEST) {
      Guesses guesses = before == null ? first : before.next;
      guesses.other = guesses.one;
      guesses.one = new Guess(in.since(from), key);
    }
    return key;
  }

  private @Nullable JsonKey lookUp(Column struct, JsonCursor in) {
    if (!in.takeString() || in.to() - in.from() > LONGEST) {
      return null;
    }
    String name = in.text();
    JsonKey key = inner.get(name);
    if (key == null && inner.size() < struct.fields().size() + MOST_WITHOUT_COLUMN) {
      key = new JsonKey(struct.find(name), struct.skips(name));
      inner.put(name, key);
    }
    return key;
  }
}
