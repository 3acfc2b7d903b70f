package io.kelpline.tables.delta;

import static io.kelpline.ingest.Rig.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.core.UsageException;
import io.kelpline.formats.OwnColumns;
import io.kelpline.ingest.Driver;
import io.kelpline.ingest.Rig;
import io.kelpline.ingest.Shared;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What columnMapping, tableRetention and partitionBy do to a table at a start. */
class TableOptionsTest {
  private static final String AWKWARD =
      "{\"Order ID\":%d,\"a,b\":1,\"{c}\":2,\"d=e\":3,\"f\\tg\":4,\"h.i\":5,\"o\":{\"x y;(z)\":6},\"Ship = {To}.\":\"p\"}\n";
  private static final String AWKWARD_QUERY =
      "SELECT `Order ID`, `a,b`, `{c}`, `d=e`, `f\tg`, `h.i`, o.`x y;(z)`, `Ship = {To}.` FROM t";

  @TempDir Path folder;
  Rig rig;

  @BeforeEach
  void makeRig() {
    rig = Rig.inFolder(folder);
  }

  private DeltaState tip() throws IOException {
    return (DeltaState) rig.version();
  }

  private List<String> columns() throws IOException {
    List<String> names = new ArrayList<>(List.of(tip().layout().schema().fieldNames()));
    names.removeAll(List.of(OwnColumns.SCHEMA.fieldNames()));
    return names;
  }

  private void load(Rig through, String name, String content) throws IOException {
    try (Driver driver = through.driver()) {
      assertThat(driver.load(name, content)).containsExactly(name + " loaded");
    }
  }

  @Test
  void sparkReadsDeletesAndUpdatesUnderNamesThatAreKeptWithoutMapping() throws IOException {
    try (Driver driver =
        rig.with("partitionBy", "Ship = {To}.").with("onChange", "replace").driver()) {
      rig.zone.put("a.json", AWKWARD.formatted(1) + AWKWARD.formatted(2));
      rig.zone.put("b.json", AWKWARD.formatted(3));
      driver.sync("a.json", "b.json");
      rig.sql("DELETE FROM t WHERE `Order ID` = 1");
      rig.sql("UPDATE t SET `a,b` = 10, o.`x y;(z)` = 60 WHERE `Order ID` = 2 AND `h.i` = 5");
      driver.load("b.json", AWKWARD.formatted(4));
    }

    assertThat(rig.sql(AWKWARD_QUERY))
        .containsExactlyInAnyOrder("2|10|2|3|4|5|60|p", "4|1|2|3|4|5|6|p");
    assertThat(tip().snapshot().getProtocol().getMinReaderVersion()).isEqualTo(1);
  }

  @Test
  void columnMappingKeepsAnExistingTablesRowsAndLetsSparkRenameAColumn() throws IOException {
    load(rig.with("partitionBy", "Ship = {To}."), "a.json", AWKWARD.formatted(1));
    load(rig.with("columnMapping", "true"), "b.json", AWKWARD.formatted(2));
    assertThat(rig.sql(AWKWARD_QUERY))
        .containsExactlyInAnyOrder("1|1|2|3|4|5|6|p", "2|1|2|3|4|5|6|p");

    rig.sql("ALTER TABLE t RENAME COLUMN `Order ID` TO id");
    load(Rig.inFolder(folder), "c.json", "{\"id\":3,\"Order ID\":7}\n");

    assertThat(rig.sql("SELECT id, `Order ID` FROM t"))
        .containsExactlyInAnyOrder("1|null", "2|null", "3|7");
  }

  @Test
  void aMappedTableRefusesColumnMappingFalseAndIsLeftAsItWas() throws IOException {
    rig.with("columnMapping", "true").driver().close();
    long version = tip().number();

    assertThatThrownBy(rig.with("columnMapping", "false")::driver)
        .isInstanceOf(UsageException.class)
        .hasMessageContainingAll("columnMapping=false", "new table");
    assertThat(tip().number()).isEqualTo(version);
  }

  @ParameterizedTest
  @CsvSource({"7d, 7 days", "1h, 1 hour", "90m, 90 minutes", "3601s, 3601 seconds"})
  void retentionIsSetAtAStartAndKeptByOneWithoutIt(String option, String interval)
      throws IOException {
    rig.driver().close();
    assertThat(retentions()).containsOnly("interval 1 day");

    rig.with("tableRetention", option).driver().close();
    Rig.inFolder(folder).driver().close();

    assertThat(retentions()).containsOnly("interval " + interval);
  }

  @Test
  void aRetentionThatIsResetReturnsToTheDefault() throws IOException {
    rig.with("tableRetention", "7d").once();
    Rig.inFolder(folder).once();

    assertThat(retentions()).containsOnly("interval 1 day");
  }

  private List<String> retentions() throws IOException {
    var properties = tip().layout().properties();
    return List.of(
        properties.getOrDefault("delta.logRetentionDuration", ""),
        properties.getOrDefault("delta.deletedFileRetentionDuration", ""));
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "59m", "10001d"})
  void anUnsafeRetentionIsRefusedBeforeATableIsMade(String retention) throws IOException {
    assertThatThrownBy(rig.with("tableRetention", retention)::driver)
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("tableRetention must be");
    assertThat(rig.sink().latest()).isEmpty();
  }

  @Test
  void aRemovedFileIsRememberedThroughLaterCheckpointsOfTheLog() throws IOException {
    try (Driver driver = rig.with("onChange", "replace").with("tableRetention", "7d").driver()) {
      driver.load("a.json", ids(1));
      driver.load("a.json", ids(2));
      driver.upkeep().compact();
      driver.load("b.json", ids(3));
      driver.upkeep().compact();
    }

    String checkpoint =
        "%s/_delta_log/%020d.checkpoint.parquet".formatted(rig.table.path(), tip().number());
    assertThat(Shared.spark().read().parquet(checkpoint).where("remove IS NOT NULL").count())
        .isEqualTo(1);
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(2, 3);
  }

  @Test
  void anOldDataFileThatWasJustRemovedStaysForTheWholeRetention() throws IOException {
    try (Driver driver = rig.with("onChange", "replace").with("tableRetention", "7d").driver()) {
      driver.load("a.json", ids(1));
      Path old = Path.of(rig.table.path(), rig.files().get(0).file().path());
      Files.setLastModifiedTime(old, FileTime.from(Instant.now().minus(Duration.ofDays(30))));
      driver.load("a.json", ids(2));

      driver.upkeep().compact();
      driver.upkeep().sweep(Instant.now(), Instant.now());

      assertThat(old).exists();
    }
  }

  @Test
  void aPartitionColumnThatNoFileHasEndsTheRunAndTheNextStartTakesAnother() throws IOException {
    rig.zone.put("a.csv", "id,amount\n1,10\n");

    assertThatThrownBy(rig.with("partitionBy", "dya")::once)
        .isInstanceOf(UsageException.class)
        .hasMessageContainingAll("names dya,", "have: id, amount.", "partitionBy=", "schemaHints");
    assertThat(rig.files()).isEmpty();
    assertThat(rig.history()).isEmpty();

    assertThat(rig.with("partitionBy", "id").once()).containsExactly("a.csv loaded");
    assertThat(columns()).containsExactlyInAnyOrder("id", "amount");
    assertThat(tip().layout().partitionColumns()).containsExactly("id");
    assertThat(rig.sql("SELECT id, amount FROM t")).containsExactly("1|10");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTableThatNeverHadRowsFollowsPartitionByAtEachStart(boolean mapped) throws IOException {
    rig.with("columnMapping", Boolean.toString(mapped)).driver().close();
    rig.with("partitionBy", "dya").driver().close();
    assertThat(tip().layout().partitionColumns()).containsExactly("dya");
    rig.with("partitionBy", "").driver().close();
    assertThat(columns()).isEmpty();
    rig.with("partitionBy", "dya").driver().close();

    load(Rig.inFolder(folder), "a.json", ids(1));

    assertThat(tip().layout().partitionColumns()).isEmpty();
    assertThat(columns()).containsExactly("id");
  }

  @Test
  void aDeclaredPartitionColumnTakesItsTypeAndMayBeMissing() throws IOException {
    rig.with("partitionBy", "day").driver().close();

    load(rig.with("schemaHints", "day DATE"), "a.json", ids(1));

    assertThat(rig.sql("SELECT id, day, typeof(day) FROM t")).containsExactly("1|null|date");
  }

  @Test
  void aTableThatHadRowsKeepsItsPartitionsWhenItIsEmptyAgain() throws IOException {
    try (Driver driver = rig.with("partitionBy", "day").with("onChange", "replace").driver()) {
      driver.load("a.json", "{\"id\":1,\"day\":\"x\"}\n");
      driver.load("a.json", "");
    }
    assertThat(rig.files()).isEmpty();

    assertThatThrownBy(rig.with("partitionBy", "id")::driver)
        .hasMessageContaining("is partitioned by day");
    load(Rig.inFolder(folder), "b.json", ids(2));
    assertThat(tip().layout().partitionColumns()).containsExactly("day");
  }

  @Test
  void anEmptyTableThatAnotherEngineMadeKeepsItsPartitions() throws IOException {
    rig.sql("CREATE TABLE t (id BIGINT, day STRING) USING delta PARTITIONED BY (day)");

    load(rig.with("schema", "id BIGINT"), "a.json", ids(1));

    assertThat(tip().layout().partitionColumns()).containsExactly("day");
  }
}
