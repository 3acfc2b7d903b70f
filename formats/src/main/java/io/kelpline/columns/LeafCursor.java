package io.kelpline.columns;

import java.util.Arrays;

/** Goes through a leaf's places. A decoder calls one of the getters, once. */
public final class LeafCursor {
  private final Leaf leaf;
  private int place;
  private int at;

  public LeafCursor(Leaf leaf) {
    this.leaf = leaf;
  }

  public void rewind() {
    place = 0;
    at = 0;
  }

  public boolean hasMore() {
    return place < leaf.levels().size();
  }

  /** Those of the current place. */
  int levels() {
    if (!hasMore()) {
      throw new IllegalStateException("a column has fewer values than its row group has rows");
    }
    return leaf.levels().array()[place];
  }

  public boolean hasValue() {
    return Levels.definition(levels()) == leaf.definition();
  }

  public void advance() {
    if (hasValue() && !leaf.isConstant()) {
      at = PlainValues.after(leaf.values().array(), at, leaf.width());
    }
    place++;
  }

  public boolean getBoolean() {
    return leaf.values().array()[at] != 0;
  }

  public int getInteger() {
    requireWidth(Integer.BYTES);
    return PlainValues.intAt(leaf.values().array(), at);
  }

  public long getLong() {
    requireWidth(Long.BYTES);
    return PlainValues.longAt(leaf.values().array(), at);
  }

  public float getFloat() {
    return Float.intBitsToFloat(getInteger());
  }

  public double getDouble() {
    return Double.longBitsToDouble(getLong());
  }

  public byte[] getBytes() {
    byte[] values = leaf.values().array();
    int from = leaf.width() == PlainValues.VARYING ? at + Integer.BYTES : at;
    return Arrays.copyOfRange(values, from, PlainValues.after(values, at, leaf.width()));
  }

  private void requireWidth(int width) {
    if (leaf.width() != width) {
      throw new IllegalStateException("a column's values are not of its type");
    }
  }
}
