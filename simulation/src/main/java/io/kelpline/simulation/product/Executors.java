package io.kelpline.simulation.product;

import io.kelpline.engine.read.Task;
import io.kelpline.engine.read.TaskCrashedException;
import io.kelpline.engine.read.TaskRunner;
import io.kelpline.simulation.world.Action;
import io.kelpline.simulation.world.Fault;
import io.kelpline.simulation.world.SimulatedProcess;
import io.kelpline.simulation.world.World;
import java.io.IOException;
import java.util.Optional;

/** Spark's executors, which may die with a task's result. Spark then runs it again, or gives up. */
final class Executors implements TaskRunner {
  @Override
  public int slots() {
    return 2;
  }

  @Override
  public <R extends Task.Result> R run(Task<R> task) throws IOException {
    World world = SimulatedProcess.current().world();
    R result = task.run();
    Optional<Fault> fault = world.step(Action.RUN_TASK, task.getClass().getSimpleName());
    if (!fault.equals(Optional.of(Fault.TASK_CRASHED))) {
      return result;
    }
    if (world.random().nextBoolean()) {
      throw new TaskCrashedException("its executor was lost");
    }
    return run(task);
  }
}
