package io.kelpline.ingest.landing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.kelpline.core.UsageException;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.commit.TableRewriter;
import io.kelpline.engine.operate.Audit;
import io.kelpline.engine.operate.FileOrder;
import io.kelpline.engine.operate.Request;
import io.kelpline.ingest.Driver;
import io.kelpline.ingest.Rig;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.RowKeys;
import io.kelpline.tables.TableLayout;
import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.NeedsSeaweedFs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables with one row for each key {@code k}. The column {@code id} tells the rows apart. */
class MergeTest {
  @TempDir Path folder;
  Rig rig;

  @BeforeEach
  void makeRig() {
    rig = Rig.inFolder(folder).with("mergeKeys", "k");
  }

  private static String row(int id, Object key, Object sequence) {
    return "{\"id\":%d,\"k\":%s,\"seq\":%s,\"op\":\"U\"}\n".formatted(id, key, sequence);
  }

  private static String deletion(Object key, int sequence) {
    return row(-1, key, sequence).replace("\"U\"", "\"D\"");
  }

  private void withDeletes() {
    rig.with("sequenceBy", "seq").with("deleteWhen", "op = 'D'");
  }

  private long filesOfDeletedKeys() throws IOException {
    try (Stream<Path> all = Files.walk(Path.of(rig.table.path(), "_deleted_keys"))) {
      return all.filter(Files::isRegularFile).count();
    }
  }

  @Test
  void eachDeliveryOfANameMergesAndNoneIsHeld() throws IOException {
    try (Driver driver = rig.driver()) {
      driver.load("a.json", row(1, 1, 0) + row(2, 2, 0) + row(3, 3, 0));
      assertThat(driver.load("a.json", row(1, 1, 0) + row(4, 2, 0)))
          .containsExactly("a.json loaded");
      rig.zone.append("a.json", row(5, 1, 0));
      driver.sync("a.json");
    }
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(5, 4, 3);
  }

  @Test
  void halfARowGivesWayToTheWholeOne() throws IOException {
    try (Driver driver = rig.with("schemaHints", "id BIGINT").driver()) {
      driver.load("a.csv", "k,id\na,1\nb,2");
      rig.zone.append("a.csv", "0\na,3\n");
      driver.sync("a.csv");
    }
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(20, 3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "''|k,id,seq|12|3,2,1",
        "''|id,seq,k|2,1,12|3",
        "SELECT id, trim(raw) AS k FROM source|id,raw|2,12|3"
      })
  void halfAKeyReplacesNoOtherKeysRow(String transform, String header, String half, String rest)
      throws IOException {
    rig.with("schemaHints", "id BIGINT").with("transform", transform);
    try (Driver driver = rig.driver()) {
      driver.load("a.csv", "id,k,raw\n1,12,12\n");
      assertThat(driver.load("b.csv", header + "\n" + half)).containsExactly("b.csv failed");
      assertThat(rig.reason("b.csv")).contains("value for k with no line break");
      rig.zone.append("b.csv", rest + "\n");
      driver.sync("b.csv");
    }
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2);
  }

  @Test
  void anEarlierDeliveryThatComesBackWithItsInodeMergesAgain() throws IOException {
    Path file = Path.of(rig.zone.path("a.json"));
    try (Driver driver = rig.driver()) {
      driver.load("a.json", row(1, 1, 0));
      Path aside = Files.move(file, folder.resolve("aside"));
      driver.load("a.json", row(2, 1, 0));
      Files.move(aside, file, StandardCopyOption.REPLACE_EXISTING);
      Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
      driver.sync("a.json");
    }
    assertThat(rig.tableIds()).containsExactly(1);
  }

  @Test
  void aRowThatAnotherWriterHasJustDeletedBeatsNone() throws IOException {
    try (Driver driver = rig.with("sequenceBy", "seq").driver()) {
      driver.load("a.json", row(1, 1, 999));
      rig.sql("DELETE FROM t");
      driver.load("b.json", row(2, 1, 5));
    }
    assertThat(rig.tableIds()).containsExactly(2);
  }

  @Test
  void aSequenceThatCsvGivesAsTextIsOrderedByWhatItMeans() throws IOException {
    rig.with("sequenceBy", "SEQ").with("schemaHints", "id BIGINT");
    try (Driver driver = rig.driver()) {
      driver.load("a.csv", "id,k,seq\n1,n,10\n2,t,2026-01-01T10:00:00Z\n");
      driver.load("b.csv", "id,k,seq\n3,n,9\n4,t,2026-01-01T11:00:00+02:00\n");
      assertThat(driver.load("c.csv", "id,k,seq\n5,d,3/1/2026\n")).containsExactly("c.csv failed");
    }
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2);
    assertThat(rig.reason("c.csv")).contains("row 1", "neither a number nor an ISO time");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"id":3,"k":null,"seq":1} | row 2 has no BIGINT value for k, which mergeKeys names
          {"id":3,"seq":1}          | row 2 has no BIGINT value for k, which mergeKeys names
          {"id":3,"k":"x","seq":1}  | widen the column with `kelpline retype
          {"id":3,"k":3}            | row 2 has no BIGINT value for seq, which sequenceBy names
          """)
  void aRowWithoutItsKeyOrSequenceFailsItsFileAlone(String bad, String reason) throws IOException {
    try (Driver driver = rig.with("sequenceBy", "seq").driver()) {
      driver.load("first.json", row(1, 1, 1));
      rig.zone.put("bad.json", row(2, 1, 2) + bad);
      rig.zone.put("good.json", row(4, 4, 1));
      assertThat(driver.sync("bad.json", "good.json"))
          .containsExactlyInAnyOrder("bad.json failed", "good.json loaded");
    }
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 4);
    assertThat(rig.reason("bad.json")).contains(reason);
  }

  @Test
  void misspeltNamesLoadNothingAndCanBeCorrected() throws IOException {
    try (Driver driver = rig.with("mergeKeys", "key").with("deleteWhen", "gone").driver()) {
      driver.load("a.json", row(1, 1, 1) + row(2, 1, 2) + deletion(2, 1));
    }
    assertThat(rig.reason("a.json")).contains("no column key, which mergeKeys names");
    try (Driver driver = rig.with("mergeKeys", "k").driver()) {
      driver.order(FileOrder.Kind.RETRY, "a.json");
    }
    assertThat(rig.reason("a.json")).contains("deleteWhen names gone");
    try (Driver driver = rig.with("deleteWhen", "op = 'D'").driver()) {
      driver.order(FileOrder.Kind.RETRY, "a.json");
    }
    assertThat(rig.tableIds()).containsExactly(2);
  }

  @Test
  void keysAndDeletedKeysOutlastNewColumnsAndOtherTypes() throws Exception {
    withDeletes();
    try (Driver driver = rig.driver()) {
      driver.load("a.json", row(1, 1, 5) + row(2, 2, 5) + deletion(3, 5));
      driver.load("b.json", row(3, 3, 4.5) + row(4, 1, 5.5).replace("}", ",\"more\":[true]}"));
      assertThat(driver.load("c.json", row(5, "\"x\"", 1))).containsExactly("c.json failed");
      assertThatThrownBy(() -> TableRewriter.check(rig.sink(), rig.version(), "k INT"))
          .hasMessageContaining("retype cannot make k");
      assertThatThrownBy(() -> TableRewriter.check(rig.sink(), rig.version(), "seq STRING"))
          .hasMessageContaining("retype cannot make seq");
    }
    Request.retype("k STRING").submit(rig.storage());
    Request.of(Request.Kind.RETRY, "c.json", Instant.EPOCH).submit(rig.storage());
    rig.once();
    try (Driver driver = rig.driver()) {
      driver.load("d.json", row(6, 3, 4) + row(7, 2, 6));
    }
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(4, 5, 7);
  }

  @Test
  void aDeletedKeyIsRememberedInFewFilesForTheLedgersRetention() throws IOException {
    withDeletes();
    try (Driver driver = rig.driver()) {
      for (int key = 0; key < 12; key++) {
        driver.load(key + ".json", deletion(key, 5));
      }
      driver.load("late.json", row(1, 0, 4) + row(2, 11, 4) + row(3, 5, 6));
    }
    assertThat(rig.tableIds()).containsExactly(3);
    assertThat(filesOfDeletedKeys()).isBetween(1L, 3L);

    try (Driver driver = rig.with("ledgerRetention", "1ms").driver()) {
      driver.load("later.json", row(4, 0, 4));
      Rig.eventually(() -> assertThat(filesOfDeletedKeys()).isZero());
    }
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(3, 4);
  }

  @Test
  void aRebuiltLedgerKeepsTheDeletedKeysAndNeedsTheirCondition() throws IOException {
    withDeletes();
    try (Driver driver = rig.driver()) {
      driver.load("a.json", row(1, 1, 1) + row(2, 2, 1) + row(3, 3, 1));
      driver.load("b.json", row(4, 1, 2) + deletion(2, 2));
    }
    rig.zone.delete("b.json");
    MoreFiles.deleteRecursively(
        Path.of(rig.checkpoint.path()), RecursiveDeleteOption.ALLOW_INSECURE);

    rig.zone.put("late.json", row(5, 2, 1));
    Files.writeString(
        Path.of(rig.table.path(), "_deleted_keys/1/kelpline-cut.parquet"), "PAR1 and half");
    Rig forgetful =
        Rig.inFolder(folder)
            .with("mergeKeys", "k")
            .with("sequenceBy", "seq")
            .with("rebuildLedger", "true");
    assertThatThrownBy(forgetful::driver).hasMessageContaining("deletes a key when op = 'D'");
    assertThat(forgetful.with("deleteWhen", "op = 'D'").once()).contains("late.json loaded");
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(4, 3);
  }

  @Test
  void aRebuiltLedgerMergesANewDeliveryButNoFileThatCouldUndoAForgottenDeletion()
      throws IOException {
    withDeletes();
    try (Driver driver = rig.with("ledgerRetention", "1ms").driver()) {
      driver.load("a.json", row(1, 1, 1) + row(2, 2, 1));
      driver.load("b.json", row(3, 1, 2) + deletion(2, 2));
      driver.load("daily.json", row(4, 3, 3));
    }
    MoreFiles.deleteRecursively(
        Path.of(rig.checkpoint.path()), RecursiveDeleteOption.ALLOW_INSECURE);
    rig.zone.delete("daily.json");
    rig.zone.put("daily.json", row(0, 3, 0));

    assertThat(rig.with("rebuildLedger", "true").once()).contains("a.json skipped");
    try (Driver driver = rig.driver()) {
      driver.load("daily.json", row(5, 4, 4));
      driver.order(FileOrder.Kind.RETRY, null);
    }

    assertThat(rig.reason("a.json")).contains("could bring deleted keys back");
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(3, 4, 5);
  }

  @Test
  @NeedsSeaweedFs
  void aFileOnAFilerCountsFromItsLastWriteWhetherOrNotItsEventIsSeen() throws IOException {
    rig = new Rig(LandingZone.filer(), rig.table).with("mergeKeys", "k");
    try (Driver driver = rig.driver()) {
      rig.zone.put("z.json", row(1, 1, 0));
      driver.load("a.json", row(2, 1, 0));
      Notice.File found = driver.notice("z.json");
      StoredFile file = found.file();
      var renamedLater = file.completedAt(Instant.now(), file.completeness());
      driver.ingest(
          new Notice.File(found.store(), renamedLater, Notice.FoundBy.EVENT, false, Instant.now()));
    }

    assertThat(rig.tableIds()).containsExactly(2);
  }

  @Test
  void aKeyColumnThatIsRenamedStopsTheMerges() throws IOException {
    try (Driver driver = rig.with("columnMapping", "true").driver()) {
      driver.load("a.json", row(1, 1, 0));
      rig.sql("ALTER TABLE t RENAME COLUMN k TO key");

      assertThatThrownBy(() -> driver.load("b.json", row(2, 1, 0)))
          .hasMessageContaining("no longer has the column k");
    }
    assertThatThrownBy(rig::driver).hasMessageContaining("no longer has the column k");
  }

  @Test
  void aLargeFileMergesInPartsAndASmallOneRewritesOnlyTheFileWithItsKey() throws IOException {
    int keys = 2 * RowKeys.ROWS_IN_A_FILE + 10;
    String padding = " ".repeat(30);
    try (Driver driver = rig.driver()) {
      driver.load(
          "large.json",
          IntStream.rangeClosed(0, keys)
              .mapToObj(id -> padding + row(id, "\"%d\"".formatted(id % keys), 0))
              .collect(Collectors.joining()));
      List<LiveFile> before = rig.files();
      assertThat(before).hasSizeGreaterThan(2);

      driver.load("small.json", row(-1, "\"2\"", 0));

      before.removeAll(rig.files());
      assertThat(before).hasSize(1);
    }
    List<Integer> ids = new ArrayList<>(rig.tableIds());
    ids.sort(null);
    assertThat(ids).hasSize(keys).startsWith(-1, 1, 3).endsWith(keys);
  }

  @Test
  void anotherEnginesSnapshotIsMergedIntoAndTheAuditFindsARepeatedKey() throws IOException {
    rig.sql(
        "CREATE TABLE t USING delta TBLPROPERTIES ('delta.enableDeletionVectors' = 'true') AS SELECT /*+ COALESCE(1) */ id, id AS k, 5L AS seq, array(named_struct('n', id)) AS nested FROM range(5)");
    rig.with("sequenceBy", "misspelt").driver().close();
    try (Driver driver = rig.with("sequenceBy", "seq").driver()) {
      driver.load("a.json", row(10, 0, 5) + row(11, 1, 4));
      rig.sql("DELETE FROM t WHERE k = 2");
      driver.load("b.json", row(13, 3, 6));
    }
    assertThat(rig.sql("SELECT id, nested[0].n FROM t"))
        .containsExactlyInAnyOrder("10|null", "1|1", "13|null", "4|4");

    rig.sql("INSERT INTO t (id, k) VALUES (20, 3)");
    assertThat(rig.audit())
        .map(Audit.Difference::path)
        .containsExactly("", rig.zone.path("b.json"));
  }

  @Test
  void keysCannotBeChangedDroppedOrAddedOnceThereAreRows() throws IOException {
    try (Driver driver = rig.driver()) {
      driver.load("a.json", row(1, 1, 1));
    }
    for (String keys : List.of("id", "")) {
      assertThatThrownBy(rig.with("mergeKeys", keys)::driver)
          .hasMessageContaining("by mergeKeys=k without sequenceBy, and that cannot change");
    }
    Rig appending = Rig.inFolder(folder.resolve("other"));
    try (Driver driver = appending.driver()) {
      driver.load("a.json", row(1, 1, 1));
    }
    assertThatThrownBy(appending.with("mergeKeys", "k")::driver)
        .hasMessageContaining("mergeKeys cannot be added");
  }

  @ParameterizedTest
  @CsvSource({
    "onChange, replace, onChange=replace cannot be used with mergeKeys",
    "onDelete, remove, onDelete=remove cannot be used with mergeKeys",
    "sequenceBy, K, name K twice",
    "sequenceBy, _ingested_at, cannot name Kelpline's column _ingested_at",
    "deleteWhen, rand() > 0.5, deleteWhen",
  })
  void anOptionThatKeysCannotHonourIsRefusedByName(String option, String value, String message) {
    assertThatThrownBy(rig.with(option, value)::driver)
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(message);
  }

  @Test
  void sequenceByAndDeleteWhenAreRefusedWithoutKeys() {
    for (String option : List.of("sequenceBy", "deleteWhen")) {
      assertThatThrownBy(Rig.inFolder(folder).with(option, "x")::spec)
          .hasMessageContaining(option + " has no effect without mergeKeys");
    }
  }

  @Test
  void commandsThatTakeAFilesRowsOutAreRefusedByName() throws IOException {
    rig.driver().close();
    TableLayout layout = rig.version().layout();
    Map.of(
            Request.of(Request.Kind.UNLOAD, "*", Instant.EPOCH), "unload cannot",
            Request.of(Request.Kind.RELOAD, "*", Instant.EPOCH), "reload cannot",
            Request.of(Request.Kind.RETRY, "*", Instant.EPOCH, Map.of("onChange", "replace"), true),
                "--as")
        .forEach(
            (request, words) ->
                assertThatThrownBy(() -> request.requireAllowed(rig.sink(), layout))
                    .hasMessageContainingAll(words, "mergeKeys"));
  }
}
