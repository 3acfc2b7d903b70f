package io.kelpline.ingest;

import static io.kelpline.ingest.Rig.ids;
import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.checkpoint.Change;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LocalCheckpointStorage;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.store.Entry;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.engine.operate.Request;
import io.kelpline.testkit.FileStoreContract;
import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.NeedsSeaweedFs;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Set;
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
    Files.setPosixFilePermissions(Path.of(rig.zone.path("old.json")), Set.of(OWNER_READ));
    assertThat(rig.once()).isEmpty();
    rig.zone.rename("old.json", "renamed.json");
    assertThat(rig.once()).containsExactly("renamed.json skipped");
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
  void byDefaultALoadedFileIsKnownHoweverLongItWasGone() throws IOException {
    rig.zone.put("stays.json", ids(1));
    try (Driver driver = rig.driver()) {
      driver.load("loaded.json", ids(2));
      driver.load("broken.json", "[{");
      for (String name : List.of("loaded.json", "broken.json")) {
        rig.zone.delete(name);
        FileRecord record = driver.committer.ledger().latest(rig.zone.path(name)).orElseThrow();
        driver.committer.commitToLedger(
            () -> List.of(new Change.Put(record.withGoneAt(Instant.EPOCH))));
      }
    }
    rig.once();
    rig.zone.put("loaded.json", ids(2));

    assertThat(rig.once()).containsExactly("loaded.json unchanged");
    assertThat(rig.history()).noneMatch(record -> record.path().endsWith("broken.json"));
  }

  @Test
  void aRewriteThatKeepsInodeSizeAndTimeIsADeliveryOfItsOwn() throws IOException {
    Path file = Path.of(rig.zone.path("a.json"));
    rewrite(file, ids(1, 2));
    rig.once();
    rewrite(file, ids(3, 4));
    assertThat(rig.once()).containsExactly("a.json loaded");

    try (Driver driver = rig.driver()) {
      assertThat(driver.sync("a.json")).isEmpty();
      rewrite(file, ids(3, 4));
      assertThat(driver.sync("a.json")).containsExactly("a.json unchanged");
      rewrite(file, ids(3, 5));
      assertThat(driver.sync("a.json")).containsExactly("a.json held");
      driver.settle("replace");
      rig.zone.rename("a.json", "b.json");
      driver.sync("a.json", "b.json");
    }

    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2, 3, 5);
  }

  private static void rewrite(Path file, String content) throws IOException {
    Files.setLastModifiedTime(Files.writeString(file, content), FileTime.fromMillis(1_000));
  }

  @Test
  void cleanSourceLeavesAFileThatAWriterHasOpen() throws IOException {
    rig.with("cleanSource", "delete").with("schema", "id BIGINT");
    try (Writer paused = Files.newBufferedWriter(Path.of(rig.zone.path("a.csv")))) {
      paused.append("id\n1\n").flush();
      rig.once();
      paused.append("2\n");
    }

    assertThat(rig.once()).containsExactly("a.csv loaded");
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2);
    assertThat(Path.of(rig.zone.source().path())).isEmptyDirectory();
  }

  @Test
  void cleanAfterLeavesAFileForAWriterThatOpensItAgain() throws IOException {
    rig.with("cleanSource", "delete").with("cleanAfter", "1h").with("schema", "id BIGINT");
    rig.zone.append("a.csv", "id\n1\n2");
    rig.once();
    rig.zone.append("a.csv", "3\n");
    rig.with("cleanAfter", "0").once();

    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 23);
    assertThat(Path.of(rig.zone.source().path())).isEmptyDirectory();
  }

  @Test
  void cleanSourceBringsBackWhatAnUnseenWriterAddsTo() throws IOException {
    rig.with("cleanSource", "move").with("archiveDir", folder.resolve("archive").toString());
    rig.with("cleanGrace", "1h").with("schema", "id BIGINT");
    rig.zone.put("a.csv", "id\n1\n2");
    rig.zone.put("b.csv", "id\n4\n");
    // A link reaches a file as the descriptor of a writer on another machine does.
    Path a = Files.createLink(folder.resolve("a"), Path.of(rig.zone.path("a.csv")));
    Path b = Files.createLink(folder.resolve("b"), Path.of(rig.zone.path("b.csv")));
    rig.zone.put("c.csv", "id\n7\n");
    rig.once();
    assertThat(Path.of(rig.zone.path("a.csv"))).doesNotExist();
    rig.once();

    Files.writeString(a, "3\n", StandardOpenOption.APPEND);
    Files.writeString(b, "5\n", StandardOpenOption.APPEND);
    rig.zone.put("b.csv", "id\n6\n");
    rig.with("cleanGrace", "0").once();

    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 23, 4, 5, 6, 7);
    assertThat(Path.of(rig.zone.source().path())).isEmptyDirectory();
    assertThat(folder.resolve("archive/a.csv")).hasContent("id\n1\n23\n");
  }

  @Test
  @NeedsSeaweedFs
  void onAFilerCleanSourceLeavesAFileThatMayGoOnForTheGracePeriod() throws IOException {
    rig = new Rig(LandingZone.filer(), rig.table).with("schema", "id BIGINT");
    rig.zone.put("whole.csv", "id\n9\n");
    rig.zone.append("a.csv", "id\n");
    rig.zone.append("a.csv", "1\n2");
    rig.with("cleanSource", "delete").once();
    try (FileStore store = rig.spec().openStore()) {
      assertThat(FileStoreContract.list(store, store.source().path()))
          .extracting(Entry::path)
          .containsExactly(rig.zone.path("a.csv"));

      rig.zone.append("a.csv", "3\n");
      rig.with("cleanGrace", "0").once();

      assertThat(rig.tableIds()).containsExactlyInAnyOrder(9, 1, 23);
      assertThat(FileStoreContract.list(store, store.source().path())).isEmpty();
    }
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
