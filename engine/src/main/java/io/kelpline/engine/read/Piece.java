package io.kelpline.engine.read;

import io.kelpline.engine.identity.Load;
import io.kelpline.engine.identity.Plan;
import io.kelpline.formats.Part;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Work on one file: all of a small one, or the survey or one part of a large one.
 *
 * @param plan with {@code part}, once a survey has made them
 */
record Piece(Load load, @Nullable Plan plan, @Nullable Part part) implements Serializable {
  static Piece first(Load load) {
    return new Piece(load, null, null);
  }

  boolean isSmall() {
    return ReadCost.isSmall(load);
  }

  /** Whether it is fetched once and kept in memory. */
  boolean isFetchedWhole() {
    return isSmall() && !load.prefixProven() && load.needsBytes();
  }
}
