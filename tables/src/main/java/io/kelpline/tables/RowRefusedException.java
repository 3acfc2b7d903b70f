package io.kelpline.tables;

import java.io.IOException;

/** The table will not take a row. The message names the row, the column and a way out. */
public final class RowRefusedException extends IOException {
  public RowRefusedException(String reason) {
    super(reason);
  }
}
