package io.kelpline.filer;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.StoreEvent;
import io.kelpline.filer.wire.Wire;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ChangeLogReaderTest {
  private static final Duration BRIEF = Duration.ofMillis(300);
  private static final Duration ENDLESS = Duration.ofHours(1);

  private final List<StoreEvent> events = new CopyOnWriteArrayList<>();
  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private volatile Runnable onChange = () -> {};
  private Duration probeInterval = ENDLESS;
  private final StandInCluster cluster;
  private final Filers filers;

  ChangeLogReaderTest() throws IOException {
    cluster = new StandInCluster();
    // No test here uses the HTTP port.
    filers =
        new Filers(
            List.of("127.0.0.1:" + cluster.port()),
            Options.of(Map.of("filerGrpcPort", "" + cluster.port())));
  }

  @AfterEach
  void stop() {
    thread.shutdownNow();
    filers.close();
    cluster.close();
  }

  @Test
  void aFilerThatJoinsLaterIsFollowedAndCausesAGapThoughHeartbeatsNeverStop() {
    probeInterval = BRIEF;
    var unused = watch(Optional.empty(), ENDLESS);
    await().until(() -> cluster.refusedDuplicates() > 0);

    Instant joinedAt;
    synchronized (cluster) {
      cluster.addPeer();
      joinedAt = cluster.upload("early", true);
    }
    await().until(() -> !losses().isEmpty());
    cluster.upload("late", true);

    await().until(() -> paths().contains("/in/late"));
    assertThat(losses().get(0).from()).isBefore(joinedAt);
    await().until(cluster::holdsAStream);
    cluster.flush();
    await().untilAsserted(() -> assertThat(paths()).containsExactly("/in/late", "/in/early"));
  }

  @Test
  void aLoneFilerKeepsItsOneStream() {
    probeInterval = BRIEF;
    var unused = watch(Optional.empty(), ENDLESS);

    await().until(() -> cluster.refusedDuplicates() >= 2);

    assertThat(cluster.queries).hasSize(1);
    assertThat(losses()).isEmpty();
  }

  @Test
  void newFilesAreReportedWhileTheReplayOfAResumeIsHeld() {
    cluster.addPeer();
    Instant cursor = cluster.upload("a", true);
    cluster.upload("b", false);
    var unused = watch(Optional.of(cursor), ENDLESS);

    cluster.upload("new", true);
    await().untilAsserted(() -> assertThat(paths()).containsExactly("/in/new"));

    await().until(cluster::holdsAStream);
    cluster.flush();
    await().untilAsserted(() -> assertThat(paths()).containsExactly("/in/new", "/in/a", "/in/b"));
    assertThat(cluster.queries)
        .extracting(query -> Instant.ofEpochSecond(0, query.getAfterNs()))
        .containsExactlyInAnyOrder(events.get(0).at(), cursor.minusSeconds(120));
    assertThat(cluster.queries)
        .extracting(Wire.EventQuery::getClientId)
        .doesNotHaveDuplicates()
        .doesNotContain(0);
    assertThat(losses()).isEmpty();
  }

  @Test
  void aReplayThatFailsIsAGapAndTheLiveStreamGoesOn() {
    cluster.addPeer();
    Instant cursor = cluster.upload("a", true);
    var unused = watch(Optional.of(cursor), ENDLESS);
    await().until(cluster::holdsAStream);

    cluster.loseThePersistedLog();
    cluster.upload("new", true);

    await().until(() -> paths().contains("/in/new") && !losses().isEmpty());
    assertThat(losses().get(0).from()).isBefore(cursor);
  }

  @Test
  void aReplayThatIsHeldForGoodIsAGap() {
    cluster.addPeer();
    Instant cursor = cluster.upload("a", true);
    var unused = watch(Optional.of(cursor), BRIEF);

    await().until(() -> losses().stream().anyMatch(loss -> loss.from().isBefore(cursor)));
  }

  @Test
  void aStalledStreamIsReplacedAndOnlyWhatItHeldBackIsReported() {
    cluster.upload("before the watch", false);
    var unused = watch(Optional.empty(), BRIEF);
    cluster.upload("first", false);
    await().until(() -> paths().contains("/in/first"));

    synchronized (cluster) {
      cluster.stall();
      cluster.upload("late", false);
    }

    await().untilAsserted(() -> assertThat(paths()).containsExactly("/in/first", "/in/late"));
  }

  @Test
  void aListenerThatFallsFarBehindIsToldOfAGap() {
    var unused = watch(Optional.empty(), BRIEF);
    var blocked = new Semaphore(0);
    onChange = blocked::acquireUninterruptibly;
    Instant at = cluster.upload("a", false);
    await().during(BRIEF.multipliedBy(3)).until(blocked::hasQueuedThreads);

    blocked.release();

    await().until(() -> !losses().isEmpty());
    assertThat(losses().get(0).from()).isBefore(at);
  }

  @Test
  void theWatchFailsWhenTheLiveStreamEnds() {
    Future<?> watch = watch(Optional.empty(), ENDLESS);
    await().until(() -> !cluster.queries.isEmpty());

    cluster.endStreams();

    assertThatThrownBy(() -> watch.get(1, MINUTES)).hasMessageContaining("ended its event stream");
  }

  private Future<?> watch(Optional<Instant> since, Duration patience) {
    Filer filer = filers.current();
    var source = Location.of(List.of(filer.address().toString()), "/in");
    var changes = new Changes(source, new Namespace("/buckets"), filer);
    var peers = new PeerProbe(filer, probeInterval);
    Future<?> watch =
        thread.submit(
            () -> {
              new ChangeLogReader(
                      filer, changes, since, patience, peers, new RecentEvents(), this::listen)
                  .run();
              return null;
            });
    await().atMost(1, MINUTES).until(() -> !events.isEmpty());
    return watch;
  }

  private void listen(StoreEvent event) {
    events.add(event);
    if (event instanceof StoreEvent.Changed) {
      onChange.run();
    }
  }

  private List<String> paths() {
    return all(StoreEvent.Changed.class).map(change -> change.file().path()).toList();
  }

  private List<StoreEvent.Lost> losses() {
    return all(StoreEvent.Lost.class).toList();
  }

  private <T> Stream<T> all(Class<T> kind) {
    return events.stream().filter(kind::isInstance).map(kind::cast);
  }
}
