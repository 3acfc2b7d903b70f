package io.kelpline.columns;

import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Rows of one schema, column by column. It is filled, handed on and cleared, again and again. */
public final class RowBatch {
  /** Few enough for the processor's cache. A page of the data files holds a multiple of them. */
  public static final int MOST_ROWS = 1_000;

  public static final int MOST_WEIGHT = 1 << 20;

  /** Takes a row's values. */
  public interface RowVisitor {
    void accept(@Nullable Object[] row) throws IOException;
  }

  private final Field root;
  private int rows;

  public RowBatch(StructType schema) {
    root = Fields.of(schema, Field.Depth.ROW);
  }

  /** To add rows field by field. See {@link #endRows}. */
  public Field root() {
    return root;
  }

  public int rows() {
    return rows;
  }

  /** Counts rows that have been added through {@link #root}. */
  public void endRows(int count) {
    rows += count;
  }

  /** Forgets what has been added through {@link #root} since the last row ended. */
  public void dropUnended() {
    var dropped = new Leaf(0, 0);
    for (Leaf leaf : root.leaves) {
      leaf.moveRowsAfter(rows, dropped);
      dropped.clear();
    }
  }

  /** Keeps nothing of the row, whose memory may be used again. */
  public void add(InternalRow row) {
    Shredder.addFields(root, row, 0);
    rows++;
  }

  /** Gives a null to every row in the top-level columns to which nothing has been added. */
  public void fillMissing() {
    for (Leaf leaf : root.leaves) {
      if (leaf.levels().size() == 0) {
        leaf.levels().fill(0, rows);
      }
    }
  }

  /** Gives a primitive top-level column one value in every row, of which there must be some. */
  public void fill(int position, Object value) {
    Field column = root.children[position];
    column.leaf().clear();
    column.add(value, 0);
    column.leaf().repeat(rows);
  }

  /** Fills a top-level column from one of the same type, with the chosen rows of another batch. */
  public void copyColumn(int position, RowBatch from, int theirs, BitSet chosen) {
    Leaf[] leaves = root.children[position].leaves;
    for (int i = 0; i < leaves.length; i++) {
      Leaf leaf = from.root.children[theirs].leaves[i];
      if (rows == from.rows) {
        leaves[i].addAll(leaf);
      } else {
        leaves[i].addSome(leaf, chosen);
      }
    }
  }

  /** Valid until the next change. */
  public ShreddedRows shredded() {
    return new ShreddedRows(root.leaves(), rows);
  }

  /** The same of some top-level columns. */
  public ShreddedRows shredded(int[] positions) {
    List<Leaf> leaves = new ArrayList<>(root.leaves.length);
    for (int position : positions) {
      leaves.addAll(root.children[position].leaves());
    }
    return new ShreddedRows(leaves, rows);
  }

  public boolean isFull() {
    return rows >= MOST_ROWS || shredded().weight() >= MOST_WEIGHT;
  }

  /** Gives each in a new array. */
  public void forEachRow(RowVisitor visitor) throws IOException {
    var assembler = new Assembler(root, value -> {});
    assembler.rewind();
    for (int row = 0; row < rows; row++) {
      visitor.accept(assembler.next());
    }
  }

  /** Gives each row with only some top-level columns, always in the same array. */
  public void forEachRow(int[] positions, RowVisitor visitor) throws IOException {
    @Nullable Object[] values = new Object[root.children.length];
    var assembler = new Assembler(root, value -> {});
    assembler.rewind();
    for (int row = 0; row < rows; row++) {
      for (int position : positions) {
        values[position] = assembler.counted(root.children[position]);
      }
      visitor.accept(values);
    }
  }

  public void clear() {
    for (Leaf leaf : root.leaves) {
      leaf.clear();
    }
    rows = 0;
  }
}
