package io.kelpline.ingest;

import static io.kelpline.ingest.Rig.ids;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LocalCheckpointStorage;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.store.Location;
import io.kelpline.engine.operate.Request;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReconcilerTest {
  @TempDir Path folder;
  Rig rig;

  @BeforeEach
  void makeRig() {
    rig = Rig.inFolder(folder);
  }

  @Test
  void aSecondRunLoadsOnlyWhatIsNewWhateverItsModificationTime() throws IOException {
    rig.zone.put("a.json", ids(1));
    rig.zone.put("deep/er/b.json", ids(2));
    rig.zone.put("_temporary/c.json", ids(9));
    assertThat(rig.once()).containsExactlyInAnyOrder("a.json loaded", "deep/er/b.json loaded");

    rig.zone.put("old.json", ids(3));
    Files.setLastModifiedTime(Path.of(rig.zone.path("old.json")), FileTime.fromMillis(1_000));
    assertThat(rig.once()).containsExactly("old.json loaded");
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2, 3);
    assertThat(rig.counter(Series.named("files_found_by_scan_total", ""))).isEqualTo(1);
  }

  @Test
  void aBackfillGoesInBatchesOfAtMostMaxFilesPerTrigger() throws IOException {
    IntStream.range(0, 25).forEach(id -> rig.zone.put(id + ".json", ids(id)));
    rig.with("maxFilesPerTrigger", "10").once();

    assertThat(rig.tableIds()).hasSize(25).doesNotHaveDuplicates();
    assertThat(
            rig.history().stream()
                .collect(Collectors.groupingBy(FileRecord::tableVersion, Collectors.counting()))
                .values())
        .allMatch(files -> files <= 10);
  }

  @Test
  void filesFromBeforeTheFirstStartStayOutOfLaterScansToo() throws IOException {
    rig.zone.put("old.json", ids(1));
    assertThat(rig.with("includeExistingFiles", "false").once()).isEmpty();
    rig.zone.put("new.json", ids(2));
    Files.setLastModifiedTime(Path.of(rig.zone.path("new.json")), FileTime.fromMillis(1_000));

    assertThat(rig.once()).containsExactly("new.json loaded");
    assertThat(rig.tableIds()).containsExactly(2);
  }

  @Test
  void aTableAndCheckpointInsideTheSourceAreNotLoaded() throws IOException {
    rig = new Rig(rig.zone, Location.parse("TABLE", rig.zone.path("table")));
    rig.checkpoint = Location.parse("checkpoint", rig.zone.path("state"));
    rig.zone.put("a.json", ids(1));
    rig.once();

    assertThat(rig.once()).isEmpty();
  }

  @Test
  void anEntryIsForgottenOnlyAfterItsFileHasBeenGoneForTheRetention() throws IOException {
    rig.zone.put("stays.json", ids(1));
    rig.zone.put("goes.json", ids(2));
    rig.once();
    rig.zone.delete("goes.json");
    rig.once();
    rig.once();
    assertThat(rig.history())
        .extracting(record -> record.goneAt() != null)
        .containsExactly(true, false);

    rig.with("ledgerRetention", "0").once();
    assertThat(rig.history())
        .extracting(FileRecord::path)
        .containsExactly(rig.zone.path("stays.json"));
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2);
  }

  @Test
  void aSourceThatVanishesAndComesBackReloadsNothing() throws IOException {
    rig.with("onDelete", "remove").with("ledgerRetention", "0");
    rig.zone.put("a.json", ids(1));
    rig.once();
    Path source = Path.of(rig.zone.source().path());
    Files.move(source, folder.resolve("unmounted"));
    Files.createDirectory(source);
    rig.once();
    rig.once();
    Files.move(folder.resolve("unmounted"), source, StandardCopyOption.REPLACE_EXISTING);

    assertThat(rig.once()).isEmpty();
    assertThat(rig.tableIds()).containsExactly(1);
  }

  @Test
  void cleanSourceDeletesWhatWasLoadedAndNothingElse() throws IOException {
    rig.zone.put("good.json", ids(1));
    rig.zone.put("bad.json", "[{");
    rig.zone.put("empty.json", "");
    rig.with("cleanSource", "delete").once();

    assertThat(new File(rig.zone.source().path()).list())
        .containsExactlyInAnyOrder("bad.json", "empty.json");
  }

  @Test
  void cleanSourceFinishesAfterACrashAndSparesAVersionThatWasNotLoaded() throws IOException {
    rig.with("cleanSource", "move").with("archiveDir", folder.resolve("archive").toString());
    try (Driver crashesBeforeCleaning = rig.driver()) {
      crashesBeforeCleaning.load("day/a.json", ids(1));
      crashesBeforeCleaning.load("day/b.json", ids(2));
    }
    rig.zone.put("day/b.json", "[{");
    rig.once();

    assertThat(folder.resolve("archive/day").toFile().list()).containsExactly("a.json");
    assertThat(new File(rig.zone.path("day")).list()).containsExactly("b.json");
  }

  @Test
  void aReloadThatFailedCanBeAskedForAgain() throws IOException {
    rig.zone.put("a.json", "{\"id\":1,\"city\":\"Köln\"}\n");
    rig.once();
    var storage = new LocalCheckpointStorage(Path.of(rig.checkpoint.path()));
    Request.of(Request.Kind.RELOAD, null, Instant.EPOCH).submit(storage);
    assertThat(rig.with("encoding", "US-ASCII").once()).containsExactly("a.json failed");
    Request.of(Request.Kind.RELOAD, null, Instant.EPOCH).submit(storage);
    assertThat(rig.with("encoding", "UTF-8").once()).containsExactly("a.json loaded");
    assertThat(rig.tableIds()).containsExactly(1);
  }
}
