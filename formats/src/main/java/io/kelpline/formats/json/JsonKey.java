package io.kelpline.formats.json;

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

  private final byte[] quoted;
  private final Map<String, JsonKey> inner = new HashMap<>();
  private final Guesses first = new Guesses();
  private final Guesses next = new Guesses();

  /** Two, as a key may be absent from some records. */
  private static final class Guesses {
    @Nullable JsonKey one;
    @Nullable JsonKey other;
  }

  /** For the record itself. */
  JsonKey() {
    this(new byte[0], null, false);
  }

  private JsonKey(byte[] quoted, @Nullable Column column, boolean isSkipped) {
    this.quoted = quoted;
    this.column = column;
    this.isSkipped = isSkipped;
  }

  /** Reads a key of an object in this one's value. Null if there is none, or too many. */
  @Nullable JsonKey readAfter(@Nullable JsonKey before, Column struct, JsonCursor in) {
    Guesses guesses = before == null ? first : before.next;
    if (guesses.one != null && in.take(guesses.one.quoted)) {
      return guesses.one;
    } else if (guesses.other != null && in.take(guesses.other.quoted)) {
      return guesses.other;
    }
    JsonKey key = lookUp(struct, in);
    guesses.other = guesses.one;
    guesses.one = key;
    return key;
  }

  private @Nullable JsonKey lookUp(Column struct, JsonCursor in) {
    if (!in.takeString() || in.to() - in.from() > LONGEST) {
      return null;
    }
    String name = in.text();
    JsonKey key = inner.get(name);
    if (key == null && inner.size() < struct.fields().size() + MOST_WITHOUT_COLUMN) {
      key = new JsonKey(in.quoted(), struct.find(name), struct.skips(name));
      inner.put(name, key);
    }
    return key;
  }
}
