package io.kelpline.ingest.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.engine.read.Task;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.ingest.Rig;
import io.kelpline.ingest.Shared;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a pipeline that ends leaves on the executors, while others go on. */
class SparkTasksTest {
  private static final CompletableFuture<Boolean> BEGUN = new CompletableFuture<>();
  private static final CompletableFuture<Boolean> ENDED = new CompletableFuture<>();

  private record Endless() implements Task<Task.Result> {
    @Override
    public Task.Result run() throws IOException {
      BEGUN.complete(true);
      while (!Thread.currentThread().isInterrupted()) {
        LockSupport.park();
      }
      ENDED.complete(true);
      throw new InterruptedIOException();
    }
  }

  @Test
  void aTaskThatNobodyWaitsForGivesUpItsCore() throws Exception {
    var waiting = new FutureTask<>(() -> new SparkTasks(Shared::spark).run(new Endless()));
    new Thread(waiting).start();
    BEGUN.get(1, TimeUnit.MINUTES);

    waiting.cancel(/* mayInterruptIfRunning= */ true);

    assertThat(ENDED).succeedsWithin(Duration.ofMinutes(1));
  }

  @Test
  void allStartsOfAPipelineShareOneStoreOnAnExecutor(@TempDir Path folder) {
    var first = new TaskResources(UUID.randomUUID(), Rig.inFolder(folder).spec());
    var second = new TaskResources(UUID.randomUUID(), SerializationUtils.clone(first.spec()));

    assertThat(second.store()).isSameAs(first.store());
  }
}
