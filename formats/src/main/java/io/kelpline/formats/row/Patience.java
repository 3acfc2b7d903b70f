package io.kelpline.formats.row;

import com.google.errorprone.annotations.CanIgnoreReturnValue;

/**
 * Says which rows to try as {@link RowBuilder#usualRows}. One that fails is read twice, so where
 * one after another does, ever fewer are tried.
 */
public final class Patience {
  private static final int LONGEST_PAUSE = 255;

  private int pause;
  private int untried;

  public boolean triesNext() {
    if (untried == 0) {
      return true;
    }
    untried--;
    return false;
  }

  /** Notes how a try went, and returns that. */
  @CanIgnoreReturnValue
  public boolean noted(boolean wasUsual) {
    untried = wasUsual ? 0 : pause;
    pause = wasUsual ? 0 : Math.min(2 * pause + 1, LONGEST_PAUSE);
    return wasUsual;
  }
}
