package io.kelpline.notifier;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kelpline.core.KelplineException;
import io.kelpline.core.store.Fingerprint;
import io.kelpline.core.store.Location;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Where a notifier resumes its store's log. It is the metadata of a consumer group's offset: that
 * needs no second topic, and is deleted with the notices that it vouches for.
 */
final class CursorStore {
  static final String GROUP_PREFIX = "kelpline-notifier-";

  private static final int FORMAT = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Topic topic;
  private final TopicPartition partition;
  private final String group;

  CursorStore(Topic topic, Location source) {
    this.topic = topic;
    this.partition = new TopicPartition(topic.name(), 0);
    this.group =
        GROUP_PREFIX + Fingerprint.of(Fingerprint.hasher().putString(source.toString(), UTF_8));
  }

  Optional<Instant> load() throws IOException {
    OffsetAndMetadata saved =
        topic
            .administer(
                admin ->
                    admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get())
            .get(partition);
    // Kafka's tool for resetting offsets leaves no metadata.
    return saved == null || saved.metadata().isEmpty()
        ? Optional.empty()
        : Optional.of(parse(saved.metadata()));
  }

  /** The offsets mean nothing to the notifier; they keep lag monitors from raising an alarm. */
  void save(Instant resumeAt, Map<Integer, Long> endOffsets) throws IOException {
    String json =
        JSON.createObjectNode()
            .put("format", FORMAT)
            .put("resumeAt", resumeAt.toEpochMilli())
            .toString();
    var offset = new OffsetAndMetadata(endOffsets.getOrDefault(partition.partition(), 0L), json);
    var unused =
        topic.administer(
            admin -> {
              admin.alterConsumerGroupOffsets(group, Map.of(partition, offset)).all().get();
              return offset;
            });
  }

  private Instant parse(String text) {
    try {
      JsonNode json = JSON.readTree(text);
      if (json.path("format").intValue() == FORMAT && json.path("resumeAt").isIntegralNumber()) {
        return Instant.ofEpochMilli(json.path("resumeAt").longValue());
      }
    } catch (JsonProcessingException e) {
      // Reported below, like any other text that is not a cursor.
    }
    throw new KelplineException(
        ("Kafka's consumer group %s holds no cursor of format %d. Upgrade Kelpline, or delete the"
                + " group: that costs one scan and loses nothing.")
            .formatted(group, FORMAT));
  }
}
