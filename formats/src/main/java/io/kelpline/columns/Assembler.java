package io.kelpline.columns;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.jspecify.annotations.Nullable;

/** Puts rows together from their leaves, by the definition and repetition levels. */
public final class Assembler {
  private final Field root;
  private final Consumer<@Nullable Object> counter;

  /** The counter sees each value once it is made, and may refuse it by throwing. */
  public Assembler(Field root, Consumer<@Nullable Object> counter) {
    this.root = root;
    this.counter = counter;
  }

  /** Starts on what the leaves hold now. */
  public void rewind() {
    for (LeafCursor cursor : root.cursors) {
      cursor.rewind();
    }
  }

  /** The next row's values, in a new array. */
  public @Nullable Object[] next() {
    return fields(root);
  }

  /** Whether any leaf has places left. */
  public boolean hasMore() {
    for (LeafCursor cursor : root.cursors) {
      if (cursor.hasMore()) {
        return true;
      }
    }
    return false;
  }

  private @Nullable Object[] fields(Field struct) {
    @Nullable Object[] values = new Object[struct.children.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = counted(struct.children[i]);
    }
    return values;
  }

  /** A field's next value. */
  @Nullable Object counted(Field field) {
    Object value = field.decoder != null ? primitive(field) : nested(field);
    counter.accept(value);
    return value;
  }

  private static @Nullable Object primitive(Field field) {
    LeafCursor cursor = field.cursors[0];
    Object value = cursor.hasValue() ? field.decode(cursor) : null;
    cursor.advance();
    return value;
  }

  private @Nullable Object nested(Field field) {
    LeafCursor first = field.cursors[0];
    int definition = Levels.definition(first.levels());
    if (definition < field.depth.present()) {
      skip(field);
      return null;
    } else if (field.form != Field.Form.ARRAY && field.form != Field.Form.MAP) {
      return new GenericInternalRow(fields(field));
    }
    List<@Nullable Object> items = new ArrayList<>();
    List<@Nullable Object> values = field.form == Field.Form.MAP ? new ArrayList<>() : null;
    if (definition == field.depth.present()) {
      skip(field);
    } else {
      do {
        items.add(counted(field.children[0]));
        if (values != null) {
          values.add(counted(field.children[1]));
          // An entry weighs as much as the map.
          counter.accept(items);
        }
      } while (first.hasMore() && Levels.repetition(first.levels()) == field.nextEntry());
    }
    var array = new GenericArrayData(items.toArray());
    return values == null
        ? array
        : new ArrayBasedMapData(array, new GenericArrayData(values.toArray()));
  }

  private static void skip(Field field) {
    for (LeafCursor cursor : field.cursors) {
      cursor.advance();
    }
  }
}
