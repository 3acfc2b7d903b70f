package io.kelpline.ingest.stream;

import static java.util.Objects.requireNonNull;

import io.kelpline.core.Outages;
import io.kelpline.ingest.spark.DriverLink;
import io.kelpline.notifier.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.spark.sql.ForeachWriter;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The query's sink, which passes each message to the driver at once. Those that come during a call
 * go together in the next. While the driver has no room, it stops reading the topic.
 */
final class NoticeRelay extends ForeachWriter<Row> {
  private static final Logger LOG = LoggerFactory.getLogger(NoticeRelay.class);
  private static final int MOST_WAITING = 500;
  private static final Duration WHILE_THE_DRIVER_IS_FULL = Duration.ofMillis(20);
  private static final Message END = new Message(-1, -1, new byte[0]);

  private final DriverLink.Address driver;
  private transient @Nullable BlockingQueue<Message> waiting;
  private transient @Nullable FutureTask<Boolean> sender;

  NoticeRelay(DriverLink.Address driver) {
    this.driver = driver;
  }

  @Override
  public boolean open(long partition, long epoch) {
    BlockingQueue<Message> queue = new ArrayBlockingQueue<>(MOST_WAITING);
    waiting = queue;
    Thread task = Thread.currentThread();
    sender =
        new FutureTask<>(
            () -> {
              try {
                return sendUntilEnd(queue);
              } catch (InterruptedException stopped) {
                throw stopped;
              } catch (Exception e) {
                // The task fails with the interruption, which does not name this cause.
                LOG.warn("Cannot pass notices to the driver: {}.", Outages.describe(e));
                // On a quiet topic the task would not learn for minutes that messages are unsent.
                task.interrupt();
                throw e;
              }
            });
    var thread = new Thread(sender, "kelpline-relay");
    thread.setDaemon(true);
    thread.start();
    return true;
  }

  @Override
  public void process(Row row) {
    put(Message.of(row.getInt(0), row.getLong(1), (byte[]) row.get(2)));
  }

  private void put(Message message) {
    try {
      requireNonNull(waiting).put(message);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Stopped while the driver had no room");
    }
  }

  /** Spark counts the batch's messages as delivered once this has returned. */
  @Override
  public void close(@Nullable Throwable failure) {
    FutureTask<Boolean> running = requireNonNull(sender);
    try {
      if (failure == null) {
        put(END);
        running.get();
      }
    } catch (InterruptedException | ExecutionException e) {
      throw new IllegalStateException("Cannot pass notices to the driver", e);
    } finally {
      running.cancel(true);
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean sendUntilEnd(BlockingQueue<Message> queue) throws Exception {
    // Tells the driver that the topic is being read.
    var unused = driver.ask(new Message.Run(List.of()));
    for (boolean ended = false; !ended; ) {
      List<Message> unsent = new ArrayList<>(List.of(queue.take()));
      queue.drainTo(unsent);
      ended = unsent.removeIf(message -> message == END);
      while (!unsent.isEmpty()) {
        var run = new Message.Run(List.copyOf(unsent));
        // Without a listener the query is being stopped, and the next begins where the driver is.
        unsent.subList(0, (Integer) driver.ask(run).orElse(unsent.size())).clear();
        if (!unsent.isEmpty()) {
          Thread.sleep(WHILE_THE_DRIVER_IS_FULL.toMillis());
        }
      }
    }
    return true;
  }
}
