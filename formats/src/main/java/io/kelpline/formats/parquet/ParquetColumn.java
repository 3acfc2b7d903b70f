package io.kelpline.formats.parquet;

import io.kelpline.columns.Leaf;
import io.kelpline.columns.Levels;
import io.kelpline.columns.RowBatch;
import io.kelpline.formats.limit.RecordSize;
import java.io.IOException;
import org.apache.parquet.column.ColumnDescriptor;

/** One column chunk, which it decodes into a leaf a few rows at a time. */
final class ParquetColumn {
  private final ParquetPages pages;
  private final Leaf leaf;
  private final int mostRepetition;

  // What was decoded beyond the rows that the leaf has.
  private final Leaf ahead;
  private int rowsBegun;

  // Levels whose values have not been decoded.
  private int[] repetitions = {};
  private int[] definitions = {};
  private int next;
  private int known;

  private int leftInPage;
  private boolean hasEnded;

  ParquetColumn(ColumnDescriptor column, ParquetPages pages, Leaf leaf) {
    this.pages = pages;
    this.leaf = leaf;
    mostRepetition = column.getMaxRepetitionLevel();
    ahead = new Leaf(leaf.width(), leaf.definition());
  }

  /**
   * Decodes the next rows, and says how many whole ones there are. It stops early at {@code room}
   * bytes. A first row that is larger is counted, as it cannot be left unfinished.
   */
  int decode(int wanted, long room, RecordSize firstRow) throws IOException {
    leaf.clear();
    leaf.addAll(ahead);
    ahead.clear();
    while (!hasEnded && wholeRows() < wanted && (leaf.weight() < room || wholeRows() == 0)) {
      if (next == known) {
        readLevels(wanted - wholeRows());
      } else {
        long before = leaf.weight();
        boolean isOverdue = before >= room;
        addPlaces(isOverdue ? room : room - before);
        if (isOverdue && wholeRows() == 0) {
          // A place weighs up to half more here than it will in the row.
          firstRow.add((leaf.weight() - before) / 2);
        }
      }
    }
    if (wholeRows() == 0) {
      throw new IOException("a column has fewer values than its row group has rows");
    }
    return Math.min(wanted, wholeRows());
  }

  private int wholeRows() {
    return mostRepetition == 0 || hasEnded ? rowsBegun : Math.max(0, rowsBegun - 1);
  }

  /** Leaves so many of the decoded rows in the leaf. The others wait for the next turn. */
  void keep(int rows) {
    if (rows < rowsBegun) {
      leaf.moveRowsAfter(rows, ahead);
    }
    rowsBegun -= rows;
  }

  boolean hasMore() throws IOException {
    return rowsBegun > 0 || next < known || leftInPage > 0 || pages.nextPage() > 0;
  }

  private void readLevels(int rowsWanted) throws IOException {
    if (leftInPage == 0) {
      leftInPage = pages.nextPage();
      hasEnded = leftInPage == 0;
    }
    next = 0;
    known = Math.min(leftInPage, mostRepetition == 0 ? rowsWanted : RowBatch.MOST_ROWS / 4);
    leftInPage -= known;
    if (definitions.length < known) {
      definitions = new int[known];
      repetitions = new int[known];
    }
    if (known > 0) {
      pages.readLevels(repetitions, definitions, known);
    }
  }

  private void addPlaces(long room) throws IOException {
    int defined = leaf.definition();
    int values = 0;
    for (int i = next; i < known; i++) {
      values += isZero(definitions[i] ^ defined);
    }
    int until = known;
    for (int left = values == 0 ? 0 : values - pages.values().read(values, room, leaf);
        left > 0; ) {
      left -= isZero(definitions[--until] ^ defined);
    }
    if (leaf.levels().size() == 0 && repetitions[next] != 0) {
      throw new IOException("a column starts within a row");
    }
    int at = leaf.levels().extend(until - next) - next;
    int[] levels = leaf.levels().array();
    int tooHigh = 0;
    int rows = 0;
    for (int i = next; i < until; i++) {
      levels[at + i] = Levels.of(repetitions[i], definitions[i]);
      tooHigh |= (mostRepetition - repetitions[i]) | (defined - definitions[i]);
      rows += isZero(repetitions[i]);
    }
    if (tooHigh < 0) {
      throw new IOException("a value has an impossible level");
    }
    rowsBegun += rows;
    next = until;
  }

  /** 1 or 0 for a number that is not negative, without a branch. */
  private static int isZero(int number) {
    return (number - 1) >>> 31;
  }
}
