package io.kelpline.crash;

import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What the table must hold at the end: the writers' record, with its doubts settled by the store.
 */
record Expectation(List<Rows> files, List<RowStates> scenarios) {
  /**
   * A file's first {@code required} rows must be there, and none past {@code allowed}.
   *
   * @param intact whether the store has all that it acknowledged, so that its status is certain
   */
  record Rows(WrittenFile file, int required, int allowed, boolean intact) {}

  /**
   * How a table differs, in rows.
   *
   * @param stray rows that are garbled, that never were in the source, or that were to be taken out
   */
  record Difference(long expected, long lost, long doubled, long stray) {
    boolean isNone() {
      return lost == 0 && doubled == 0 && stray == 0;
    }

    Difference plus(Difference other) {
      return new Difference(
          expected + other.expected,
          lost + other.lost,
          doubled + other.doubled,
          stray + other.stray);
    }
  }

  Difference against(TableRows table) {
    long expected = 0;
    long lost = 0;
    long doubled = 0;
    long stray = table.garbled();
    Set<Integer> writersFiles = new HashSet<>(table.files());
    for (RowStates scenario : scenarios) {
      writersFiles.remove(scenario.id());
      Multiset<Integer> wanted = scenario.last();
      Multiset<Integer> found = table.of(scenario.id());
      Multiset<Integer> surplus = Multisets.difference(found, wanted);
      expected += wanted.size();
      lost += Multisets.difference(wanted, found).size();
      doubled += surplus.stream().filter(wanted::contains).count();
      stray += surplus.stream().filter(row -> !wanted.contains(row)).count();
    }
    for (int id : writersFiles) {
      doubled += table.doubled(id);
      stray += table.distinct(id);
    }
    for (Rows rows : files) {
      expected += rows.required;
      lost += lost(rows, table);
      stray -= table.distinct(rows.file.id(), 0, rows.allowed);
    }
    return new Difference(expected, lost, doubled, stray);
  }

  List<WrittenFile> missingFrom(TableRows table) {
    return files.stream().filter(rows -> lost(rows, table) > 0).map(Rows::file).toList();
  }

  private static int lost(Rows rows, TableRows table) {
    return rows.required - table.distinct(rows.file.id(), 0, rows.required);
  }
}
