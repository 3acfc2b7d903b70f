package io.kelpline.ingest.sql;

import static io.kelpline.ingest.Rig.ids;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.engine.commit.TableCopy;
import io.kelpline.engine.identity.Occasion;
import io.kelpline.engine.operate.AcceptedCounts;
import io.kelpline.ingest.Driver;
import io.kelpline.ingest.Rig;
import io.kelpline.ingest.Shared;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AcceptedCountsTest {
  @TempDir Path folder;
  Rig rig;

  private List<String> audit(boolean accept) throws IOException {
    List<String> problems = new ArrayList<>();
    try (TableCopy copy =
        TableCopy.open(
            hadoop -> rig.sink(), rig.checkpoint, rig.spec().options(), Shared.scratch())) {
      var counts =
          RowAudit.compare(
              Shared.spark(),
              rig.spec(),
              copy,
              folder.resolve("claims.json"),
              difference ->
                  problems.add(
                      rig.zone.source().relative(difference.path()) + ": " + difference.problem()));
      if (accept) {
        AcceptedCounts.write(copy.storage(), copy.version().number(), counts);
      }
    }
    return problems;
  }

  @Test
  void acceptedCountsStandThroughGrowthAndRenamesUntilTheFileIsLoadedAgain() throws IOException {
    rig = Rig.inFolder(folder);
    List<String> names = List.of("grows", "moves", "reloaded", "shrinks");
    try (Driver driver = rig.driver()) {
      for (int i = 0; i < names.size(); i++) {
        driver.load(names.get(i) + ".json", ids(10 * i + 1, 10 * i + 2, 10 * i + 3));
      }
      rig.sql("DELETE FROM t WHERE id % 10 = 1");
      assertThat(audit(/* accept= */ true)).hasSize(4);

      rig.zone.append("grows.json", ids(4));
      rig.zone.rename("moves.json", "moved.json");
      driver.sync("grows.json", "moves.json", "moved.json");
      rig.zone.append("moved.json", ids(14));
      driver.sync("moved.json");
      driver.ingest(List.of(driver.notice("reloaded.json")), Occasion.RELOAD);
      assertThat(rig.tableIds()).hasSize(11);
      assertThat(audit(/* accept= */ false)).isEmpty();

      rig.sql("DELETE FROM t WHERE id IN (12, 21, 32)");
      assertThat(audit(/* accept= */ false))
          .containsExactly(
              "moves.json: 2 rows were accepted and the table has 1",
              "reloaded.json: the ledger counts 3 rows and the table has 2",
              "shrinks.json: 2 rows were accepted and the table has 1");
    }
  }
}
