package io.kelpline.core.pending;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.kelpline.core.pending.PendingFile.Awaited;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class PendingFilesTest {
  private static final Instant LONG_AGO = Instant.EPOCH;

  private final List<PendingFile> places = new CopyOnWriteArrayList<>();
  private final PendingFiles files = new PendingFiles(places::stream);

  @Test
  void aPathCountsOnceAndWhereItHasComeFurthest() {
    places.add(file("/in/a", "1", Awaited.COMMIT, Instant.now()));
    places.add(file("/in/a", "1", Awaited.QUIET_PERIOD, LONG_AGO));
    places.add(file("/input/b", "1", Awaited.KAFKA, LONG_AGO));

    assertThat(files.under("/in/"))
        .map(PendingFile::awaited, PendingFile::knownSince)
        .containsExactly(tuple(Awaited.COMMIT, LONG_AGO));
  }

  @Test
  void aVersionsWaitGoesOnFromStageToStageAndAnotherVersionsStartsAnew() {
    places.add(file("/a", "1", Awaited.QUIET_PERIOD, LONG_AGO));
    assertThat(files.at("/a")).isPresent();
    Instant now = Instant.now();

    places.set(0, file("/a", "1", Awaited.TURN, now));
    await()
        .untilAsserted(
            () ->
                assertThat(files.at("/a"))
                    .contains(new PendingFile("/a", "1", Awaited.TURN, now, LONG_AGO, null)));

    places.set(0, file("/a", "2", Awaited.TURN, now));
    await().untilAsserted(() -> assertThat(files.at("/a")).contains(places.get(0)));
  }

  private static PendingFile file(String path, String version, Awaited awaited, Instant since) {
    return new PendingFile(path, version, awaited, since, since, null);
  }
}
