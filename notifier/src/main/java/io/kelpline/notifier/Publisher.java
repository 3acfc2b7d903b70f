package io.kelpline.notifier;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.codahale.metrics.Counter;
import com.google.common.util.concurrent.Uninterruptibles;
import io.kelpline.core.Outages;
import io.kelpline.core.Wait;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.notice.NoticeJson;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Puts notices on the topic, in order and at least once. Safe for many threads. It keeps each
 * notice until Kafka has acknowledged it, so that it can outlive a producer, a broker or the topic.
 */
public final class Publisher implements AutoCloseable {
  private static final long OUTBOX_BYTES = 8 << 20;
  private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(3);
  private static final Series NOTICES =
      Series.named("notices_total", "Notices that Kafka has acknowledged.");

  private final Topic topic;
  private final Outbox outbox;
  private final Counter files;
  private final Counter deletions;
  private final Counter gaps;
  private final Counter repeats;
  private final Outages outages = Outages.waitedOut();
  private final Thread sender = new Thread(this::sendUntilStopped, "kelpline-publisher");

  // These two belong to the sender's thread.
  private @Nullable Producer<byte[], byte[]> producer;
  private String topicId = "";

  /** Returns at once, and connects in the background. */
  public Publisher(Topic topic, Metrics metrics) {
    this(topic, metrics, OUTBOX_BYTES);
  }

  Publisher(Topic topic, Metrics metrics, long outboxBytes) {
    this.topic = topic;
    this.outbox = new Outbox(outboxBytes);
    this.files = metrics.counter(NOTICES.with("type", "file"));
    this.deletions = metrics.counter(NOTICES.with("type", "deleted"));
    this.gaps = metrics.counter(NOTICES.with("type", "gap"));
    this.repeats =
        metrics.counter(
            Series.named(
                "repeated_notices_total", "Those of replayed events, which count only here."));
    sender.setDaemon(true);
    sender.start();
  }

  /**
   * Sends in the background. Blocks while too much is unacknowledged, through any outage.
   *
   * @throws CancellationException if this is closed, or the thread is interrupted while it waits
   * @throws io.kelpline.core.KelplineException if Kafka has refused this client
   */
  public void publish(Notice notice) {
    send(
        notice,
        notice instanceof Notice.File ? files : notice instanceof Notice.Gap ? gaps : deletions);
  }

  /** As {@link #publish}, for one that is no new work. */
  void repeat(Notice notice) {
    send(notice, repeats);
  }

  private void send(Notice notice, Counter counter) {
    var record =
        new ProducerRecord<>(topic.name(), notice.path().getBytes(UTF_8), NoticeJson.write(notice));
    try {
      outbox.add(new Outbox.Letter(notice, record, counter));
    } catch (InterruptedException e) {
      throw KafkaErrors.stopped();
    }
  }

  /**
   * Waits until everything so far is acknowledged.
   *
   * @return for each partition written to, the offset after this publisher's last notice
   * @throws IOException in an outage. The notices are kept and sent on: call again.
   */
  public Map<Integer, Long> flush() throws IOException {
    try {
      return outbox.awaitAcknowledged();
    } catch (InterruptedException e) {
      throw KafkaErrors.stopped();
    }
  }

  /** Why notices do not get through at the moment. */
  List<Wait> outages() {
    return outages.ongoing();
  }

  /** Without repeats. */
  List<Notice> unacknowledged() {
    return outbox.all().stream()
        .filter(letter -> !letter.counter().equals(repeats))
        .map(Outbox.Letter::notice)
        .toList();
  }

  /** Sends on for a few seconds. Only what a {@link #flush} has confirmed is sure to be there. */
  @Override
  public void close() {
    try {
      outbox.awaitEmpty(CLOSE_PATIENCE);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    outbox.end(new CancellationException("The publisher is closed"));
    sender.interrupt();
    Uninterruptibles.joinUninterruptibly(sender, CLOSE_PATIENCE);
  }

  private void sendUntilStopped() {
    try {
      // The first round may be empty: it connects, so that the first notice need not.
      while (true) {
        outages.run("publish to the topic", topic.name(), this::attemptRound);
        outbox.awaitAny();
      }
    } catch (InterruptedException e) {
      outbox.end(KafkaErrors.stopped());
    } catch (RuntimeException e) {
      outbox.end(e);
    } finally {
      outbox.end(new IllegalStateException("The publisher's thread has died"));
      Thread.interrupted();
      disconnect();
    }
  }

  private void attemptRound() throws IOException {
    try {
      boolean delivered;
      do {
        delivered = deliver(outbox.oldest());
      } while (!delivered);
      outbox.recovered();
    } catch (IOException e) {
      disconnect();
      outbox.failed(e);
      throw e;
    }
  }

  /** False if the topic turned out to be a new one, which needs the round again. */
  private boolean deliver(List<ProducerRecord<byte[], byte[]>> round) throws IOException {
    List<RecordMetadata> receipts = new ArrayList<>(round.size());
    try {
      Producer<byte[], byte[]> connected = connect();
      List<Future<RecordMetadata>> sent = new ArrayList<>(round.size());
      for (ProducerRecord<byte[], byte[]> record : round) {
        Future<RecordMetadata> receipt = connected.send(record);
        if (receipt.isDone()) {
          // A send that timed out says so only here, and each further one would wait as long.
          receipt.get();
        }
        sent.add(receipt);
      }
      for (Future<RecordMetadata> receipt : sent) {
        if (!arrives(receipt)) {
          receipts.clear();
          disconnect();
          return false;
        }
        receipts.add(receipt.get());
      }
      return true;
    } catch (ExecutionException | InterruptedException | KafkaException e) {
      throw KafkaErrors.ofRequest(topic, e);
    } finally {
      outbox.acknowledge(receipts);
    }
  }

  // A producer retries a dead broker or a deleted topic in silence, so ask what the matter is.
  private boolean arrives(Future<RecordMetadata> receipt)
      throws IOException, ExecutionException, InterruptedException {
    while (true) {
      try {
        receipt.get(1, TimeUnit.SECONDS);
        return true;
      } catch (TimeoutException slow) {
        if (topicIsNew()) {
          return false;
        }
      }
    }
  }

  /** Creates the topic if need be, and says whether it is another than at the last look. */
  private boolean topicIsNew() throws IOException {
    String before = topicId;
    topicId = topic.id();
    if (topicId.equals(before)) {
      return false;
    }
    outbox.forgetOffsets();
    return true;
  }

  private Producer<byte[], byte[]> connect() throws IOException {
    if (producer == null) {
      topicIsNew();
      producer = topic.newProducer();
      var unused = producer.partitionsFor(topic.name());
    }
    return producer;
  }

  private void disconnect() {
    Producer<byte[], byte[]> old = producer;
    producer = null;
    if (old != null) {
      old.close(Duration.ZERO);
    }
  }
}
