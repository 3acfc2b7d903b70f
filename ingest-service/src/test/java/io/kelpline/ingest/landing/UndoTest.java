package io.kelpline.ingest.landing;

import static io.kelpline.engine.operate.FileOrder.Kind.RELOAD;
import static io.kelpline.engine.operate.FileOrder.Kind.RETRY;
import static io.kelpline.engine.operate.FileOrder.Kind.UNLOAD;
import static io.kelpline.ingest.Rig.ids;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.engine.operate.FileOrder;
import io.kelpline.ingest.Driver;
import io.kelpline.ingest.Rig;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator's orders do to the table. */
class UndoTest {
  @TempDir Path folder;
  Rig rig;

  @BeforeEach
  void makeRig() {
    rig = Rig.inFolder(folder);
  }

  @Test
  void unloadedRowsStayOutWhateverHappensToTheFileUntilARetryNamesIt() throws IOException {
    try (Driver driver = rig.driver()) {
      driver.load("a.json", ids(1));
      driver.load("b.json", ids(9));

      assertThat(driver.order(UNLOAD, "a.json")).containsExactly("a.json skipped");
      assertThat(driver.sync("a.json")).isEmpty();
      driver.load("a.json", ids(1));
      rig.zone.append("a.json", ids(2));
      driver.sync("a.json");
      rig.zone.rename("a.json", "c.json");
      driver.sync("a.json", "c.json");
      rig.zone.put("archive/c.json", ids(1, 2));
      rig.zone.delete("c.json");
      driver.sync("archive/c.json", "c.json");
      driver.order(RETRY, null);
      driver.order(RELOAD, "*");
      assertThat(rig.tableIds()).containsExactly(9);

      driver.order(RETRY, "archive/c.json");
      assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2, 9);
    }
  }

  @Test
  void anUnloadTakesOnlyTheDeliveriesOfItsTimeAndLaterOnesLoad() throws IOException {
    try (Driver driver = rig.driver()) {
      for (int day = 1; day <= 3; day++) {
        driver.load("a.json", ids(day));
      }
      Instant second = rig.history().get(1).times().committedAt();

      driver.order(new FileOrder(UNLOAD, "a.json", second, Map.of(), false, second));
      driver.load("a.json", ids(4));

      assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 3, 4);
    }
  }

  @Test
  void anUnloadFindsAFileThatIsGoneByTheNameThatItsRowsHaveAndGivesUpHeldVersions()
      throws IOException {
    try (Driver driver = rig.driver()) {
      driver.load("a.json", ids(1));
      rig.zone.rename("a.json", "z.json");
      driver.sync("a.json", "z.json");
      driver.load("b.json", ids(2, 3));
      driver.load("b.json", ids(2, 4));
      rig.zone.delete("z.json");
      driver.sync("z.json");
      Instant heldAt = rig.history().get(2).times().committedAt();

      driver.order(UNLOAD, "a.json");
      driver.order(new FileOrder(UNLOAD, "b.json", heldAt, Map.of(), false, Instant.MAX));

      assertThat(driver.held()).isEmpty();
      assertThat(rig.tableIds()).containsExactlyInAnyOrder(2, 3);
    }
  }

  @Test
  void anUnloadByAFormerNameLeavesTheOtherDeliveriesOfThePresentOne() throws IOException {
    try (Driver driver = rig.driver()) {
      driver.load("orders.json", ids(1));
      driver.load("fix.json", ids(2));
      rig.zone.rename("fix.json", "orders.json");
      driver.sync("fix.json", "orders.json");

      driver.order(UNLOAD, "fix.json");

      assertThat(rig.tableIds()).containsExactly(1);
    }
  }

  @Test
  void anUnloadSinceATimeLeavesTheRowsThatACumulativeExportHadBefore() throws IOException {
    try (Driver driver = rig.driver()) {
      driver.load("a.json", ids(1));
      driver.load("a.json", ids(2, 1));
      Instant second = rig.history().get(1).times().committedAt();
      rig.zone.append("a.json", ids(3));
      driver.sync("a.json");

      driver.order(new FileOrder(UNLOAD, "a.json", second, Map.of(), false, second));
      driver.order(RETRY, null);
      assertThat(driver.sync("a.json")).isEmpty();
      assertThat(rig.tableIds()).containsExactly(1);

      driver.order(RETRY, "a.json");
      assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2, 3);
    }
  }

  @Test
  void theGlobOfAnUnloadDoesNotMatchTheSourcesOwnName() throws IOException {
    try (Driver driver = rig.driver()) {
      driver.load("a.json", ids(1));
      driver.load("in/b.json", ids(2));
      driver.load("c.json", ids(3));

      driver.order(UNLOAD, "in/**");
      driver.order(UNLOAD, rig.zone.path("c.json"));

      assertThat(rig.tableIds()).containsExactly(1);
    }
  }

  @Test
  void anOptionOfARetryStaysWithThatContentAndReachesNoOther() throws IOException {
    try (Driver driver = rig.driver()) {
      driver.load("a.csv", "w\nx\n");
      rig.zone.put("b.csv", "w\ncafé\n".getBytes(StandardCharsets.ISO_8859_1));
      assertThat(driver.sync("b.csv")).containsExactly("b.csv failed");

      driver.order(RETRY, null, "encoding", "windows-1252");
      driver.load("c.csv", "w\nthé\n");
      rig.zone.append("b.csv", "crème\n".getBytes(StandardCharsets.ISO_8859_1));
      driver.sync("b.csv");
      driver.order(RELOAD, "*");
      driver.load("b.csv", "w\nmaté\n");

      assertThat(rig.sql("SELECT w FROM t"))
          .containsExactlyInAnyOrder("x", "café", "thé", "crème", "maté");
    }
  }

  @Test
  void oneFileCanBeReadAsAnotherFormat() throws IOException {
    try (Driver driver = rig.driver()) {
      driver.load("a.json", ids(1));
      assertThat(driver.load("b.txt", "id\n2\n")).containsExactly("b.txt skipped");

      driver.order(RETRY, "b.txt", "format", "csv");
      driver.load("c.json", ids(3));

      assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2, 3);
    }
  }

  @Test
  void underReplaceAReloadClearsWhatEarlierVersionsLeftBehind() throws IOException {
    try (Driver driver = rig.with("onChange", "append").driver()) {
      driver.load("a.json", ids(1, 999));
      driver.load("a.json", ids(1, 99));
      driver.order(RELOAD, "a.json");
      assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 999, 1, 99);

      driver.order(RELOAD, "a.json", "onChange", "replace");

      assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 99);
    }
  }

  @Test
  void aTableThatOnlyTakesAppendsKeepsACorrectionHeldAndGainsNoColumnFromIt() throws IOException {
    rig.zone.put("a.json", ids(1, 2));
    rig.once();
    rig.sql("ALTER TABLE t SET TBLPROPERTIES ('delta.appendOnly' = 'true')");
    try (Driver driver = rig.driver()) {
      driver.load("a.json", ids(1) + "{\"id\":3,\"extra\":1}\n");

      assertThat(driver.settle("replace")).containsExactly("a.json held");
      assertThat(rig.history().get(1).reason().text()).contains("delta.appendOnly");
      assertThat(rig.version().layout().schema().fieldNames()).doesNotContain("extra");

      driver.settle("append");
      assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2, 1, 3);
    }
  }
}
