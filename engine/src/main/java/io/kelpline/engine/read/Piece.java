package io.kelpline.engine.read;

import io.kelpline.formats.Part;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Work on one file: all of a small one, or the survey or one part of a large one.
 *
 * @param plan with {@code part}, once a survey has made them
 */
record Piece(Load load, @Nullable Plan plan, @Nullable Part part) implements Serializable {
  /** Up to this size a file is fetched once and kept in memory. */
  static final long SMALL_BYTES = 4L << 20;

  static Piece first(Load load) {
    return new Piece(load, null, null);
  }

  boolean isSmall() {
    return load.file().size() <= SMALL_BYTES;
  }

  long bytes() {
    return part == null ? load.file().size() : part.to() - part.from();
  }
}
