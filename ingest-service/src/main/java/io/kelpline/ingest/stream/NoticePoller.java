package io.kelpline.ingest.stream;

import io.kelpline.core.Outages;
import io.kelpline.notifier.Message;
import io.kelpline.notifier.Topic;
import io.kelpline.notifier.TopicLog;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * Reads the topic on the driver, for a job whose Spark belongs to someone else. Like {@link
 * NoticeStream}, it starts again whenever Kafka has changed under it.
 */
public final class NoticePoller {
  private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(5);
  private static final long MILLIS_WHILE_FULL = 20;

  private final TopicLog topic;
  private final NoticeRouter router;
  private final Outages outages;

  public NoticePoller(TopicLog topic, NoticeRouter router, Outages outages) {
    this.topic = topic;
    this.router = router;
    this.outages = outages;
  }

  /** Runs until the thread is interrupted. */
  public void run() {
    while (!Thread.currentThread().isInterrupted()) {
      outages.run("read the topic", topic.name(), this::readUntilChanged);
    }
  }

  private void readUntilChanged() throws IOException {
    Topic.Extent extent = topic.extent();
    router.restart(extent);
    TopicPosition start = router.read();
    try (var reader = topic.readFrom(start.next())) {
      for (; start.isOf(extent); extent = topic.extent()) {
        router.noteEnd(extent);
        long began = System.nanoTime();
        while (System.nanoTime() - began < BETWEEN_LOOKS.toNanos()) {
          passOn(reader.poll(BETWEEN_LOOKS));
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void passOn(List<Message> messages) throws InterruptedException {
    int taken = router.take(messages);
    while (taken < messages.size()) {
      Thread.sleep(MILLIS_WHILE_FULL);
      taken += router.take(messages.subList(taken, messages.size()));
    }
  }
}
