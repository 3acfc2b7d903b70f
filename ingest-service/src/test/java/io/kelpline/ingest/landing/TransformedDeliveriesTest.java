package io.kelpline.ingest.landing;

import static io.kelpline.ingest.Rig.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.kelpline.engine.commit.StoredOptions;
import io.kelpline.engine.operate.FileOrder;
import io.kelpline.ingest.Driver;
import io.kelpline.ingest.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Files that grow, come again or are taken out, under a query that gives two rows for each of
 * theirs.
 */
class TransformedDeliveriesTest {
  private static final String QUERY =
      "SELECT explode(array(id, -id)) AS id, uuid() AS u, _file_modified_at AS at, _row_number AS n, extra FROM source WHERE id < 100";

  @TempDir Path folder;
  Rig rig;

  @BeforeEach
  void makeRig() {
    rig = Rig.inFolder(folder).with("transform", QUERY);
  }

  private void assertTableHasRowsOf(int... ids) throws IOException {
    assertThat(rig.tableIds())
        .containsExactlyInAnyOrderElementsOf(
            IntStream.of(ids).flatMap(id -> IntStream.of(id, -id)).boxed().toList());
  }

  @Test
  void growthRenamesAndARebuiltLedgerLoadEachRowOnceAndTheAuditAgrees() throws IOException {
    try (Driver driver = rig.driver()) {
      driver.load("a.json", ids(1, 100));
      rig.zone.append("a.json", ids(101));
      driver.sync("a.json");
      rig.zone.append("a.json", ids(2));
      driver.sync("a.json");
      driver.load("b.json", ids(3));
      rig.zone.rename("b.json", "c.json");
      driver.sync("c.json", "b.json");
    }
    assertTableHasRowsOf(1, 2, 3);
    assertThat(rig.audit()).isEmpty();

    loseCheckpoint();
    assertThatThrownBy(Rig.inFolder(folder).with("rebuildLedger", "true")::driver)
        .hasMessageContaining("was loaded with a transform");
    assertThat(rig.with("rebuildLedger", "true").once()).contains("a.json unchanged");
    assertTableHasRowsOf(1, 2, 3);
    try (Driver driver = rig.driver()) {
      driver.order(FileOrder.Kind.UNLOAD, "a.json");
    }
    assertTableHasRowsOf(3);
  }

  private void loseCheckpoint() throws IOException {
    MoreFiles.deleteRecursively(
        Path.of(rig.checkpoint.path()), RecursiveDeleteOption.ALLOW_INSECURE);
  }

  @Test
  void aLedgerRebuiltUnderAnotherFilterAsksWhetherAFileGrew() throws IOException {
    Instant secondDelivery;
    try (Driver driver = rig.driver()) {
      driver.load("grown.json", ids(21));
      secondDelivery = Instant.now();
      driver.load("grown.json", ids(1, 100));
      rig.zone.append("grown.json", ids(2, 101, 102));
      driver.sync("grown.json");
      driver.load("daily.json", ids(11));
      driver.load("daily.json", ids(12, 112, 113));
    }
    loseCheckpoint();
    rig.with("transform", QUERY.replace("id < 100", "id < 200")).with("rebuildLedger", "true");

    assertThat(rig.once()).containsExactlyInAnyOrder("grown.json skipped", "daily.json skipped");
    assertThat(rig.reason("grown.json")).contains("whether it grew", "--since");
    try (Driver driver = rig.driver()) {
      driver.order(FileOrder.Kind.RETRY, null);
      driver.order(FileOrder.Kind.RELOAD, "*.json");
      assertTableHasRowsOf(21, 1, 2, 11, 12);

      driver.order(
          new FileOrder(
              FileOrder.Kind.UNLOAD, "grown.json", secondDelivery, Map.of(), false, Instant.MAX));
      driver.order(FileOrder.Kind.RETRY, "*.json");
      assertTableHasRowsOf(21, 1, 100, 2, 101, 102, 11, 12);
      driver.order(FileOrder.Kind.RELOAD, "*.json");
    }
    assertTableHasRowsOf(21, 1, 100, 2, 101, 102, 11, 12, 112, 113);
  }

  @Test
  void deliveriesAreComparedWithoutWhatComesFromTheFileOrFromChance() throws IOException {
    try (Driver driver = rig.driver()) {
      driver.load("a.json", ids(1, 2));
      driver.load("a.json", ids(3, 2, 1, 100));
      assertTableHasRowsOf(1, 2, 3);
      assertThat(driver.load("a.json", ids(4, 3, 2))).containsExactly("a.json held");
      driver.settle("replace");
    }
    assertTableHasRowsOf(2, 3, 4);
  }

  @Test
  void aColumnThatVariesOnlyInPartStillTellsRowsApart() throws IOException {
    rig.with("transform", "SELECT concat(_file_path, id) AS k, 'on' AS state FROM source");
    try (Driver driver = rig.driver()) {
      driver.load("a.json", ids(1, 2));
      assertThat(driver.load("a.json", ids(3, 2, 1))).containsExactly("a.json loaded");
      assertThat(driver.load("a.json", ids(4, 5, 6))).containsExactly("a.json held");
    }

    assertThat(rig.cells("k")).hasSize(3).doesNotHaveDuplicates();
  }

  @Test
  void aRepeatIsHeldAfterAChangeToAQueryThatComputesEveryColumn() throws IOException {
    try (Driver driver = rig.with("transform", "SELECT id + 0 AS id FROM source").driver()) {
      driver.load("a.json", ids(1, 2));
      driver.load("b.json", ids(11, 12));
      StoredOptions.replace(rig.storage(), rig.spec().options());
    }
    String changed = "SELECT if(id > 10, -id, id) AS id, id * 2 AS twice FROM source";
    try (Driver driver = rig.with("transform", changed).driver()) {
      assertThat(driver.load("a.json", ids(3, 2, 1))).containsExactly("a.json held");
      assertThat(driver.load("b.json", ids(13, 12, 11))).containsExactly("b.json held");
    }

    assertThat(rig.reason("a.json")).contains("in all columns but twice)");
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2, 11, 12);
  }

  @Test
  void aJobsFolderThatRunsAgainIsComparedHeldAndReplacedWhole() throws IOException {
    rig.zone.put("job/part-a.json", ids(1, 2));
    rig.zone.put("job/_SUCCESS", "");
    rig.once();
    rig.zone.delete("job");
    rig.zone.put("job/part-b.json", ids(2));
    rig.zone.put("job/part-c.json", ids(3, 100));
    rig.zone.put("job/_SUCCESS", "");
    assertThat(rig.once()).contains("job/part-b.json held", "job/part-c.json held");
    rig.zone.delete("job/part-c.json");
    try (Driver driver = rig.driver()) {
      driver.settle("replace");
    }

    assertTableHasRowsOf(2, 3);
  }

  @Test
  void heldVersionsThatAreGoneFromTheStoreLoadFromTheirKeptRows() throws IOException {
    String corrected = ids(2) + "{\"id\":3,\"extra\":{\"tags\":[\"t\"]}}\n";
    try (Driver driver = rig.driver()) {
      driver.load("a.json", ids(1, 2));
      driver.load("a.json", corrected);
      driver.load("a.json", corrected + ids(100, 4));
      // It is apart from the loaded delivery, and repeats a held one.
      assertThat(driver.load("a.json", ids(4, 5))).containsExactly("a.json held");
      rig.zone.delete("a.json");
      driver.settle("append");
      assertThat(driver.held()).isEmpty();
    }

    assertTableHasRowsOf(1, 2, 2, 3, 4, 4, 5);
    assertThat(rig.sql("SELECT extra.tags[0] FROM t WHERE id = 3")).containsExactly("t");
  }

  @Test
  void aChangedQueryLeavesLoadedRowsUntilTheyAreReloaded() throws IOException {
    try (Driver driver =
        rig.with("transform", "SELECT id, md5('a') AS v FROM source WHERE id < 100").driver()) {
      driver.load("a.json", ids(1, 100));
      driver.load("again.json", ids(5, 6));
      assertThat(driver.load("b.json", ids(101))).containsExactly("b.json empty");
      assertThat(rig.reason("b.json")).isEqualTo("transform kept none of its rows");
      StoredOptions.replace(rig.storage(), rig.spec().options());
    }
    try (Driver driver =
        rig.with("transform", "SELECT id, md5('b') AS v, id + 1 AS next FROM source").driver()) {
      driver.load("c.json", ids(2));
      // Every row differs from its loaded one, but only by the query.
      assertThat(driver.load("again.json", ids(7, 6, 5))).containsExactly("again.json held");
      assertThat(rig.cells("id", "next"))
          .containsExactlyInAnyOrder("1|null", "5|null", "6|null", "2|3");
      driver.order(FileOrder.Kind.RELOAD, "?.json");
    }

    assertThat(rig.cells("id", "next"))
        .containsExactlyInAnyOrder("1|2", "100|101", "101|102", "5|null", "6|null", "2|3");
  }
}
