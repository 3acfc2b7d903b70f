package io.kelpline.engine.identity;

import java.io.Serializable;

/**
 * How a delivery's rows compare with an earlier one's, as multisets.
 *
 * @param sharedRescued how many of the shared rows have rescued data
 */
public record Overlap(long rows, long earlierRows, long shared, long sharedRescued)
    implements Serializable {

  public boolean holdsEveryEarlierRow() {
    return earlierRows > 0 && shared == earlierRows;
  }

  /** Whether they share under a tenth of the smaller one's rows. */
  public boolean isApart() {
    return shared == 0 || 10 * shared < Math.min(rows, earlierRows);
  }
}
