package io.kelpline.engine.read;

import java.io.IOException;

/** Where the engine's tasks run, other than on the driver's own threads. Safe for many threads. */
public interface TaskRunner {
  /** How many tasks can run at once, now. At least 1. */
  int slots();

  /**
   * Runs a task, and throws what it throws.
   *
   * @throws TaskCrashedException if the processes that ran it died
   */
  <R extends Task.Result> R run(Task<R> task) throws IOException;
}
