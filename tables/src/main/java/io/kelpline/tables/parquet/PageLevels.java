package io.kelpline.tables.parquet;

import io.kelpline.columns.Levels;
import io.kelpline.columns.PlainValues;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;

/** The levels of one page of a column after another. Those that are all alike take no memory. */
final class PageLevels {
  /** A page's levels as it holds them, and what they come to. */
  record Encoded(PlainValues bytes, int places, int rows, int nulls) {}

  private final int mostRepetition;
  private final int mostDefinition;

  // The page starts with a run of these, and the others follow.
  private int first;
  private int run;
  private final Levels others = new Levels();

  PageLevels(ColumnDescriptor column) {
    mostRepetition = column.getMaxRepetitionLevel();
    mostDefinition = column.getMaxDefinitionLevel();
  }

  void add(Levels more) {
    int[] levels = more.array();
    int size = more.size();
    first = size() == 0 ? levels[0] : first;
    if (others.size() == 0
        && levels[0] == first
        && Arrays.equals(levels, 0, size - 1, levels, 1, size)) {
      run += size;
    } else {
      others.add(more, 0, size);
    }
  }

  /** For a column that is not repeated. */
  void add(int definition) {
    first = size() == 0 ? definition : first;
    if (others.size() == 0 && definition == first) {
      run++;
    } else {
      others.add(definition);
    }
  }

  int size() {
    return run + others.size();
  }

  long weight() {
    return (long) Integer.BYTES * others.size();
  }

  /** Ends the page. */
  Encoded take() {
    int places = size();
    var out = new PlainValues();
    int rows = mostRepetition == 0 ? places : encode(/* areRepetitions= */ true, out);
    int values = mostDefinition == 0 ? places : encode(/* areRepetitions= */ false, out);
    run = 0;
    others.clear();
    return new Encoded(out, places, rows, places - values);
  }

  /** Gives how many places start a row, or how many have a value. */
  private int encode(boolean areRepetitions, PlainValues out) {
    int bits = BytesUtils.getWidthFromMaxInt(areRepetitions ? mostRepetition : mostDefinition);
    int counted = areRepetitions ? 0 : mostDefinition;
    var runs = new PlainValues();
    int level = areRepetitions ? Levels.repetition(first) : Levels.definition(first);
    int count = level == counted ? run : 0;
    if (run > 0) {
      RunLengths.run(level, run, bits, runs);
    }
    int[] both = others.array();
    int[] levels = new int[others.size()];
    for (int i = 0; i < levels.length; i++) {
      levels[i] = areRepetitions ? Levels.repetition(both[i]) : Levels.definition(both[i]);
      // Without a branch, which would often be guessed wrong.
      count += ((levels[i] ^ counted) - 1) >>> 31;
    }
    RunLengths.encode(levels, levels.length, bits, runs);
    out.addWithLength(runs.array(), 0, runs.size());
    return count;
  }
}
