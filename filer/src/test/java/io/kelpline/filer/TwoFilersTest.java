package io.kelpline.filer;

import static io.kelpline.testkit.FileStoreContract.list;
import static io.kelpline.testkit.FileStoreContract.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.linesOf;
import static org.awaitility.Awaitility.await;

import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.StoredFile;
import io.kelpline.filer.wire.Wire;
import io.kelpline.servers.SeaweedServer;
import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.NeedsSeaweedFs;
import io.kelpline.testkit.RecordedWatch;
import io.kelpline.testkit.SharedSeaweed;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two real filers, each with a metadata store of its own. The one that is listed first fails. */
@NeedsSeaweedFs
class TwoFilersTest {
  @TempDir static Path temp;
  private static SeaweedServer steady;
  private static SeaweedServer failing;

  private final String root = "/" + UUID.randomUUID();
  private final Location both =
      Location.of(List.of(failing.filerAddress(), steady.filerAddress()), root);
  private final LandingZone zone = LandingZone.filer(steady, root);

  @BeforeAll
  static void start() throws IOException {
    steady = SeaweedServer.start(SeaweedServer.find().orElseThrow(), temp.resolve("steady"));
    failing = steady.startPeerFiler(temp.resolve("failing"));
    try (Filers warm = new Filers(List.of(steady.filerAddress()), Options.defaults())) {
      // A JVM's first call loads gRPC, which may take longer than the short timeouts below.
      var unused = warm.current().clock();
    }
  }

  @AfterAll
  static void stop() {
    failing.close();
    steady.close();
  }

  @Test
  void aKilledFilersWorkGoesToTheOtherAndItIsUsedAgainWhenItIsBack() throws IOException {
    try (FilerStore store = new FilerStore(both, Options.defaults());
        FilerStore alone =
            new FilerStore(LandingZone.filer(failing, root).source(), Options.defaults());
        RecordedWatch watch = RecordedWatch.of(store)) {
      zone.put("before", "1");
      StoredFile before = watch.awaitFile(zone.path("before"), 1);
      assertThat(text(store, before)).isEqualTo("1");

      failing.kill();
      try {
        assertThat(watch.awaitEnd()).isInstanceOf(IOException.class);
        zone.put("during", "22");
        assertThatThrownBy(() -> alone.stat(before.path()))
            .isInstanceOf(IOException.class)
            .hasMessageContaining(failing.filerAddress());

        assertThat(text(store, before)).isEqualTo("1");
        store.check();
        assertThat(list(store, root)).hasSize(2);
        try (RecordedWatch resumed = RecordedWatch.of(store, Optional.of(before.changedAt()))) {
          assertThat(text(store, resumed.awaitFile(zone.path("during"), 2))).isEqualTo("22");
        }
      } finally {
        failing.restart();
      }
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> alone.stat(zone.path("during")).isPresent());
    }
  }

  @Test
  void aFrozenFilerEndsItsWatchAndIsPassedOver() throws Exception {
    Options impatient = Options.of(Map.of("filerTimeout", "2s"));
    try (FilerStore store = new FilerStore(both, impatient);
        RecordedWatch watch = RecordedWatch.of(store)) {
      zone.put("a", "1");
      StoredFile file = watch.awaitFile(zone.path("a"), 1);

      signal("-STOP");
      try {
        assertThat(watch.awaitEnd())
            .isInstanceOf(IOException.class)
            .hasMessageContaining("timed out");
        assertThat(text(store, file)).isEqualTo("1");
      } finally {
        signal("-CONT");
      }
    }
  }

  @Test
  void aFileThatOneFilerDoesNotKnowYetIsReadFromTheOther() throws IOException {
    // A filer of another cluster stands for a peer that lags.
    Location lagging =
        Location.of(List.of(SharedSeaweed.get().filerAddress(), steady.filerAddress()), root);
    zone.put("a", "1");
    try (FilerStore writer = new FilerStore(zone.source(), Options.defaults());
        FilerStore reader = new FilerStore(lagging, Options.defaults())) {
      assertThat(text(reader, writer.stat(zone.path("a")).orElseThrow())).isEqualTo("1");
    }
  }

  @Test
  void aFilersRefusalOfADuplicateStreamSaysWhetherItHasPeers() {
    for (SeaweedServer server : List.of(SharedSeaweed.get(), steady)) {
      try (var filers = new Filers(List.of(server.filerAddress()), Options.defaults())) {
        Wire.EventQuery query =
            Wire.EventQuery.newBuilder()
                .setClientId(root.hashCode() | 1)
                .setPathPrefix(root)
                .setAfterNs(System.currentTimeMillis() * 1_000_000)
                .build();
        var arrivals = new CopyOnWriteArrayList<EventStream.Arrival>();
        var first = new EventStream(filers.current(), query, arrivals::add);
        var second = new EventStream(filers.current(), query, arrivals::add);

        await().until(() -> !arrivals.isEmpty());
        assertThat(((EventStream.End) arrivals.get(0)).status().getDescription())
            .contains(
                server.equals(steady) ? PeerProbe.REFUSED_WITH_PEERS : PeerProbe.REFUSED_ALONE);
        first.close();
        second.close();
      }
    }
  }

  @Test
  void aQuietWatchIsRenewedAndRepeatsNothing() {
    try (FilerStore store =
            new FilerStore(zone.source(), Options.of(Map.of("filerTimeout", "2s")));
        RecordedWatch watch = RecordedWatch.of(store)) {
      zone.put("a", "1");
      watch.awaitFile(zone.path("a"), 1);
      long subscriptions = subscriptionsToSteady();
      await().atMost(Duration.ofMinutes(1)).until(() -> subscriptionsToSteady() > subscriptions);
      zone.put("b", "1");

      watch.awaitFile(zone.path("b"), 1);
      assertThat(watch.changes())
          .extracting(StoredFile::path)
          .containsExactly(zone.path("a"), zone.path("b"));
    }
  }

  private static long subscriptionsToSteady() {
    return linesOf(temp.resolve("steady/weed.log")).stream()
        .filter(line -> line.matches(".*\\+ .*listener kelpline@.*"))
        .count();
  }

  private static void signal(String signal) throws Exception {
    Process kill =
        new ProcessBuilder("sh", "-c", "kill \"$@\"", "sh", signal, "" + failing.pid()).start();
    assertThat(kill.waitFor()).isZero();
  }
}
