package io.kelpline.ingest;

import io.kelpline.engine.read.Task;
import io.kelpline.engine.read.TaskRunner;
import io.kelpline.ingest.spark.SparkSessions;
import java.io.IOException;

/** Runs tasks on this process's own threads, for a command that would end before Spark was up. */
public final class LocalTasks implements TaskRunner {
  @Override
  public int slots() {
    return SparkSessions.localTasks();
  }

  @Override
  public <R extends Task.Result> R run(Task<R> task) throws IOException {
    return task.run();
  }
}
