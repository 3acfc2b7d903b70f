package io.kelpline.notifier;

import static io.kelpline.notifier.TopicReader.summaries;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import io.kelpline.core.local.LocalStore;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.options.Options;
import io.kelpline.testkit.LandingZone;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderNotifierTest {
  private static final Map<String, String> QUICK = Map.of("quietPeriod", "100ms");
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Topic topic = Broker.newTopic();
  private Path folder;
  private LandingZone zone;
  private LocalStore store;

  @BeforeEach
  void makeFolder(@TempDir Path temp) {
    folder = temp.resolve("in");
    zone = LandingZone.folder(folder);
    store = new LocalStore(zone.source());
  }

  @Test
  void announcesAGapThenAFileThenItsRename() throws Exception {
    Files.createDirectories(Path.of(zone.path("done")));
    try (var running = new Running(store, topic, QUICK).subscribed();
        var reader = new TopicReader(topic)) {
      zone.put("job/_temporary/x.csv", "1");
      zone.put("a.csv", "id\n1\n");
      reader.upTo("file a.csv");
      zone.rename("a.csv", "done/é.csv");

      assertThat(reader.upTo("deleted a.csv"))
          .containsExactly("gap", "file a.csv", "file é.csv", "deleted a.csv");
      List<Notice> all = reader.until(any -> {});
      String version = store.stat(zone.path("done/é.csv")).orElseThrow().version();
      assertThat(all.subList(1, 3))
          .map(notice -> ((Notice.File) notice).file().version())
          .containsOnly(version);
      assertThat(running.notifier.waitingFor()).isEmpty();
      assertThat(running.metrics())
          .containsEntry("notices_total[type, file]", 2.0)
          .containsEntry("notices_total[type, gap]", 1.0)
          .containsEntry("notifier_subscribed", 1.0)
          .containsEntry("notifier_waiting_files", 0.0);
      assertThat(running.metrics().get("notifier_last_event_timestamp_seconds")).isPositive();
    }
  }

  @Test
  void aMarkerReleasesItsFolder() throws Exception {
    try (var running =
            new Running(store, topic, Map.of("completion", "job=marker", "quietPeriod", "0"))
                .subscribed();
        var reader = new TopicReader(topic)) {
      zone.put("job/day=1/part.csv", "1");
      zone.put("other.csv", "1");
      assertThat(reader.upTo("file other.csv")).doesNotContain("file part.csv");

      zone.put("job/_SUCCESS", "");
      assertThat(reader.upTo("file part.csv")).doesNotContain("file _SUCCESS");
    }
  }

  @Test
  void twoNotifiersAnnounceTheSameVersions() throws Exception {
    try (var first = new Running(store, topic, QUICK);
        var second = new Running(store, topic, QUICK)) {
      first.subscribed();
      second.subscribed();
      zone.put("a.csv", "1");

      try (var reader = new TopicReader(topic)) {
        assertThat(
                reader.until(
                    all -> assertThat(summaries(all)).filteredOn("file a.csv"::equals).hasSize(2)))
            .filteredOn(Notice.File.class::isInstance)
            .map(notice -> ((Notice.File) notice).file().version())
            .containsOnly(store.stat(zone.path("a.csv")).orElseThrow().version());
      }
    }
  }

  @Test
  void waitsForAFolderThatVanishesAndAnnouncesTheGap() throws Exception {
    try (var running = new Running(store, topic, QUICK).subscribed();
        var reader = new TopicReader(topic)) {
      Files.delete(folder);
      await().atMost(PATIENCE).until(() -> !running.notifier.waitingFor().isEmpty());
      assertThat(running.notifier.waitingFor().get(0).detail()).contains(zone.source().path());
      assertThat(running.metrics()).containsEntry("notifier_subscribed", 0.0);
      assertThat(running.notifier.isAlive()).isTrue();

      Files.createDirectory(folder);
      await().atMost(PATIENCE).until(() -> running.notifier.waitingFor().isEmpty());
      zone.put("a.csv", "1");

      assertThat(reader.upTo("file a.csv")).startsWith("gap", "gap");
      assertThat(running.metrics()).containsEntry("notifier_reconnects_total", 1.0);
    }
  }

  @Test
  void whileKafkaIsDownNothingIsLostAndPublishersPushBack() throws Exception {
    Options impatient = Options.defaults().with("kafka.request.timeout.ms", "500");
    Topic events = Broker.newTopic(impatient);
    Topic backlog = Broker.newTopic(impatient);
    List<Notice> many =
        IntStream.range(0, 100).mapToObj(i -> PublisherTest.notice("f" + i)).toList();
    var writing = new CompletableFuture<Void>();
    try (var running = new Running(store, events, QUICK).subscribed();
        var publisher = new Publisher(backlog, new Metrics(), 1_000)) {
      Broker.whileDown(
          () -> {
            zone.put("a.csv", "1");
            publisher.publish(many.get(0));
            writing.completeAsync(
                () -> {
                  many.subList(1, 100).forEach(publisher::publish);
                  return null;
                });

            assertThatIOException()
                .isThrownBy(publisher::flush)
                .withMessageContaining("does not answer");
            await().atMost(PATIENCE).until(() -> !running.notifier.waitingFor().isEmpty());
            assertThat(running.notifier.waitingFor().get(0).detail()).contains(events.name());
            assertThat(running.notifier.isAlive()).isTrue();
            assertThat(writing).isNotDone();
          });

      assertThat(writing).succeedsWithin(PATIENCE);
      try (var eventReader = new TopicReader(withDefaults(events));
          var backlogReader = new TopicReader(withDefaults(backlog))) {
        assertThat(eventReader.upTo("file a.csv")).startsWith("gap");
        assertThat(backlogReader.upTo("deleted f99").stream().distinct())
            .isEqualTo(summaries(many));
      }
      await().atMost(PATIENCE).until(() -> running.notifier.waitingFor().isEmpty());
    }
  }

  private static Topic withDefaults(Topic topic) {
    return new Topic(topic.bootstrapServers(), topic.name(), Options.defaults());
  }
}
