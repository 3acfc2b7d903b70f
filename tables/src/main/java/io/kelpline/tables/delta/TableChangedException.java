package io.kelpline.tables.delta;

import java.io.IOException;

/** Another writer changed what a commit relied on. Nothing was committed: do the work again. */
public final class TableChangedException extends IOException {
  TableChangedException(String what) {
    super("another writer changed " + what);
  }
}
