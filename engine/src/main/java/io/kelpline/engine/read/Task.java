package io.kelpline.engine.read;

import io.kelpline.tables.storage.IoCount;
import java.io.IOException;
import java.io.Serializable;

/** Work for any JVM of the pipeline. It may be run more than once, and only one result is used. */
public interface Task<R extends Task.Result> extends Serializable {
  /** A result that says what was moved to get it. */
  interface Result extends Serializable {
    /** What was read of the source. */
    default IoCount input() {
      return IoCount.NONE;
    }

    IoCount output();
  }

  R run() throws IOException;
}
