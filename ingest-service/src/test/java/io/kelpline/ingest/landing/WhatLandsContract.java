package io.kelpline.ingest.landing;

import static io.kelpline.ingest.Rig.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Status;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.StoredFile;
import io.kelpline.ingest.Driver;
import io.kelpline.ingest.Rig;
import io.kelpline.tables.storage.IoCount;
import io.kelpline.tables.storage.IoCounters;
import io.kelpline.testkit.LandingZone;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What lands in the table, for each thing that can happen to a file, on every kind of store. */
abstract class WhatLandsContract {
  @TempDir Path folder;
  Rig rig;
  LandingZone zone;
  Driver driver;

  abstract LandingZone newZone();

  @BeforeEach
  void makeRig() {
    zone = newZone();
    rig = new Rig(zone, Rig.tableIn(folder));
  }

  void start(String... options) {
    for (int i = 0; i < options.length; i += 2) {
      rig.with(options[i], options[i + 1]);
    }
    driver = rig.driver();
  }

  @AfterEach
  void stop() {
    if (driver != null) {
      driver.close();
    }
  }

  @Test
  void theSameNoticeAgainCommitsNothing() throws IOException {
    start();
    zone.put("a.json", ids(1, 2));
    Notice.File notice = driver.notice("a.json");

    assertThat(driver.ingest(notice, notice)).containsExactly("a.json loaded");
    long version = rig.version().number();
    assertThat(driver.ingest(notice)).isEmpty();

    assertThat(rig.version().number()).isEqualTo(version);
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "append", "replace", "ignore"})
  void theSameBytesSentAgainAddNothing(String onChange) throws IOException {
    start("onChange", onChange);
    driver.load("a.json", ids(1));

    assertThat(driver.load("a.json", ids(1))).containsExactly("a.json unchanged");
    assertThat(rig.tableIds()).containsExactly(1);
  }

  @Test
  void aRenamedFileAddsNothingAndTheHistoryShowsItsNewName() throws IOException {
    start("onDelete", "remove");
    driver.load("a.json", ids(1, 2));
    zone.rename("a.json", "done/a.json.done");
    driver.sync("a.json", "done/a.json.done");

    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2);
    assertThat(rig.history())
        .extracting(FileRecord::path, FileRecord::status, FileRecord::rows)
        .containsExactly(
            tuple(zone.path("a.json"), Status.UNCHANGED, 0L),
            tuple(zone.path("done/a.json.done"), Status.LOADED, 2L));
  }

  @Test
  void aRenamedFileTakesItsCountOfRescuedRowsAlong() throws IOException {
    start();
    driver.load("a.json", ids(1) + "oops\n");
    zone.rename("a.json", "b.json");
    driver.sync("a.json", "b.json");

    assertThat(rig.history()).extracting(FileRecord::rescuedRows).containsExactly(0L, 1L);
  }

  @Test
  void aGzipFileThatGrowsByAMemberHasEachRowOnce() throws IOException {
    start();
    zone.put("a.json.gz", gzip(ids(1, 2)));
    driver.sync("a.json.gz");
    zone.append("a.json.gz", gzip(ids(3)));

    assertThat(driver.sync("a.json.gz")).containsExactly("a.json.gz loaded");
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2, 3);
  }

  @Test
  void aLargeGzipFileThatIsCutGivesNoRowsAndLeavesNoDataFile() throws IOException {
    start("schema", "id BIGINT, text STRING");
    var random = new Random(1);
    var lines = new StringBuilder();
    for (int id = 0; id < 200_000; id++) {
      lines.append("{\"id\":1,\"text\":\"");
      random.longs(3).forEach(lines::append);
      lines.append("\"}\n");
    }
    byte[] whole = gzip(lines.toString());
    assertThat(whole).hasSizeGreaterThan(5 << 20);
    zone.put("a.json.gz", Arrays.copyOf(whole, whole.length - 100));

    assertThat(driver.sync("a.json.gz")).containsExactly("a.json.gz failed");
    assertThat(Path.of(rig.table.path())).isDirectoryNotContaining("glob:**.parquet");
  }

  @Test
  void theInputCountersEqualTheSizesOfTheFiles() throws IOException {
    start("schema", "id BIGINT");
    driver.load("a.json", ids(1, 2));

    assertThat(
            new IoCounters(rig.metrics, rig.spec().source().scheme(), IoCounters.Purpose.INPUT)
                .total())
        .isEqualTo(IoCount.read(18));
  }

  private static byte[] gzip(String text) throws IOException {
    var packed = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(packed)) {
      out.write(text.getBytes(StandardCharsets.UTF_8));
    }
    return packed.toByteArray();
  }

  @Test
  void aRenamedFileTakesTheRowsOfItsOldNameWithItWhenDeleted() throws IOException {
    start("onDelete", "remove");
    driver.load("a.json", ids(1));
    zone.rename("a.json", "b.json");
    zone.put("a.json", ids(2));
    driver.sync("a.json", "b.json");
    zone.delete("b.json");
    driver.sync("b.json");

    assertThat(rig.tableIds()).containsExactly(2);
  }

  @Test
  void aFileRenamedThereAndBackKeepsItsRows() throws IOException {
    start("onDelete", "remove");
    driver.load("a.json", ids(1));
    zone.rename("a.json", "b.json");
    driver.sync("b.json");
    zone.rename("b.json", "a.json");
    driver.sync("a.json", "b.json");

    assertThat(rig.tableIds()).containsExactly(1);
  }

  @Test
  void aCopyIsANewFile() throws IOException {
    start();
    driver.load("a.json", ids(1));

    assertThat(driver.load("copy.json", ids(1))).containsExactly("copy.json loaded");
    assertThat(rig.tableIds()).containsExactly(1, 1);
  }

  @Test
  void aFileThatGrowsByWholeLinesCostsOnlyItsNewRows() throws IOException {
    start();
    driver.load("a.json", ids(1, 2));
    zone.append("a.json", ids(3));
    driver.sync("a.json");

    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2, 3);
    assertThat(rig.actions(rig.version().number())).contains("add").doesNotContain("remove");
    assertThat(rig.history()).extracting(FileRecord::rows).containsExactly(2L, 1L);
  }

  @Test
  void aFileThatHadEndedMidRowIsReplacedInACommitWithoutPlainAppends() throws IOException {
    start("schema", "id BIGINT");
    zone.put("a.csv", "id\n1\n2");
    zone.put("b.csv", "id\n7\n");
    driver.sync("a.csv", "b.csv");
    zone.append("a.csv", "3\n");
    zone.put("c.csv", "id\n8\n");
    long before = rig.version().number();
    driver.sync("a.csv", "c.csv");

    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 23, 7, 8);
    assertThat(rig.actions(before + 1)).contains("add").doesNotContain("remove");
    assertThat(rig.actions(before + 2)).contains("add", "remove");
    assertThat(rig.history())
        .filteredOn(r -> r.path().endsWith("c.csv"))
        .extracting(FileRecord::tableVersion)
        .containsExactly(before + 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "append", "replace", "ignore"})
  void aRotatedLogIsFollowedUnderEachNewName(String onChange) throws IOException {
    start("onChange", onChange, "onDelete", "remove");
    driver.load("app.json", ids(1));
    zone.append("app.json", ids(2));
    zone.rename("app.json", "app.json.1");
    zone.put("app.json", ids(3));
    driver.sync("app.json", "app.json.1");
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2, 3);

    zone.append("app.json", ids(4));
    zone.rename("app.json.1", "app.json.2");
    zone.rename("app.json", "app.json.1");
    zone.put("app.json", ids(5));
    driver.sync("app.json", "app.json.1", "app.json.2");
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2, 3, 4, 5);
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "append", "replace", "ignore"})
  void twoFilesThatSwapNamesKeepTheirRows(String onChange) throws IOException {
    start("onChange", onChange);
    driver.load("a.json", ids(1));
    driver.load("b.json", ids(2));
    zone.rename("a.json", "c.json");
    zone.rename("b.json", "a.json");
    zone.rename("c.json", "b.json");
    driver.sync("a.json", "b.json");
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2);
  }

  @ParameterizedTest
  @CsvSource({"append, 1 2 3 9, loaded", "replace, 3 9, loaded", "ignore, 1 2 9, skipped"})
  void otherBytesUnderALoadedNameFollowOnChange(String onChange, String expected, String status)
      throws IOException {
    start("onChange", onChange);
    zone.put("a.json", ids(1, 2));
    zone.put("b.json", ids(9));
    driver.sync("a.json", "b.json");

    assertThat(driver.load("a.json", ids(3))).containsExactly("a.json " + status);
    assertThat(rig.tableIds()).map(String::valueOf).containsExactlyInAnyOrder(expected.split(" "));
  }

  @Test
  void aBrokenReplacementLeavesTheOldRows() throws IOException {
    start("onChange", "replace");
    driver.load("a.json", ids(1));

    assertThat(driver.load("a.json", "[{\"id\":2},")).containsExactly("a.json failed");
    assertThat(rig.tableIds()).containsExactly(1);
    driver.load("a.json", ids(3));
    assertThat(rig.tableIds()).containsExactly(3);
  }

  @ParameterizedTest
  @CsvSource({"keep, 1 2 9", "remove, 9"})
  void aDeletedFileFollowsOnDelete(String onDelete, String expected) throws IOException {
    start("onDelete", onDelete);
    driver.load("b.json", ids(9));
    driver.load("a.json", ids(1));
    driver.load("a.json", ids(2));
    zone.delete("a.json");
    driver.sync("a.json");

    assertThat(rig.tableIds()).map(String::valueOf).containsExactlyInAnyOrder(expected.split(" "));
  }

  @Test
  void anEmptySourceRemovesNoRows() throws IOException {
    start("onDelete", "remove");
    driver.load("a.json", ids(1));
    zone.delete("a.json");
    driver.sync("a.json");

    assertThat(rig.tableIds()).containsExactly(1);
  }

  @Test
  void aVersionThatIsGoneBeforeItIsReadIsShownAsSuch() throws IOException {
    start();
    zone.put("over.json", ids(1));
    zone.put("gone.json", ids(2));
    Notice.File[] stale = {driver.notice("over.json"), driver.notice("gone.json")};
    zone.put("over.json", ids(3));
    zone.delete("gone.json");

    assertThat(driver.ingest(stale)).containsExactly("over.json superseded", "gone.json missing");
    assertThat(driver.sync("over.json")).containsExactly("over.json loaded");
    assertThat(rig.tableIds()).containsExactly(3);
  }

  @Test
  void ofSeveralVersionsInOneBatchOnlyTheCurrentLoads() throws IOException {
    start();
    zone.put("a.json", ids(1));
    Notice.File first = driver.notice("a.json");
    zone.put("a.json", ids(22));

    assertThat(driver.ingest(driver.notice("a.json"), first))
        .containsExactly("a.json superseded", "a.json loaded");
    assertThat(rig.tableIds()).containsExactly(22);
  }

  @Test
  void aFileRenamedBeforeItWasReadLoadsOnce() throws IOException {
    start();
    zone.put("a.json", ids(1));
    Notice.File old = driver.notice("a.json");
    zone.rename("a.json", "b.json");

    assertThat(driver.ingest(old, driver.notice("b.json")))
        .containsExactly("a.json missing", "b.json loaded");
    assertThat(rig.tableIds()).containsExactly(1);
  }

  @Test
  void aFileThatIsSentAgainAndRenamedBeforeItIsReadAddsNothing() throws IOException {
    start();
    driver.load("a.json", ids(1));
    zone.put("a.json", ids(1));
    Notice.File again = driver.notice("a.json");
    zone.rename("a.json", "b.json");

    driver.ingest(again, driver.notice("b.json"));

    assertThat(rig.tableIds()).containsExactly(1);
  }

  @Test
  void anOldNoticeAfterANewerVersionChangesNothing() throws IOException {
    start("onChange", "replace");
    driver.load("a.json", ids(1));
    Notice.File old = driver.notice("a.json");
    driver.load("a.json", ids(22));

    assertThat(driver.ingest(old)).isEmpty();
    assertThat(rig.tableIds()).containsExactly(22);
  }

  @Test
  void aFileThatNeverRestsLoadsAsFarAsItWasAnnouncedAndTheRestLater() throws IOException {
    start();
    zone.append("a.json", ids(1));
    StoredFile early = driver.notice("a.json").file();
    zone.append("a.json", ids(2));

    driver.ingest(
        new Notice.File(zone.source().store(), early, Notice.FoundBy.EVENT, true, Instant.now()));
    assertThat(rig.tableIds()).containsExactly(1);
    driver.sync("a.json");
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2);
  }

  @Test
  void aBrokenFileGivesNoRowsAndStopsNoOther() throws IOException {
    start();
    zone.put("bad.json", "[{\"id\":1},{\"id\":2},");
    zone.put("empty.json", "");
    zone.put("odd.json", ids(3) + "not json\n");
    zone.put("notes.txt", "hello");

    assertThat(driver.sync("bad.json", "empty.json", "odd.json", "notes.txt"))
        .containsExactlyInAnyOrder(
            "bad.json failed", "empty.json empty", "odd.json loaded", "notes.txt skipped");
    assertThat(rig.history())
        .extracting(FileRecord::rows, FileRecord::rescuedRows, record -> record.reason() != null)
        .containsExactly(
            tuple(0L, 0L, true), tuple(0L, 0L, false), tuple(0L, 0L, true), tuple(2L, 1L, false));
  }

  @Test
  void aLargeFileIsReadInPartsAndStillAllOrNothing() throws IOException {
    start();
    String line = "{\"id\":%d,\"text\":\"" + "x".repeat(2_000) + "\"}\n";
    String lines =
        IntStream.range(0, 9_000).mapToObj(line::formatted).collect(Collectors.joining());
    zone.put("good.json", lines);
    zone.put("bad.json", (lines + "{\"text\":\"Köln\"}\n").getBytes(StandardCharsets.ISO_8859_1));

    assertThat(driver.sync("good.json", "bad.json"))
        .containsExactlyInAnyOrder("good.json loaded", "bad.json failed");

    assertThat(rig.tableIds().stream().sorted().toList())
        .isEqualTo(IntStream.range(0, 9_000).boxed().toList());
    assertThat(rig.history().get(0).reason().text()).contains("line 9001");
    try (Stream<Path> files = Files.list(Path.of(rig.table.path()))) {
      assertThat(files.filter(file -> file.toString().endsWith(".parquet"))).hasSize(2);
    }
  }
}
