package io.kelpline.cli.service;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kelpline.core.LogName;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.operate.Advice;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.event.Level;

/** A {@link FileLog} for each pipeline, and the one timer that ends their periods. */
public final class FileLogs implements AutoCloseable {
  private static final Duration PERIOD = Duration.ofSeconds(10);

  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setNameFormat("kelpline-log").setDaemon(true).build());
  private final Map<String, FileLog> byPipeline = new ConcurrentHashMap<>();
  private final Level commitLevel;

  /** The sums of commits are logged at this level. */
  public FileLogs(Level commitLevel) {
    this.commitLevel = commitLevel;
    var unused =
        timer.scheduleWithFixedDelay(
            this::endPeriods, PERIOD.toMillis(), PERIOD.toMillis(), TimeUnit.MILLISECONDS);
  }

  public CommitListener of(String pipeline, List<String> arguments) {
    return byPipeline.computeIfAbsent(
        pipeline, name -> new FileLog(commitLevel, new Advice(arguments)));
  }

  private void endPeriods() {
    byPipeline.forEach(
        (pipeline, log) -> {
          try (var unused = LogName.set(pipeline)) {
            log.endPeriod();
          }
        });
  }

  @Override
  public void close() {
    timer.shutdownNow();
    endPeriods();
  }
}
