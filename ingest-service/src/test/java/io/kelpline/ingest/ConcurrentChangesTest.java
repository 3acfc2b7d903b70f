package io.kelpline.ingest;

import static io.kelpline.ingest.Rig.eventually;
import static io.kelpline.ingest.Rig.ids;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.checkpoint.Change;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Status;
import io.kelpline.engine.schedule.Handover;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of work in flight when the table or related files change beside it. */
class ConcurrentChangesTest extends OnAFaultyStore {
  /** Has a large file admitted, and holds its reading until the gate opens. */
  private Handover hold(Driver driver, String name, String content) throws IOException {
    store.on(name, gate::join);
    rig.zone.put(name, content + PADDING);
    Handover handover = driver.hand(driver.notice(name));
    eventually(() -> assertThat(store.times(name)).isPositive());
    return handover;
  }

  private void finish(Handover handover) {
    gate.complete(null);
    eventually(() -> assertThat(handover.hasEnded()).isTrue());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{\"id\":2,\"a\":1}     | {\"id\":3,\"b\":2}       | a, b             | 1,null,null;2,1,null;3,null,2",
        "{\"id\":2,\"x y\":1}   | {\"id\":3,\"z z\":2}     | `x y`, `z z`     | 1,null,null;2,1,null;3,null,2",
        "{\"id\":2,\"n\":7}     | {\"id\":3,\"n\":0.5}     | double(n)        | 1,1.0;2,7.0;3,0.5",
        "{\"id\":2,\"k\":\"x\"} | {\"id\":3,\"k\":[1]}     | k[0], isnull(_rescued_data) | 1,null,true;2,null,false;3,1,true"
      })
  void aFileReadUnderAnOlderSchemaEndsUpAsIfItHadComeLater(
      String slow, String quick, String columns, String rows) throws IOException {
    try (Driver driver = rig.driver()) {
      driver.load("first.json", "{\"id\":1,\"n\":1}");
      Handover held = hold(driver, "slow.json", slow);
      driver.load("quick.json", quick);
      finish(held);
    }
    assertThat(rig.sql("SELECT id, %s FROM t".formatted(columns)))
        .containsExactlyInAnyOrder(rows.replace(',', '|').split(";", -1));
  }

  @Test
  void aFileThatFailsAddsNoColumnThoughOthersOfItsBatchDo() throws IOException {
    rig.sql("CREATE TABLE t (id BIGINT NOT NULL) USING delta");
    try (Driver driver = rig.driver()) {
      rig.zone.put("bad.json", "{\"id\":1,\"junk\":1}\n{\"junk\":2}\n");
      rig.zone.put("good.json", "{\"id\":2,\"kept\":1}\n");
      assertThat(driver.sync("bad.json", "good.json"))
          .containsExactlyInAnyOrder("bad.json failed", "good.json loaded");
    }
    assertThat(rig.version().layout().schema().fieldNames())
        .contains("kept")
        .doesNotContain("junk");
  }

  @Test
  void aLargeFileThatFailsAtItsEndAddsNoColumn() throws IOException {
    try (Driver driver = rig.driver()) {
      driver.load("first.json", ids(1));
      String line = "{\"id\":2,\"junk\":\"" + "x".repeat(100) + "\"}\n";
      rig.zone.put(
          "bad.json", (line.repeat(200_000) + "Köln").getBytes(StandardCharsets.ISO_8859_1));
      assertThat(driver.sync("bad.json")).containsExactly("bad.json failed");
    }
    assertThat(rig.version().layout().schema().fieldNames()).doesNotContain("junk");
  }

  @Test
  void filesThatFailDoNotChooseTheFormatThoughTheyAreTheCommonest() throws IOException {
    rig.zone.put("a.parquet", "no Parquet");
    rig.zone.put("b.parquet", "no Parquet");
    rig.zone.put("c.json", ids(1));
    assertThat(rig.once())
        .containsExactlyInAnyOrder("a.parquet failed", "b.parquet failed", "c.json loaded");
    rig.zone.put("d.json", ids(2));
    assertThat(rig.once()).containsExactly("d.json loaded");
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "append", "replace", "ignore"})
  void aLogThatIsRotatedWhileItIsCommittedIsFollowed(String onChange) throws IOException {
    try (Driver driver = rig.with("onChange", onChange).driver()) {
      driver.load("first.json", ids(1));
      rig.zone.put("app.json", ids(2));
      List<Handover> handed = new ArrayList<>();
      driver.committer.lock().lock();
      try {
        handed.add(driver.hand(driver.notice("app.json")));
        eventually(() -> assertThat(rig.dataFilesOnDisk()).isEqualTo(2));
        rig.zone.append("app.json", ids(3));
        rig.zone.rename("app.json", "app.json.1");
        rig.zone.put("app.json", ids(4));
        handed.add(driver.hand(driver.notice("app.json"), driver.notice("app.json.1")));
      } finally {
        driver.committer.lock().unlock();
      }
      eventually(() -> assertThat(handed).allMatch(Handover::hasEnded));
    }
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2, 3, 4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "replace", "ignore"})
  void aRotatedLogsNewFileWaitsWhileTheOldOneIsUnavailable(String onChange) throws IOException {
    try (Driver driver = rig.with("onChange", onChange).driver()) {
      driver.load("app.json", ids(1));
      store.on(
          "app.json.1",
          () -> {
            if (store.times("app.json.1") < 3) {
              throw new IOException("its volume is down");
            }
          });
      rig.zone.rename("app.json", "app.json.1");
      rig.zone.put("app.json", ids(2));
      driver.sync("app.json", "app.json.1");
    }
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2);
  }

  @Test
  void aNewTablesFirstLargeFilesAgreeOnItsTypes() throws IOException {
    rig.zone.put("large.json", "{\"k\":2}" + PADDING);
    rig.zone.put("other.json", "{\"k\":\"A12\"}" + PADDING);
    rig.once();
    assertThat(rig.sql("SELECT k FROM t")).containsExactlyInAnyOrder("2", "A12");
  }

  @Test
  void aDecisionWhoseRecordsWereForgottenMeanwhileIsMadeAgain() throws IOException {
    try (Driver driver = rig.with("onChange", "ignore").driver()) {
      driver.load("a.json", ids(1));
      Handover held = hold(driver, "a.json", ids(2));
      driver.committer.commitToLedger(() -> List.of(new Change.Forget(rig.zone.path("a.json"))));
      finish(held);
    }
    assertThat(rig.history()).extracting(FileRecord::status).containsExactly(Status.LOADED);
  }

  @Test
  void aRemovalWhoseDataFileWasCompactedMeanwhileIsDoneAgain() throws IOException {
    try (Driver driver = rig.with("onChange", "replace").driver()) {
      for (int id = 1; id <= 16; id++) {
        driver.load(id + ".json", ids(id));
      }
      rig.zone.put("1.json", ids(100));
      var lock = (ReentrantLock) driver.committer.lock();
      Handover handed;
      lock.lock();
      try {
        handed = driver.hand(driver.notice("1.json"));
        eventually(() -> assertThat(lock.hasQueuedThreads()).isTrue());
        driver.upkeep().compact();
      } finally {
        lock.unlock();
      }
      finish(handed);
    }
    assertThat(rig.tableIds()).hasSize(16).contains(100).doesNotContain(1).doesNotHaveDuplicates();
  }

  @Test
  void aFileWhoseRowsAnAppendOnlyTableCannotGiveUpFailsAlone() throws IOException {
    rig.sql("CREATE TABLE t (id BIGINT) USING delta TBLPROPERTIES ('delta.appendOnly' = 'true')");
    try (Driver driver = rig.driver()) {
      driver.load("a.csv", "id\n1");
      rig.zone.append("a.csv", "2\n");
      rig.zone.put("b.csv", "id\n3\n");
      assertThat(driver.sync("a.csv", "b.csv"))
          .containsExactlyInAnyOrder("a.csv failed", "b.csv loaded");
    }
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 3);
  }
}
