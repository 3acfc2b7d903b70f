package io.kelpline.columns;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/** What some whole rows have in one primitive column, at any depth. */
public final class Leaf {
  // More values are told apart by hashing.
  private static final int MOST_COMPARED = 16;

  private final int width;
  private final int definition;
  private final Levels levels = new Levels();
  private final PlainValues values = new PlainValues();
  private boolean isConstant;

  /** {@code definition} is the level of a place with a value. */
  public Leaf(int width, int definition) {
    this.width = width;
    this.definition = definition;
  }

  /** See {@link PlainValues#VARYING}. */
  public int width() {
    return width;
  }

  public int definition() {
    return definition;
  }

  public Levels levels() {
    return levels;
  }

  public PlainValues values() {
    return values;
  }

  /** Whether every place has the one value that {@link #values} holds. */
  public boolean isConstant() {
    return isConstant;
  }

  public long weight() {
    return values.size() + (long) Integer.BYTES * levels.size();
  }

  /** A whole number, the bits of a floating-point one, or 1 for true. */
  public void addNumber(long bits, int repetition) {
    levels.add(Levels.of(repetition, definition));
    values.addNumber(bits, width);
  }

  public void addBytes(byte[] bytes, int from, int to, int repetition) {
    levels.add(Levels.of(repetition, definition));
    if (width == PlainValues.VARYING) {
      values.addWithLength(bytes, from, to - from);
    } else {
      values.add(bytes, from, to);
    }
  }

  /** Gives so many rows what its only row has, in a single place. */
  void repeat(int rows) {
    isConstant = values.size() > 0;
    levels.fill(levels.array()[0], rows - 1);
  }

  /** Keeps the first rows, and adds what follows them to another leaf. */
  public void moveRowsAfter(int rows, Leaf to) {
    int places = levels.startOfRow(rows);
    if (places < levels.size()) {
      int end = skip(0, levels.count(0, places, definition));
      to.levels.add(levels, places, levels.size());
      to.values.add(values.array(), end, values.size());
      levels.cutTo(places);
      values.cutTo(end);
    }
  }

  /** Adds all that another leaf has. */
  public void addAll(Leaf from) {
    levels.add(from.levels, 0, from.levels.size());
    values.add(from.values.array(), 0, from.values.size());
    isConstant = from.isConstant;
  }

  /** Where the value starts that lies so many after the one that starts at {@code from}. */
  public int skip(int from, int count) {
    if (width != PlainValues.VARYING) {
      return from + count * width;
    }
    int at = from;
    for (int i = 0; i < count; i++) {
      at = PlainValues.after(values.array(), at, width);
    }
    return at;
  }

  /** Whether two of some values that follow each other are the same. */
  public boolean hasTwins(int from, int count) {
    byte[] bytes = values.array();
    Set<ByteBuffer> seen = count > MOST_COMPARED ? new HashSet<>() : null;
    for (int i = 0, at = from, end; i < count; i++, at = end) {
      end = PlainValues.after(bytes, at, width);
      if (seen != null ? !seen.add(ByteBuffer.wrap(bytes, at, end - at)) : isAmong(from, at, end)) {
        return true;
      }
    }
    return false;
  }

  private boolean isAmong(int first, int from, int to) {
    byte[] bytes = values.array();
    for (int at = first, end; at < from; at = end) {
      end = PlainValues.after(bytes, at, width);
      if (end - at == to - from && Arrays.equals(bytes, at, end, bytes, from, to)) {
        return true;
      }
    }
    return false;
  }

  public void clear() {
    levels.clear();
    values.clear();
    isConstant = false;
  }
}
