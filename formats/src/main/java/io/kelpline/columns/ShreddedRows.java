package io.kelpline.columns;

import java.util.ArrayList;
import java.util.List;

/** Some rows, as all the leaves of their schema in order. */
public record ShreddedRows(List<Leaf> leaves, int count) {
  public long weight() {
    long weight = 0;
    for (Leaf leaf : leaves) {
      weight += leaf.weight();
    }
    return weight;
  }

  /** One that stays as it is when the batch goes on. */
  public ShreddedRows copy() {
    List<Leaf> copies = new ArrayList<>(leaves.size());
    for (Leaf leaf : leaves) {
      var copy = new Leaf(leaf.width(), leaf.definition());
      copy.addAll(leaf);
      // It would keep the whole dictionary in memory, uncounted.
      var unused = copy.values();
      copies.add(copy);
    }
    return new ShreddedRows(copies, count);
  }
}
