package io.kelpline.engine.schedule;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A pipeline's threads. The first that fails ends the pipeline. */
public final class Workers {
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(20);

  /** Work that ends when its thread is interrupted. */
  public interface Job {
    void run() throws InterruptedException;
  }

  private final ExecutorService threads =
      Executors.newCachedThreadPool(new ThreadFactoryBuilder().setDaemon(true).build());
  private final Consumer<Throwable> onFailure;
  private volatile boolean stopping;

  public Workers(Consumer<Throwable> onFailure) {
    this.onFailure = onFailure;
  }

  public synchronized void start(String name, Job job) {
    if (stopping) {
      return;
    }
    threads.execute(
        () -> {
          Thread.currentThread().setName("kelpline-" + name);
          try {
            job.run();
          } catch (Throwable failure) {
            if (!stopping) {
              onFailure.accept(failure);
            }
          }
        });
  }

  /** Does something quick after a while, and holds no thread until then. */
  void after(Duration delay, Runnable action) {
    CompletableFuture.delayedExecutor(delay.toNanos(), TimeUnit.NANOSECONDS, Runnable::run)
        .execute(action);
  }

  /** Runs a job over and over, with a pause before each run. */
  public void repeat(String name, Duration pause, Job job) {
    start(
        name,
        () -> {
          while (true) {
            Thread.sleep(pause.toMillis());
            job.run();
          }
        });
  }

  public void stop() throws InterruptedException {
    synchronized (this) {
      stopping = true;
    }
    threads.shutdownNow();
    var unused = threads.awaitTermination(STOP_PATIENCE.toNanos(), TimeUnit.NANOSECONDS);
  }
}
