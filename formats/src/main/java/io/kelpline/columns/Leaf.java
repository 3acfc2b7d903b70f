package io.kelpline.columns;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What some whole rows have in one primitive column, at any depth. */
public final class Leaf {
  // More values are told apart by hashing.
  private static final int MOST_COMPARED = 16;

  // Each numbered value weighs as much as the longest, and a writer has a table of all entries.
  private static final int LONGEST_NUMBERED = 256;
  private static final int MOST_NUMBERED = 1 << 18;

  private final int width;
  private final int definition;
  private final Levels levels = new Levels();
  private PlainValues values = new PlainValues();

  // While it is set, the values are the numbers of its entries.
  private @Nullable Dictionary dictionary;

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
    if (dictionary != null) {
      var plain = new PlainValues();
      for (int at = 0; at < values.size(); at += Integer.BYTES) {
        dictionary.addTo(plain, PlainValues.intAt(values.array(), at));
      }
      values = plain;
      dictionary = null;
    }
    return values;
  }

  /** Set if it holds {@link #numbers}, which spares a writer the look-up of each value. */
  public @Nullable Dictionary dictionary() {
    return dictionary;
  }

  /** Ints, for as long as there is a {@link #dictionary}. */
  public PlainValues numbers() {
    return values;
  }

  /** Adds values, but not their places. */
  public void addEntries(Dictionary from, int[] entries, int count) {
    if (values.size() == 0 && from.longest() <= LONGEST_NUMBERED && from.size() <= MOST_NUMBERED) {
      dictionary = from;
    }
    if (from.equals(dictionary)) {
      values.addInts(entries, count);
      return;
    }
    PlainValues plain = values();
    for (int i = 0; i < count; i++) {
      from.addTo(plain, entries[i]);
    }
  }

  /** Whether every place has the one value that {@link #values} holds. */
  public boolean isConstant() {
    return isConstant;
  }

  /** Its bytes at most, with all values spelled out. */
  public long weight() {
    long bytes =
        dictionary == null
            ? values.size()
            : (long) values.size() / Integer.BYTES * dictionary.longest();
    return bytes + (long) Integer.BYTES * levels.size();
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

  /** Keeps the first rows, and gives what follows them to an empty leaf. */
  public void moveRowsAfter(int rows, Leaf to) {
    int places = levels.startOfRow(rows);
    if (places < levels.size()) {
      int count = levels.count(0, places, definition);
      int end = dictionary == null ? skip(0, count) : count * Integer.BYTES;
      to.dictionary = dictionary;
      to.levels.add(levels, places, levels.size());
      to.values.add(values.array(), end, values.size());
      levels.cutTo(places);
      values.cutTo(end);
    }
  }

  /** An empty leaf gets all that another has. */
  public void addAll(Leaf from) {
    levels.add(from.levels, 0, from.levels.size());
    addValuesOf(from);
  }

  /** An empty leaf gets the chosen rows of another, of which there must be some. */
  void addSome(Leaf from, BitSet chosen) {
    int[] theirLevels = from.levels.array();
    if (from.isConstant) {
      levels.fill(theirLevels[0], chosen.cardinality());
      addValuesOf(from);
      return;
    }
    dictionary = from.dictionary;
    int storedWidth = dictionary == null ? width : Integer.BYTES;
    byte[] theirs = from.values.array();
    for (int place = 0, at = 0, end, row = -1; place < from.levels.size(); place++, at = end) {
      row += Levels.repetition(theirLevels[place]) == 0 ? 1 : 0;
      boolean hasValue = Levels.definition(theirLevels[place]) == definition;
      end = hasValue ? PlainValues.after(theirs, at, storedWidth) : at;
      if (chosen.get(row)) {
        levels.add(theirLevels[place]);
        values.add(theirs, at, end);
      }
    }
  }

  /** Adds another leaf's rows after its own. It keeps no dictionary. */
  public void append(Leaf from) {
    PlainValues theirs = from.values();
    if (levels.size() == 0) {
      addValuesOf(from);
    } else if (!(isConstant && from.isConstant && values.isSameAs(theirs))) {
      if (isConstant) {
        var all = new PlainValues();
        spellOut(all);
        values = all;
        isConstant = false;
      }
      from.spellOut(values);
    }
    levels.add(from.levels, 0, from.levels.size());
  }

  /** Adds the value of each place that has one. */
  public void spellOut(PlainValues to) {
    for (int left = isConstant ? levels.size() : 1; left > 0; left--) {
      to.add(values().array(), 0, values().size());
    }
  }

  /** As {@link #addAll}, without the places. */
  public void addValuesOf(Leaf from) {
    values.add(from.values.array(), 0, from.values.size());
    dictionary = from.dictionary;
    isConstant = from.isConstant;
  }

  /** Where the value starts that lies so many after the one that starts at {@code from}. */
  public int skip(int from, int count) {
    if (width != PlainValues.VARYING) {
      return from + count * width;
    }
    int at = from;
    for (int i = 0; i < count; i++) {
      at = PlainValues.after(values().array(), at, width);
    }
    return at;
  }

  /** Whether two of some values that follow each other are the same. */
  public boolean hasTwins(int from, int count) {
    byte[] bytes = values().array();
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
    dictionary = null;
    isConstant = false;
  }
}
