package io.kelpline.columns;

import java.util.ArrayList;
import java.util.List;

/** Rows sorted into numbered groups, column by column. Within a group they keep their order. */
public final class SortedRows {
  private final List<Column> columns = new ArrayList<>();
  private final List<Leaf> given = new ArrayList<>();
  private final int[] sizes;

  /** It takes the leaves' contents, one at a time, and leaves them empty. */
  public SortedRows(List<Leaf> leaves, int[] groupOfEachRow, int groups) {
    sizes = new int[groups];
    for (int group : groupOfEachRow) {
      sizes[group]++;
    }
    for (Leaf leaf : leaves) {
      columns.add(new Column(leaf, groupOfEachRow, groups));
      given.add(new Leaf(leaf.width(), leaf.definition()));
      leaf.clear();
    }
  }

  /** A group must have rows. They are valid until the next call. */
  public ShreddedRows get(int group) {
    for (int i = 0; i < given.size(); i++) {
      given.get(i).clear();
      columns.get(i).copy(group, sizes[group], given.get(i));
    }
    return new ShreddedRows(given, sizes[group]);
  }

  private static final class Column {
    private final Levels levels = new Levels();
    private final PlainValues values = new PlainValues();
    // Where each group starts, and then where the last one ends. Empty for a constant.
    private final int[] places;
    private final int[] bytes;

    Column(Leaf leaf, int[] groupOfEachRow, int groups) {
      places = new int[leaf.isConstant() ? 0 : groups + 1];
      bytes = new int[places.length];
      if (leaf.isConstant()) {
        levels.add(leaf.levels().array()[0]);
        values.add(leaf.values().array(), 0, leaf.values().size());
      } else {
        measure(leaf, groupOfEachRow);
        scatter(leaf, groupOfEachRow);
      }
    }

    private void measure(Leaf leaf, int[] groupOfEachRow) {
      int[] theirLevels = leaf.levels().array();
      byte[] theirs = leaf.values().array();
      for (int place = 0, at = 0, row = -1; place < leaf.levels().size(); place++) {
        row += Levels.repetition(theirLevels[place]) == 0 ? 1 : 0;
        int next = groupOfEachRow[row] + 1;
        places[next]++;
        if (Levels.definition(theirLevels[place]) == leaf.definition()) {
          int end = PlainValues.after(theirs, at, leaf.width());
          bytes[next] += end - at;
          at = end;
        }
      }
      for (int group = 1; group < places.length; group++) {
        places[group] += places[group - 1];
        bytes[group] += bytes[group - 1];
      }
    }

    private void scatter(Leaf leaf, int[] groupOfEachRow) {
      int[] theirLevels = leaf.levels().array();
      byte[] theirs = leaf.values().array();
      var unusedPlace = levels.extend(leaf.levels().size());
      var unusedByte = values.extend(leaf.values().size());
      int[] nextPlace = places.clone();
      int[] nextByte = bytes.clone();
      for (int place = 0, at = 0, row = -1; place < levels.size(); place++) {
        row += Levels.repetition(theirLevels[place]) == 0 ? 1 : 0;
        int group = groupOfEachRow[row];
        levels.array()[nextPlace[group]++] = theirLevels[place];
        if (Levels.definition(theirLevels[place]) == leaf.definition()) {
          int length = PlainValues.after(theirs, at, leaf.width()) - at;
          System.arraycopy(theirs, at, values.array(), nextByte[group], length);
          nextByte[group] += length;
          at += length;
        }
      }
    }

    void copy(int group, int rows, Leaf out) {
      if (places.length == 0) {
        out.levels().add(levels, 0, 1);
        out.values().add(values.array(), 0, values.size());
        out.repeat(rows);
      } else {
        out.levels().add(levels, places[group], places[group + 1]);
        out.values().add(values.array(), bytes[group], bytes[group + 1]);
      }
    }
  }
}
