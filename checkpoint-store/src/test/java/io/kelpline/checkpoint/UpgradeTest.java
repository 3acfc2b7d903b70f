package io.kelpline.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checkpoints that release 0.1.0 wrote, in format 1. */
class UpgradeTest {
  private static final String SOURCE = "/tmp/ordinary/in/";

  private Pipeline pipeline;

  @BeforeEach
  void create(@TempDir Path folder) {
    pipeline = new Pipeline(folder);
  }

  @AfterEach
  void stop() {
    pipeline.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"snapshot/", "journal/"})
  void everyReasonGetsItsCause(String folder) throws IOException {
    Ledger ledger = startOn("ordinary.zip", new RecordId(3, 6)).ledger;
    assertThat(Samples.drain(ledger.latestUnder(SOURCE + folder, "")))
        .map(UpgradeTest::brief)
        .containsExactly(
            "broken.json.gz FAILED UNREADABLE",
            "deleted.json MISSING DELETED_UNREAD",
            "grew-by-nothing.json UNCHANGED GREW",
            "grew.json LOADED GREW",
            "grew.json.gz LOADED REPLACED",
            "ignored.json SKIPPED CHANGE_IGNORED",
            "new-name.json LOADED RENAMED_FROM",
            "no-extension SKIPPED OTHER_FORMAT",
            "notes.pdf SKIPPED OTHER_FORMAT",
            "old-name.json UNCHANGED RENAMED_TO",
            "other.csv SKIPPED OTHER_FORMAT",
            "overwritten.json SUPERSEDED OVERWRITTEN_UNREAD",
            "plain.json LOADED",
            "reloaded.json LOADED REPLACED",
            "same.json UNCHANGED SAME_BYTES");
    assertThat(ledger.latest(SOURCE + "left-out.json").map(FileRecord::reason))
        .contains(
            new Reason(
                Cause.LEFT_OUT,
                "it was there before the first start (includeExistingFiles=false)"));
  }

  @Test
  void theReasonsOfARebuiltLedgerGetTheirCauses() throws IOException {
    assertThat(Samples.drain(startOn("rebuilt.zip", new RecordId(2, 2)).ledger.all()))
        .map(UpgradeTest::brief)
        .containsExactly(
            "adopted.json LOADED STAND_IN",
            "adopted.json UNCHANGED ADOPTED",
            "unexplained.json LOADED STAND_IN",
            "unexplained.json SKIPPED UNEXPLAINED");
  }

  @Test
  void aFailureThatQuotesAnotherReasonIsStillAFailure() {
    assertThat(Format1Reasons.of(Status.FAILED, "renamed from /a").cause())
        .isEqualTo(Cause.UNREADABLE);
  }

  @Test
  void oneDatabaseHoldsRecordsOfBothFormats() throws IOException {
    Pipeline.Driver driver = startOn("ordinary.zip", new RecordId(3, 6));
    Samples.drain(driver.ledger.all()).forEach(old -> pipeline.model.apply(new Change.Put(old)));
    FileRecord old = driver.ledger.latest(SOURCE + "snapshot/grew.json").orElseThrow();
    assertThat(old.content().lastBlockSeed()).isNull();

    // Format 1 would take these words for a rename.
    Reason misleading = new Reason(Cause.GREW, "renamed from nowhere");
    driver.commit(
        1,
        List.of(
            new Change.Put(
                Samples.loaded(old.path(), old.sequence() + 1, 1)
                    .withoutRows(Status.UNCHANGED, misleading)
                    .withContent(new Content(5, 4L, true, old.content().rowSets())))));
    driver.load(3);

    assertThat(pipeline.snapshots()).anyMatch(snapshot -> snapshot.isAfter(new RecordId(4, 0)));
    pipeline.checkCopy();
  }

  @ParameterizedTest
  @ValueSource(strings = {"snapshot/", "journal/"})
  void aLoadedFileIsFoundAsATwinByACopyAndByEachDriver(String folder) throws IOException {
    unpack("ordinary.zip", new RecordId(3, 6));
    String path = SOURCE + folder + "plain.json";
    try (Ledger copy = Ledger.openCopy(pipeline.storage, pipeline.local, pipeline.committed)) {
      assertFoundAsTwin(copy, path);
    }
    // It takes snapshots, and is never asked for a twin.
    pipeline.start().load(3).kill();
    assertThat(pipeline.snapshots()).anyMatch(snapshot -> snapshot.isAfter(new RecordId(4, 0)));
    assertFoundAsTwin(pipeline.start().ledger, path);
  }

  @Test
  void failedAndSkippedFilesAreCountedByACopyAndByEachDriver() throws IOException {
    unpack("ordinary.zip", new RecordId(3, 6));
    var inBothFolders = new Unresolved(0, 2, 8);
    try (Ledger copy = Ledger.openCopy(pipeline.storage, pipeline.local, pipeline.committed)) {
      assertThat(copy.unresolved()).isEqualTo(inBothFolders);
    }
    pipeline.start().load(3).kill();

    Ledger next = pipeline.start().ledger;
    assertThat(next.unresolved()).isEqualTo(inBothFolders);
    assertThat(next.awaitingRetry(2))
        .map(UpgradeTest::brief)
        .containsOnly("broken.json.gz FAILED UNREADABLE");
  }

  private static void assertFoundAsTwin(Ledger ledger, String path) {
    FileRecord old = ledger.latest(path).orElseThrow();
    assertThat(ledger.twinsOf("/copy/plain.json", old.size(), old.content().digest(), 9))
        .contains(old);
  }

  private Pipeline.Driver startOn(String archive, RecordId committed) throws IOException {
    unpack(archive, committed);
    return pipeline.start();
  }

  private void unpack(String archive, RecordId committed) throws IOException {
    try (var zip =
        new ZipInputStream(
            Objects.requireNonNull(getClass().getResourceAsStream("/release-0.1.0/" + archive)))) {
      for (ZipEntry file = zip.getNextEntry(); file != null; file = zip.getNextEntry()) {
        pipeline.storage.write(file.getName(), zip.readAllBytes());
      }
    }
    pipeline.committed = committed;
  }

  private static String brief(FileRecord record) {
    String outcome = Path.of(record.path()).getFileName() + " " + record.status();
    return record.reason() == null ? outcome : outcome + " " + record.reason().cause();
  }
}
