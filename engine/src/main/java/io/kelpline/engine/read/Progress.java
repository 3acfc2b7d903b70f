package io.kelpline.engine.read;

import io.kelpline.formats.Part;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.types.StructType;

/** What a task reports of one piece of work: an {@link Outcome}, or a step towards one. */
public sealed interface Progress extends Serializable
    permits Outcome, Progress.Surveyed, Progress.Drifted {

  /** A large file can now be read in these parts. */
  record Surveyed(Plan plan, List<Part> parts) implements Progress {}

  /**
   * Read it again when the table has these schemas.
   *
   * @param resumable it was read to its end, which is the end of a row
   */
  record Drifted(List<StructType> wanted, boolean resumable) implements Progress {}
}
