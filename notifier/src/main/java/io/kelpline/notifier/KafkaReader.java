package io.kelpline.notifier;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads a topic with Kafka's consumer. */
final class KafkaReader implements TopicLog.Reader {
  private final Topic topic;
  private final KafkaConsumer<byte[], byte[]> consumer;

  KafkaReader(Topic topic, Map<Integer, Long> next) throws IOException {
    this.topic = topic;
    Map<String, Object> settings = new HashMap<>(topic.clientSettings());
    settings.remove("group.id");
    settings.put("enable.auto.commit", false);
    settings.put("auto.offset.reset", "none");
    settings.put("allow.auto.create.topics", false);
    settings.putIfAbsent("client.id", "kelpline-" + UUID.randomUUID());
    settings.putIfAbsent("enable.metrics.push", false);
    try {
      consumer =
          new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    } catch (KafkaException e) {
      throw KafkaErrors.ofSettings(topic, e);
    }
    consumer.assign(next.keySet().stream().map(this::partition).toList());
    next.forEach((partition, offset) -> consumer.seek(partition(partition), offset));
  }

  private TopicPartition partition(int number) {
    return new TopicPartition(topic.name(), number);
  }

  @Override
  public List<Message> poll(Duration patience) throws IOException {
    List<Message> messages = new ArrayList<>();
    try {
      for (ConsumerRecord<byte[], byte[]> each : consumer.poll(patience)) {
        messages.add(Message.of(each.partition(), each.offset(), each.value()));
      }
    } catch (KafkaException e) {
      throw KafkaErrors.ofRequest(topic, e);
    }
    return messages;
  }

  @Override
  public void close() {
    boolean interrupted = Thread.interrupted();
    try {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
