package io.kelpline.notifier;

import static io.kelpline.core.store.StoredFile.Completeness.PROVEN;
import static io.kelpline.core.store.StoredFile.Completeness.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.kelpline.core.KelplineException;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.StoreEvent;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Where a notifier resumes, with events at times that the test chooses. */
class CursorStoreTest {
  // Derived from the source's address. Another name would orphan every stored cursor.
  private static final String GROUP = "kelpline-notifier-7250930dcf4306f9";
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Topic topic = Broker.newTopic();
  private final ScriptedStore store = new ScriptedStore();
  private final CursorStore cursor = new CursorStore(topic, store.source());

  @Test
  void staysBehindAFileThatIsStillQuiet() throws Exception {
    store.emit(new StoreEvent.Subscribed(at(100)));
    store.emitChange(store.write("slow", UNKNOWN, at(200)));
    store.emitChange(store.write("quick", PROVEN, at(300)));
    try (var running = new Running(store, topic, Map.of("quietPeriod", "1h"));
        var reader = new TopicReader(topic)) {
      reader.upTo("file quick");
      await().atMost(PATIENCE).until(() -> cursor.load().equals(Optional.of(at(199))));
      assertThat(running.metrics())
          .containsEntry("notifier_waiting_files", 1.0)
          .containsEntry("notifier_events_total", 2.0);
      assertThat(running.metrics().get("notifier_oldest_waiting_seconds")).isPositive();
    }
  }

  @Test
  void resumesFromTheLargestTimeAndReportsEveryGap() throws Exception {
    store("{\"format\":1,\"resumeAt\":100}");
    store.emit(new StoreEvent.Subscribed(at(500)));
    store.emitChange(store.write("b", PROVEN, at(300)));
    store.emitChange(store.write("a", PROVEN, at(200)));
    store.breakStream();
    store.emit(new StoreEvent.Subscribed(at(600)));
    store.emit(new StoreEvent.Lost(at(350), at(400)));
    store.emitChange(store.write("c", PROVEN, at(450)));
    store.emitChange(store.write("d", PROVEN, at(440)));

    try (var running = new Running(store, topic, Map.of());
        var reader = new TopicReader(topic)) {
      reader.upTo("file d");
      assertThat(reader.until(any -> {}))
          .filteredOn(Notice.Gap.class::isInstance)
          .containsExactly(gap(100, 500), gap(300, 600), gap(350, 400));
    }

    assertThat(store.resumedAt).containsExactly(Optional.of(at(100)), Optional.of(at(300)));
    assertThat(stored()).isEqualTo("{\"format\":1,\"resumeAt\":450}");
  }

  @Test
  void staysBehindANoticeThatKafkaHasNotAcknowledged() throws Exception {
    Broker.create(topic, 1, Map.of("max.message.bytes", "400"));
    store("{\"format\":1,\"resumeAt\":100}");
    store.emit(new StoreEvent.Subscribed(at(500)));
    var uncompressed =
        new Topic(
            topic.bootstrapServers(),
            topic.name(),
            Options.defaults().with("kafka.compression.type", "none"));

    try (var running = new Running(store, uncompressed, Map.of());
        var reader = new TopicReader(topic)) {
      reader.upTo("gap");
      store.emitChange(store.write("a".repeat(500), PROVEN, at(300)));

      assertThat(running.fatal.get())
          .isInstanceOf(KelplineException.class)
          .hasMessageContaining("refuses topic");
      assertThat(running.notifier.isAlive()).isFalse();
    }
    assertThat(cursor.load()).contains(at(100));
  }

  @Test
  void aLookupThatFailsIsWaitedOutInAnOutageAndOtherwiseLeftToAScan() throws Exception {
    store.down = true;
    store.faults.put("/in/broken", new IOException("I/O error"));
    store.emit(new StoreEvent.Subscribed(at(100)));
    store.emitChange(store.write("a", UNKNOWN, at(200)));
    try (var running = new Running(store, topic, Map.of("quietPeriod", "1ms"));
        var reader = new TopicReader(topic)) {
      await().atMost(PATIENCE).until(() -> store.checks > 3);
      store.down = false;
      store.emitChange(store.write("broken", UNKNOWN, at(300)));
      store.emitChange(store.write("b", UNKNOWN, at(400)));

      assertThat(reader.upTo("file b")).containsExactly("gap", "file a", "gap", "file b");
    }
  }

  @Test
  void aCursorOfALaterFormatStopsTheStartWithTheWayOut() throws Exception {
    store("{\"format\":2,\"resumeAt\":100}");

    try (var running = new Running(store, topic, Map.of())) {
      assertThat(running.notifier.awaitSubscribed(PATIENCE)).isFalse();
      assertThat(running.fatal.get()).hasMessageContainingAll(GROUP, "Upgrade Kelpline");
    }
  }

  @Test
  void aCursorInTheFutureHidesNoEvent() throws Exception {
    store("{\"format\":1,\"resumeAt\":99999999999999}");
    store.emit(new StoreEvent.Subscribed(at(100)));
    store.emitChange(store.write("a", PROVEN, at(200)));

    try (var running = new Running(store, topic, Map.of());
        var reader = new TopicReader(topic)) {
      reader.upTo("file a");
      assertThat(store.resumedAt.get(0).orElseThrow()).isBefore(Instant.now());
    }
    assertThat(cursor.load().orElseThrow()).isBefore(Instant.now());
  }

  private void store(String json) throws IOException {
    topic.ensureExists();
    var offsets = Map.of(new TopicPartition(topic.name(), 0), new OffsetAndMetadata(0, json));
    topic.administer(admin -> admin.alterConsumerGroupOffsets(GROUP, offsets).all().get());
  }

  private String stored() throws IOException {
    return topic
        .administer(
            admin -> admin.listConsumerGroupOffsets(GROUP).partitionsToOffsetAndMetadata().get())
        .get(new TopicPartition(topic.name(), 0))
        .metadata();
  }

  private Notice gap(long from, long to) {
    return new Notice.Gap(store.source().store(), "/in", at(from), at(to));
  }

  private static Instant at(long millis) {
    return Instant.ofEpochMilli(millis);
  }
}
