package io.kelpline.benchmarks;

import com.google.common.util.concurrent.Uninterruptibles;
import io.kelpline.notifier.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * A peer: one thread that commits what each poll brings. It joins no group and keeps no offsets.
 */
final class PlainConsumer implements FloorBenchmark.Reader {
  private final FutureTask<Boolean> work;
  private volatile boolean closed;

  PlainConsumer(Topic topic, RowTable table) {
    work = new FutureTask<>(() -> consume(topic, table));
    new Thread(work, "consumer").start();
  }

  private boolean consume(Topic topic, RowTable table) throws IOException {
    var bytes = new ByteArrayDeserializer();
    Map<String, Object> settings =
        Map.of("bootstrap.servers", topic.bootstrapServers(), "auto.offset.reset", "earliest");
    try (var consumer = new KafkaConsumer<>(settings, bytes, bytes)) {
      consumer.assign(List.of(new TopicPartition(topic.name(), 0)));
      while (!closed) {
        List<byte[]> messages = new ArrayList<>();
        // A poll returns as soon as there is a message.
        consumer.poll(Duration.ofSeconds(1)).forEach(message -> messages.add(message.value()));
        table.append(messages);
      }
    }
    return true;
  }

  @Override
  public void close() throws ExecutionException {
    closed = true;
    Uninterruptibles.getUninterruptibly(work);
  }
}
