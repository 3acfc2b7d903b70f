package io.kelpline.engine.identity;

import java.io.Serializable;

/**
 * How a delivery's rows compare with an earlier one's, as multisets.
 *
 * @param sharedRescued how many of the shared rows have rescued data
 * @param sharedDistinct the shared rows, with equal ones counted once
 */
public record Overlap(
    long rows, long earlierRows, long shared, long sharedRescued, long sharedDistinct)
    implements Serializable {

  public boolean holdsEveryEarlierRow() {
    return earlierRows > 0 && shared == earlierRows;
  }

  /** Whether they share under a tenth of the smaller one's rows. */
  public boolean isApart() {
    return isFew(shared);
  }

  /** For rows that lack some columns, and so may be alike by chance, as a status alone is. */
  public boolean isMoreThanChance() {
    return holdsEveryEarlierRow() || !isFew(sharedDistinct);
  }

  private boolean isFew(long some) {
    return some == 0 || 10 * some < Math.min(rows, earlierRows);
  }
}
