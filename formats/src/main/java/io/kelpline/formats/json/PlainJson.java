package io.kelpline.formats.json;

import static java.util.Objects.requireNonNull;

import io.kelpline.columns.Field;
import io.kelpline.formats.input.TextBuffer;
import io.kelpline.formats.limit.Limits;
import io.kelpline.formats.limit.RecordSize;
import io.kelpline.formats.row.RowBuilder;
import io.kelpline.formats.schema.Column;
import io.kelpline.formats.schema.Kind;
import io.kelpline.formats.value.Numbers;
import io.kelpline.formats.value.Scalars;
import java.io.IOException;

/**
 * Moves the usual record from its bytes straight into columns: strict JSON in which every value
 * fits a column that the table has. It gives up on any other, which {@link JsonValues} then reads
 * through Jackson. Each method says whether what it read is usual.
 */
final class PlainJson {
  /** No value counts for more against {@code maxRecordSize}, with its field or its map's entry. */
  private static final int HEAVIEST = RecordSize.DECIMAL + 2 * RecordSize.OBJECT;

  private final Scalars scalars;
  private final RowBuilder rows;
  private final Limits limits;
  private final JsonCursor in = new JsonCursor();
  private long weight;

  PlainJson(Scalars scalars, RowBuilder rows) {
    this.scalars = scalars;
    this.rows = rows;
    limits = rows.limits();
  }

  /** Adds the object at offset 0. The schema must not have changed. */
  boolean read(TextBuffer text, JsonKey keys) throws IOException {
    in.begin(text);
    weight = 0;
    Field out = requireNonNull(rows.usualRows());
    boolean isUsual = false;
    try {
      isUsual = struct(keys, rows.tree().root(), out, 0, 1) && in.length() <= limits.recordSize();
    } finally {
      if (!isUsual) {
        rows.dropUnusualRow();
      }
    }
    if (isUsual) {
      // What is null costs a place in each leaf, and a number may be longer there than it is here.
      rows.endUsualRows(1, in.length() + weight / 8 + (long) RecordSize.NULL * out.leafCount());
    }
    return isUsual;
  }

  /** How far the last read came. */
  int length() {
    return in.length();
  }

  private boolean struct(JsonKey holder, Column struct, Field out, int repetition, int depth) {
    in.take('{');
    long object = ++struct.objectsRead;
    int count = 0;
    int filled = 0;
    JsonKey key = null;
    for (; ; count++) {
      JsonKey before = key;
      key = holder.guessAfter(before, in);
      if (key == null && in.take('}')) {
        break;
      }
      key = key != null ? key : holder.readAfter(before, struct, in);
      if (key == null) {
        return false;
      }
      Column column = key.column;
      if (column == null) {
        if (!(key.isSkipped ? in.skipValue(limits.depth() - depth) : in.takeNull())) {
          return false;
        }
      } else if (column.seenIn != object
          && value(key, column, out.child(column.position()), repetition, depth)) {
        column.seenIn = object;
        filled++;
      } else {
        return false;
      }
    }
    for (int i = out.childCount() - 1; filled < out.childCount(); i--) {
      if (struct.fields().get(i).seenIn != object) {
        addNull(out.child(i), repetition);
        filled++;
      }
    }
    struct.sawObject(count);
    return weight <= limits.recordSize();
  }

  private void addNull(Field out, int repetition) {
    out.addNull(repetition);
    weight += (long) RecordSize.NULL * out.leafCount();
  }

  private boolean value(JsonKey key, Column column, Field out, int repetition, int depth) {
    weight += HEAVIEST;
    int first = in.peek();
    if (first == '"') {
      return string(column, out, repetition);
    } else if (first <= '9') {
      return number(column, out, repetition);
    } else if (first == '{' && depth < limits.depth()) {
      return column.kind() == Kind.STRUCT
          ? struct(key, column, out, repetition, depth + 1)
          : column.kind() == Kind.MAP && map(key, column, out, repetition, depth + 1);
    } else if (first == '[' && depth < limits.depth()) {
      return column.kind() == Kind.ARRAY && array(key, column, out, repetition, depth + 1);
    } else if (in.takeNull()) {
      addNull(out, repetition);
      return true;
    }
    return in.takeTruth()
        && (column.kind() == Kind.BOOLEAN
            ? addTruth(first == 't', out, repetition)
            : rows.addIfUsual(Scalars.truth(column, first == 't'), out, repetition));
  }

  private static boolean addTruth(boolean value, Field out, int repetition) {
    out.leaf().addNumber(value ? 1 : 0, repetition);
    return true;
  }

  private boolean string(Column column, Field out, int repetition) {
    if (column.kind() == Kind.BINARY || !in.takeString()) {
      return false;
    }
    return (!in.hasEscapes()
            && scalars.addUsual(column, in.bytes(), in.from(), in.to(), out, repetition))
        || rows.addIfUsual(scalars.string(column, in.text()), out, repetition);
  }

  private boolean number(Column column, Field out, int repetition) {
    return in.takeNumber()
        && (Numbers.addUsual(column, in.bytes(), in.from(), in.to(), '.', out, repetition)
            || rows.addIfUsual(Numbers.fitWritten(column, in.text()), out, repetition));
  }

  private boolean array(JsonKey key, Column column, Field out, int repetition, int depth) {
    in.take('[');
    if (in.take(']')) {
      out.addEmpty(repetition);
      return true;
    }
    for (int next = repetition; weight <= limits.recordSize(); next = out.nextEntry()) {
      if (!value(key, column.items(), out.child(0), next, depth)) {
        return false;
      } else if (!in.take(',')) {
        return in.take(']');
      }
    }
    return false;
  }

  private boolean map(JsonKey key, Column column, Field out, int repetition, int depth) {
    in.take('{');
    if (in.take('}')) {
      out.addEmpty(repetition);
      return true;
    }
    Field keys = out.child(0);
    int firstKey = keys.leaf().values().size();
    for (int count = 1; weight <= limits.recordSize(); count++) {
      int next = count == 1 ? repetition : out.nextEntry();
      if (!(string(column.keys(), keys, next)
          && in.take(':')
          && value(key, column.items(), out.child(1), next, depth))) {
        return false;
      } else if (!in.take(',')) {
        return in.take('}') && !keys.leaf().hasTwins(firstKey, count);
      }
    }
    return false;
  }
}
