package io.kelpline.notifier;

import com.codahale.metrics.Counter;
import io.kelpline.core.notice.Notice;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Records that Kafka has not acknowledged yet, in order and bounded in bytes. */
final class Outbox {
  private static final int BYTES_AROUND_A_RECORD = 200;
  private static final int MOST_AT_ONCE = 4_000;

  /** A notice as it is sent, with the counter that its acknowledgement adds to. */
  record Letter(Notice notice, ProducerRecord<byte[], byte[]> record, Counter counter) {}

  private final long capacityBytes;
  private final Queue<Letter> records = new ArrayDeque<>();
  private final Map<Integer, Long> endOffsets = new HashMap<>();
  private long bytes;
  private long acknowledged;
  private long failedAttempts;
  private @Nullable IOException outage;
  private @Nullable RuntimeException end;

  Outbox(long capacityBytes) {
    this.capacityBytes = capacityBytes;
  }

  synchronized void add(Letter letter) throws InterruptedException {
    while (end == null && bytes >= capacityBytes) {
      wait();
    }
    throwIfEnded();
    records.add(letter);
    bytes += weight(letter.record());
    if (records.size() == 1) {
      notifyAll();
    }
  }

  synchronized void awaitAny() throws InterruptedException {
    while (records.isEmpty()) {
      wait();
    }
  }

  /** The next records to send. They stay here until they are acknowledged. */
  synchronized List<ProducerRecord<byte[], byte[]>> oldest() {
    return records.stream().limit(MOST_AT_ONCE).map(Letter::record).toList();
  }

  synchronized List<Letter> all() {
    return List.copyOf(records);
  }

  /** Takes out the oldest records, one for each receipt. */
  synchronized void acknowledge(List<RecordMetadata> receipts) {
    for (RecordMetadata receipt : receipts) {
      Letter letter = records.remove();
      letter.counter().inc();
      bytes -= weight(letter.record());
      endOffsets.put(receipt.partition(), receipt.offset() + 1);
    }
    acknowledged += receipts.size();
    notifyAll();
  }

  /** Waits for all that was added so far, or for the next failed attempt to deliver it. */
  synchronized Map<Integer, Long> awaitAcknowledged() throws IOException, InterruptedException {
    long target = acknowledged + records.size();
    long failedBefore = failedAttempts;
    throwIfEnded();
    while (acknowledged < target) {
      throwIfEnded();
      if (outage != null && failedAttempts > failedBefore) {
        throw new IOException(outage.getMessage(), outage);
      }
      wait();
    }
    return Map.copyOf(endOffsets);
  }

  /** Waits until all is acknowledged, unless that takes too long or is known to be hopeless. */
  synchronized void awaitEmpty(Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (!records.isEmpty() && outage == null && end == null && System.nanoTime() < deadline) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }

  synchronized void failed(IOException failure) {
    outage = failure;
    failedAttempts++;
    notifyAll();
  }

  synchronized void recovered() {
    outage = null;
  }

  synchronized void forgetOffsets() {
    endOffsets.clear();
  }

  /** Nothing more will be delivered. Whoever waits, or comes later, gets the first reason given. */
  synchronized void end(RuntimeException reason) {
    if (end == null) {
      end = reason;
    }
    notifyAll();
  }

  private void throwIfEnded() {
    if (end != null) {
      throw end;
    }
  }

  private static int weight(ProducerRecord<byte[], byte[]> record) {
    return BYTES_AROUND_A_RECORD + record.key().length + record.value().length;
  }
}
