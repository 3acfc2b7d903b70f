package io.kelpline.columns;

import java.util.Arrays;

/**
 * Parquet's repetition and definition level for each place in a column, both in one int. A place
 * holds a value, or stands for a null or an empty array at or above the column.
 */
public final class Levels {
  private static final int BITS = 16;
  private static final int MOST_KEPT = 1 << 16;
  private static final int[] NONE = {};

  private int[] levels = NONE;
  private int size;

  public static int of(int repetition, int definition) {
    return repetition << BITS | definition;
  }

  public static int repetition(int levels) {
    return levels >>> BITS;
  }

  public static int definition(int levels) {
    return levels & ((1 << BITS) - 1);
  }

  public void add(int both) {
    int at = extend(1);
    levels[at] = both;
  }

  public void add(Levels from, int start, int end) {
    int at = extend(end - start);
    System.arraycopy(from.levels, start, levels, at, end - start);
  }

  public void fill(int both, int count) {
    int at = extend(count);
    Arrays.fill(levels, at, at + count, both);
  }

  /** Gives the index in {@link #array} of so many more places, for the caller to fill. */
  public int extend(int count) {
    int at = size;
    if (count > levels.length - at) {
      levels = Arrays.copyOf(levels, Math.addExact(at, Math.max(count, at / 2 + 16)));
    }
    size = at + count;
    return at;
  }

  public int size() {
    return size;
  }

  /** Valid until the next change. */
  public int[] array() {
    return levels;
  }

  /** Where the row of this number, counted from 0, starts; else the size. */
  int startOfRow(int row) {
    int at = 0;
    for (int seen = 0; at < size; at++) {
      seen += repetition(levels[at]) == 0 ? 1 : 0;
      if (seen > row) {
        break;
      }
    }
    return at;
  }

  /** How many of some places have this definition level. */
  public int count(int from, int to, int definition) {
    int count = 0;
    for (int at = from; at < to; at++) {
      count += definition(levels[at]) == definition ? 1 : 0;
    }
    return count;
  }

  void cutTo(int places) {
    size = places;
  }

  public void clear() {
    size = 0;
    if (levels.length > MOST_KEPT) {
      levels = NONE;
    }
  }
}
