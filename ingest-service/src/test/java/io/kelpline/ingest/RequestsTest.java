package io.kelpline.ingest;

import static io.kelpline.ingest.Rig.ids;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.checkpoint.LocalCheckpointStorage;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.UsageException;
import io.kelpline.engine.operate.DriverMark;
import io.kelpline.engine.operate.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A request's way from the command to whichever driver carries it out. */
@Timeout(180)
class RequestsTest {
  private static final Duration FOR_EVER = Duration.ofDays(1);

  @TempDir Path folder;
  Rig rig;
  CheckpointStorage storage;
  final CompletableFuture<Void> stop = new CompletableFuture<>();

  @BeforeEach
  void loadAFile() {
    rig = Rig.inFolder(folder);
    storage = new LocalCheckpointStorage(Path.of(rig.checkpoint.path()));
    rig.zone.put("a.json", ids(1));
    rig.once();
  }

  private void follow(String request, Duration patience) throws InterruptedException {
    new RequestFollower(rig.spec(), storage, Shared.scratch(), stop, patience).await(request);
  }

  private String ask(Request.Kind kind, String path) throws IOException {
    return Request.of(kind, path, Instant.EPOCH).submit(storage);
  }

  private int epoch() throws IOException {
    return rig.version().lastRecord().epoch();
  }

  @Test
  void afterACleanStopTheCommandStandsInAtOnceAndLeavesTheSourceAlone() throws Exception {
    rig.zone.put("new.json", ids(2));

    follow(ask(Request.Kind.RELOAD, "a.json"), FOR_EVER);
    follow(ask(Request.Kind.RELOAD, "a.json"), FOR_EVER);

    assertThat(rig.history()).map(rig::brief).hasSize(3).containsOnly("a.json loaded");
    assertThat(rig.tableIds()).containsExactly(1);
    assertThat(storage.list("requests")).isEmpty();
    assertThat(storage.list("drivers")).hasSize(1);
  }

  @Test
  void aRunningPipelineDoesItAndOutlivesWhatCannotBeDone() throws Exception {
    try (var running = rig.start()) {
      int epoch = epoch();
      storage.write("requests/1-damaged.json", "{\"format\":2}".getBytes(UTF_8));
      storage.write("requests/2-later.json", "{\"format\":99}".getBytes(UTF_8));
      String impossible = Request.retype("absent INT").submit(storage);

      follow(ask(Request.Kind.RELOAD, "a.json"), FOR_EVER);

      assertThatThrownBy(() -> follow(impossible, FOR_EVER))
          .isInstanceOf(UsageException.class)
          .hasMessageContaining("absent");
      assertThatThrownBy(() -> follow("requests/2-later.json", FOR_EVER))
          .hasMessageContaining("later Kelpline");
      assertThat(DriverMark.read(storage, epoch).orElseThrow().acknowledgements()).isPositive();
      rig.zone.put("b.json", ids(2));
      running.awaitLanded("a.json loaded", "b.json loaded");
      assertThat(epoch()).isEqualTo(epoch);
    }
  }

  @Test
  void aDriverWithoutAMarkIsWaitedForUntilThePatienceEnds() throws Exception {
    try (Driver starting = rig.driver()) {
      String request = ask(Request.Kind.RELOAD, "a.json");
      stop.completeOnTimeout(null, 500, TimeUnit.MILLISECONDS);
      assertThatThrownBy(() -> follow(request, FOR_EVER))
          .isInstanceOf(KelplineException.class)
          .hasMessageContaining("The request stays");
      assertThat(starting.load("b.json", ids(2))).containsExactly("b.json loaded");

      new RequestFollower(
              rig.spec(), storage, Shared.scratch(), new CompletableFuture<>(), Duration.ZERO)
          .await(request);
    }
    assertThat(rig.history()).hasSize(3);
  }

  @Test
  void aCommandDoesNotFenceADriverThatStartedSinceItLooked() throws Exception {
    int stopped = epoch();
    try (Driver started = rig.driver()) {
      new StandInDriver(rig.resources(), Shared.scratch(), Outages.waitedOut()).run(stopped, stop);

      assertThat(started.load("b.json", ids(2))).containsExactly("b.json loaded");
    }
  }

  @Test
  void aCommandThatIsFencedLeavesItsRequestToTheNewDriver() throws Exception {
    String request = ask(Request.Kind.RELOAD, "a.json");
    var store = new FaultyStore();
    store.on(
        "a.json",
        () -> {
          store.heal();
          rig.driver().close();
        });
    rig.storeFaults = store;

    new StandInDriver(rig.resources(), Shared.scratch(), Outages.waitedOut()).run(epoch(), stop);

    assertThat(Request.waiting(storage)).containsExactly(request);
    assertThat(rig.once()).containsExactly("a.json loaded");
  }

  @Test
  void aRequestThatIsDoneAgainSparesWhatWasCommittedSinceItWasFirstBegun() throws Exception {
    Instant begun = rig.history().get(0).times().committedAt();
    rig.zone.put("b.json", ids(2));
    String request = ask(Request.Kind.RELOAD, "*");
    storage.write(
        request + ".begun",
        "{\"format\":1,\"at\":%d}".formatted(begun.toEpochMilli()).getBytes(UTF_8));

    assertThat(rig.once()).containsExactly("b.json loaded", "a.json loaded");
  }

  @Test
  void requestsKeepTheirOrderWhateverTheClocksSay() throws Exception {
    String ahead = "requests/%d-x.json".formatted(Instant.now().plusSeconds(3600).toEpochMilli());
    storage.write(ahead, "{}".getBytes(UTF_8));

    String next = ask(Request.Kind.RETRY, null);

    assertThat(Request.waiting(storage)).containsExactly(ahead, next);
    assertThat(new String(storage.read(next), UTF_8))
        .as("a plain request has format 1")
        .isEqualTo("{\"format\":1,\"kind\":\"RETRY\",\"path\":null,\"since\":0}");
  }
}
