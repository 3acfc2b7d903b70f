package io.kelpline.columns;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A node of a schema that is stored in {@link Leaf}s: the row, a field at any depth, an array's
 * items, or a map's keys or values.
 */
public final class Field {
  /** What its values are. {@code PRIMITIVE} ones are a file's, and mean nothing until decoded. */
  public enum Form {
    STRUCT,
    ARRAY,
    MAP,
    VARIANT,
    PRIMITIVE,
    TRUTH,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    DECIMAL,
    TEXT,
    BYTES
  }

  /**
   * Where a field stands.
   *
   * @param absent the definition level of a null, which is that of the field's holder
   * @param present the least definition level at which it is not null
   * @param repetition how many arrays and maps lie around it
   */
  public record Depth(int absent, int present, int repetition) {
    public static final Depth ROW = new Depth(0, 0, 0);

    /** That of a struct's field. */
    public Depth field(boolean isOptional) {
      return new Depth(present, isOptional ? present + 1 : present, repetition);
    }

    /** That of an array's or a map's entries, which are never null. */
    public Depth entry() {
      return new Depth(present + 1, present + 1, repetition + 1);
    }
  }

  final DataType type;
  final Form form;
  final Depth depth;
  final Field[] children;
  final Leaf[] leaves;
  final LeafCursor[] cursors;
  private final Leaf first;
  final @Nullable Function<LeafCursor, Object> decoder;

  private Field(
      DataType type,
      Form form,
      Depth depth,
      Field[] children,
      Leaf[] leaves,
      LeafCursor[] cursors,
      @Nullable Function<LeafCursor, Object> decoder) {
    this.type = type;
    this.form = form;
    this.depth = depth;
    this.children = children;
    this.leaves = leaves;
    this.cursors = cursors;
    first = leaves.length == 0 ? new Leaf(0, 0) : leaves[0];
    this.decoder = decoder;
  }

  public static Field primitive(
      DataType type, Form form, Depth depth, int width, Function<LeafCursor, Object> decoder) {
    var leaf = new Leaf(width, depth.present);
    return new Field(
        type,
        form,
        depth,
        new Field[0],
        new Leaf[] {leaf},
        new LeafCursor[] {new LeafCursor(leaf)},
        decoder);
  }

  /** The children are a struct's fields, an array's items, or a map's keys and values. */
  public static Field nested(DataType type, Form form, Depth depth, List<Field> children) {
    int count = 0;
    for (Field child : children) {
      count += child.leaves.length;
    }
    var leaves = new Leaf[count];
    var cursors = new LeafCursor[count];
    int at = 0;
    for (Field child : children) {
      System.arraycopy(child.leaves, 0, leaves, at, child.leaves.length);
      System.arraycopy(child.cursors, 0, cursors, at, child.leaves.length);
      at += child.leaves.length;
    }
    return new Field(type, form, depth, children.toArray(new Field[0]), leaves, cursors, null);
  }

  public DataType type() {
    return type;
  }

  public Form form() {
    return form;
  }

  public Depth depth() {
    return depth;
  }

  public int childCount() {
    return children.length;
  }

  public Field child(int position) {
    return children[position];
  }

  /** Its own, or the first below it. */
  public Leaf leaf() {
    return first;
  }

  public List<Leaf> leaves() {
    return Arrays.asList(leaves);
  }

  public int leafCount() {
    return leaves.length;
  }

  /** The value at which a cursor on its leaf stands. */
  public Object decode(LeafCursor cursor) {
    return requireNonNull(decoder).apply(cursor);
  }

  /** Adds a null. The repetition level is that of the place in each leaf. */
  public void addNull(int repetition) {
    addPlace(Levels.of(repetition, depth.absent));
  }

  /** Adds an array or a map without entries. */
  public void addEmpty(int repetition) {
    addPlace(Levels.of(repetition, depth.present));
  }

  private void addPlace(int levels) {
    for (Leaf leaf : leaves) {
      leaf.levels().add(levels);
    }
  }

  /** The repetition level of an array's or a map's entries after the first. */
  public int nextEntry() {
    return depth.repetition + 1;
  }

  /** Adds one of Catalyst's values, of which it keeps nothing. */
  public void add(@Nullable Object value, int repetition) {
    Shredder.add(this, value, repetition);
  }
}
