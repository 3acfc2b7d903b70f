package io.kelpline.engine.reconcile;

import io.kelpline.core.Outages;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.notice.Notice;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.ingest.stream.Flow;
import io.kelpline.notifier.Publisher;
import io.kelpline.notifier.Topic;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;

/**
 * Publishes a scan's notices a batch at a time, so that a new file never queues behind a backfill
 * for more than the batch in progress.
 */
final class Window implements Consumer<Notice>, AutoCloseable {
  private final Publisher publisher;
  private final Flow flow;
  private final Outages outages;
  private final Runnable onFlush;
  private final int size;
  private final int losses;
  private int unflushed;

  Window(Topic topic, Flow flow, Outages outages, Metrics metrics, Runnable onFlush) {
    this.publisher = new Publisher(topic, metrics);
    this.flow = flow;
    this.outages = outages;
    this.onFlush = onFlush;
    // The rest of each batch is left for new files.
    size = Math.max(1, (int) (topic.options().get(IngestOptions.MAX_FILES_PER_TRIGGER) * 0.9));
    losses = flow.losses();
  }

  @Override
  public void accept(Notice notice) {
    publisher.publish(notice);
    if (++unflushed == size) {
      try {
        flow.awaitTaken(flush(), losses);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new CancellationException("Stopped while a scan waited for the stream");
      }
    }
  }

  /** Waits until all that was published is committed; false if some may have been lost instead. */
  boolean drain() throws InterruptedException {
    return flow.awaitDone(flush(), losses);
  }

  private Map<Integer, Long> flush() {
    Map<Integer, Long> ends = outages.get("publish what a scan found", publisher::flush);
    unflushed = 0;
    onFlush.run();
    return ends;
  }

  @Override
  public void close() {
    publisher.close();
  }
}
