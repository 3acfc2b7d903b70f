package io.kelpline.notifier;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.kelpline.core.notice.Notice;
import io.kelpline.core.options.Options;
import io.kelpline.filer.FilerStore;
import io.kelpline.servers.SeaweedServer;
import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.NeedsSeaweedFs;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@NeedsSeaweedFs
class FilerNotifierTest {
  private static final Map<String, String> NEVER_QUIET = Map.of("quietPeriod", "1h");
  private static final Map<String, String> QUICK = Map.of("quietPeriod", "100ms");
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  private static SeaweedServer server;

  private final Topic topic = Broker.newTopic();
  private final LandingZone zone = LandingZone.filer(server, "/" + UUID.randomUUID());
  private final FilerStore store = new FilerStore(zone.source(), Options.defaults());

  @BeforeAll
  static void startFiler(@TempDir Path data) throws Exception {
    server = SeaweedServer.start(SeaweedServer.find().orElseThrow(), data);
  }

  @AfterAll
  static void stopFiler() {
    server.close();
  }

  @AfterEach
  void closeStore() {
    store.close();
  }

  @Test
  void anUploadGoesAtOnceAndARestartFindsWhatWaitedOrCameMeanwhile() throws Exception {
    Instant afterAppends;
    try (var reader = new TopicReader(topic)) {
      try (var running = new Running(store, topic, NEVER_QUIET).subscribed()) {
        zone.append("log.csv", "1\n");
        zone.append("log.csv", "2\n");
        afterAppends = Instant.now();
        zone.put("a.csv", "id\n1\n");
        reader.upTo("file a.csv");
        assertThat(announced(reader.until(any -> {})))
            .contains(current("a.csv"))
            .doesNotContain(current("log.csv"));
      }
      assertThat(new CursorStore(topic, zone.source()).load().orElseThrow()).isBefore(afterAppends);
      zone.put("meanwhile.csv", "1");

      try (var running = new Running(store, topic, QUICK)) {
        List<String> owed = List.of(current("log.csv"), current("meanwhile.csv"));
        reader.until(all -> assertThat(announced(all)).containsAll(owed));
      }
    }
  }

  @Test
  void aJobsFilesWaitForItsMarkerAndARenameEndsInADeletion() throws Exception {
    try (var running =
            new Running(store, topic, Map.of("completion", "job=marker", "quietPeriod", "0"))
                .subscribed();
        var reader = new TopicReader(topic)) {
      zone.put("job/_temporary/part.csv", "1");
      zone.rename("job/_temporary/part.csv", "job/part.csv");
      zone.put("a.csv", "1");
      zone.rename("a.csv", "b.csv");
      assertThat(reader.upTo("deleted a.csv"))
          .containsExactly("gap", "file a.csv", "file b.csv", "deleted a.csv");

      zone.put("job/_SUCCESS", "");
      assertThat(reader.upTo("file part.csv")).hasSize(5);
    }
  }

  @Test
  void aKilledFilerIsWaitedForAndLeavesAGap() throws Exception {
    try (var running = new Running(store, topic, QUICK).subscribed();
        var reader = new TopicReader(topic)) {
      zone.put("before.csv", "1");
      reader.upTo("file before.csv");
      Instant killedAt = Instant.now();
      server.kill();
      await().atMost(PATIENCE).until(() -> !running.notifier.waitingFor().isEmpty());
      assertThat(running.notifier.isAlive()).isTrue();

      server.restart();
      zone.put("after.csv", "1");

      assertThat(reader.upTo("file after.csv"))
          .containsSubsequence("file before.csv", "gap", "file after.csv");
      assertThat(reader.until(any -> {}))
          .filteredOn(Notice.Gap.class::isInstance)
          .map(Notice.Gap.class::cast)
          .anyMatch(gap -> gap.from().isBefore(killedAt) && gap.to().isAfter(killedAt));
    }
  }

  private String current(String name) throws Exception {
    return store.stat(zone.path(name)).orElseThrow().version();
  }

  private static List<String> announced(List<Notice> notices) {
    return notices.stream()
        .filter(Notice.File.class::isInstance)
        .map(notice -> ((Notice.File) notice).file().version())
        .toList();
  }
}
