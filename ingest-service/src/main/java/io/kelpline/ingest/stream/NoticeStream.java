package io.kelpline.ingest.stream;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.kelpline.core.Outages;
import io.kelpline.core.UsageException;
import io.kelpline.ingest.spark.DriverLink;
import io.kelpline.ingest.spark.SparkTasks;
import io.kelpline.notifier.Message;
import io.kelpline.notifier.Topic;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the query on the topic, and starts it again whenever Kafka or the cluster has changed under
 * it. Notices may come twice, so they need not wait for a micro-batch.
 */
public final class NoticeStream {
  private static final Logger LOG = LoggerFactory.getLogger(NoticeStream.class);
  private static final String READING = "read the topic";
  private static final long WATCH_MILLIS = 5_000;

  private final Topic topic;
  private final NoticeRouter router;
  private final SparkTasks tasks;
  private final Outages outages;
  private final Path scratch;

  public NoticeStream(
      Topic topic, NoticeRouter router, SparkTasks tasks, Outages outages, Path scratch) {
    this.topic = topic;
    this.router = router;
    this.tasks = tasks;
    this.outages = outages;
    this.scratch = scratch;
  }

  /**
   * Runs until the thread is interrupted.
   *
   * @param onReading called whenever a query has begun to read
   */
  public void run(Runnable onReading) {
    while (!Thread.currentThread().isInterrupted()) {
      outages.run(READING, topic.name(), () -> runOneQuery(onReading));
    }
  }

  private void runOneQuery(Runnable onReading) throws IOException {
    router.restart(topic.extent());
    TopicPosition start = router.read();
    tasks.setAsideFor(start.next().size());
    boolean realTime = tasks.queryHasOwnCores();
    Path offsetLog = scratch.resolve("query-" + UUID.randomUUID());
    StreamingQuery query = null;
    try (DriverLink.Address driver =
        DriverLink.listen(
            run -> {
              onReading.run();
              return router.take(((Message.Run) run).messages());
            })) {
      query = start(start, realTime, driver, offsetLog);
      if (!realTime) {
        // It runs no task until there is a message.
        onReading.run();
      }
      watch(query, start, realTime);
    } catch (StreamingQueryException e) {
      Throwable cause = Throwables.getRootCause(e);
      if (cause instanceof Error || tasks.session().sparkContext().isStopped()) {
        throw new IllegalStateException("The Spark job failed", e);
      }
      // After progress, this is a new outage and not the same one again.
      if (router.read().equals(start)) {
        throw new IOException(Outages.describe(cause), e);
      }
      LOG.warn("Reading {} again after: {}.", topic.name(), Outages.describe(cause));
    } catch (IllegalArgumentException e) {
      throw new UsageException(
          "Spark's Kafka source refuses a kafka.* option: " + Outages.describe(e) + ".");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      if (query != null) {
        stop(query);
      }
      FileUtils.deleteQuietly(offsetLog.toFile());
    }
  }

  /** Returns when the query has to be started again. Spark throws the interruption undeclared. */
  private void watch(StreamingQuery query, TopicPosition start, boolean realTime)
      throws StreamingQueryException, InterruptedException {
    while (!query.awaitTermination(WATCH_MILLIS)) {
      Topic.Extent extent = outages.get(READING, topic.name(), topic::extent);
      router.noteEnd(extent);
      // Spark would not notice a new topic whose offsets have already passed the old one's.
      if (!start.isOf(extent) || tasks.queryHasOwnCores() != realTime) {
        return;
      }
    }
  }

  private StreamingQuery start(
      TopicPosition position, boolean realTime, DriverLink.Address driver, Path offsetLog)
      throws IOException {
    Map<String, String> source = new HashMap<>();
    if (!realTime) {
      // Kafka's default of 500 ms would stall each batch behind the last one's unanswered fetch.
      source.put("kafka.fetch.max.wait.ms", "10");
    }
    topic.clientSettings().forEach((key, value) -> source.put("kafka." + key, value));
    source.put("subscribe", topic.name());
    source.put(
        "startingOffsets",
        new ObjectMapper().writeValueAsString(Map.of(topic.name(), position.next())));
    DataStreamWriter<Row> query =
        tasks
            .session()
            .readStream()
            .format("kafka")
            .options(source)
            .load()
            .select("partition", "offset", "value")
            .writeStream()
            .option("checkpointLocation", "file:" + offsetLog)
            .outputMode("update")
            .trigger(realTime ? Trigger.RealTime("5 minutes") : Trigger.ProcessingTime(100))
            .foreach(new NoticeRelay(driver));
    // A start that is interrupted leaves the query running, with nothing to stop it by.
    var starting = new FutureTask<StreamingQuery>(query::start);
    new Thread(starting, "kelpline-query-start").start();
    try {
      return requireNonNull(Uninterruptibles.getUninterruptibly(starting));
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      Throwables.throwIfUnchecked(cause);
      throw new IOException(Outages.describe(cause), cause);
    }
  }

  private static void stop(StreamingQuery query) {
    boolean interrupted = Thread.interrupted();
    try {
      query.stop();
    } catch (TimeoutException e) {
      LOG.debug("The query is slow to stop", e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
