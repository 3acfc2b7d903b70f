package io.kelpline.ingest.landing;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.engine.operate.Request;
import io.kelpline.ingest.Driver;
import io.kelpline.ingest.Rig;
import io.kelpline.ingest.Shared;
import io.kelpline.ingest.sql.Statement;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A delivery that repeats an earlier one, though a column makes every row differ. */
class ChangedColumnsTest {
  @TempDir Path folder;
  Rig rig;

  @BeforeEach
  void makeRig() {
    rig = Rig.inFolder(folder);
  }

  private static String lines(String text) {
    return text.replace(' ', '\n').replace('\'', '"') + "\n";
  }

  private String lastReason(String name) throws IOException {
    return rig.history().stream()
        .filter(record -> record.path().endsWith(name))
        .reduce((earlier, later) -> later)
        .orElseThrow()
        .reason()
        .text();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          addNewColumns | {'id':1,'n':5,'o':{'a':1},'x':1} {'id':2,'n':6,'o':{'a':1},'x':2} {'id':3,'x':3} | x
          rescue        | {'id':1,'n':5,'o':{'a':1},'x':1} {'id':2,'n':6,'o':{'a':1},'x':2} {'id':3,'x':3} | x
          addNewColumns | {'id':1,'n':5,'o':{'a':1,'b':1}} {'id':2,'n':6,'o':{'a':1,'b':2}} {'id':3}       | o.b
          addNewColumns | {'id':1,'o':{'a':1}} {'id':2,'o':{'a':1}} {'id':3}                               | n
          addNewColumns | {'id':1,'m':5,'o':{'a':1}} {'id':2,'m':6,'o':{'a':1}} {'id':3}                   | m, n
          """)
  void anExportThatGainsLosesOrRenamesAColumnIsHeld(String mode, String export, String columns)
      throws IOException {
    try (Driver driver = rig.with("schemaEvolutionMode", mode).driver()) {
      driver.load("a.json", lines("{'id':1,'n':5,'o':{'a':1}} {'id':2,'n':6,'o':{'a':1}}"));

      assertThat(driver.load("a.json", lines(export))).containsExactly("a.json held");
      assertThat(lastReason("a.json"))
          .contains("2 of the 2 rows", "but " + columns + ")", "1 more");
      driver.settle("replace");
    }
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2, 3);
  }

  @Test
  void anotherDayWithAnotherColumnIsAddedAndSoAreRowsOfAnotherKind() throws IOException {
    try (Driver driver = rig.driver()) {
      driver.load("daily.json", lines("{'id':1,'n':5}"));
      driver.load("events.json", lines("{'id':7,'click':1}"));
      driver.load("export.json", lines("{'id':8}"));
      rig.zone.put("daily.json", lines("{'id':2,'n':5,'x':1}"));
      rig.zone.put("events.json", lines("{'id':7,'view':1}"));
      rig.zone.put("export.json", lines("{'id':8,'n':1}"));

      assertThat(driver.sync("daily.json", "events.json", "export.json"))
          .containsExactlyInAnyOrder("daily.json loaded", "events.json loaded", "export.json held");
    }
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2, 7, 7, 8);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE t x SET x.N = n * 100",
        "MERGE INTO t USING (SELECT 1 AS one) ON true WHEN MATCHED THEN UPDATE SET n = 0"
      })
  void rowsThatSqlHasChangedStillHoldTheirExportAndLaterRowsAreComparedWhole(String change)
      throws Exception {
    try (Driver driver = rig.with("schemaHints", "id BIGINT, n INT").driver()) {
      driver.load("export.csv", lines("id,n 1,5 2,6"));
      driver.load("daily.csv", lines("id,n 7,5"));
      var unused =
          new Statement(Shared.spark(), change).run(rig.table, rig.version(), rig.storage());
      driver.upkeep().noticeOtherWriters();

      assertThat(driver.load("export.csv", lines("id,n 3,7 1,5 2,6")))
          .containsExactly("export.csv held");
      assertThat(lastReason("export.csv")).contains("2 of the 2 rows", "but n)");
      assertThat(driver.load("daily.csv", lines("id,n 8,5"))).containsExactly("daily.csv loaded");
      assertThat(driver.load("daily.csv", lines("id,n 8,6"))).containsExactly("daily.csv loaded");
    }
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2, 7, 8, 8);
  }

  @Test
  void numbersThatBecameTextStillHoldTheirExport() throws IOException {
    rig.zone.put("a.csv", lines("id,price 1,1.50 2,2.50"));
    rig.once();
    Request.retype("price DECIMAL(12,4)").submit(rig.storage());
    Request.retype("price STRING").submit(rig.storage());
    rig.once();
    rig.zone.put("a.csv", lines("id,price 3,3.50 1,1.50 2,2.50"));

    assertThat(rig.once()).containsExactly("a.csv held");
    assertThat(lastReason("a.csv")).contains("but price)");
  }

  @Test
  void aDailyFileIsAddedIfWhatIsLeftOfItsRowsSaysLittle() throws IOException {
    rig.zone.put("daily.csv", orders(0, 40));
    rig.zone.put("keys.csv", lines("id 1 2"));
    rig.with("schemaHints", "id BIGINT").once();
    Request.retype("id STRING").submit(rig.storage());
    Rig plain = Rig.inFolder(folder);
    plain.once();
    rig.zone.put("daily.csv", orders(100, 39));
    rig.zone.put("keys.csv", lines("id 3 4"));

    assertThat(plain.once()).containsExactlyInAnyOrder("daily.csv loaded", "keys.csv loaded");
  }

  private static String orders(int first, int count) {
    return IntStream.range(first, first + count)
        .mapToObj(id -> id + (id % 2 == 0 ? ",paid\n" : ",open\n"))
        .collect(Collectors.joining("", "id,status\n", ""));
  }

  @Test
  void aGainedKeyIsToldFromWhatWasRescuedBefore() throws IOException {
    try (Driver driver = rig.with("schema", "id BIGINT").driver()) {
      driver.load("a.json", lines("{'id':1,'old':5} {'id':2,'old':6}"));

      assertThat(driver.load("a.json", lines("{'id':1,'old':7} {'id':2,'old':8}")))
          .containsExactly("a.json loaded");
      assertThat(driver.load("a.json", lines("{'id':1,'old':7,'x':1} {'id':2,'old':8,'x':1}")))
          .containsExactly("a.json held");
    }
    assertThat(lastReason("a.json")).contains("but x)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{", "{'format':1,'columns':null}", "{'format':1,'columns':{'id':null}}"})
  void aDamagedNoteOfEditsStopsNothing(String note) throws IOException {
    try (Driver driver = rig.driver()) {
      driver.load("a.json", lines("{'id':1}"));
      rig.storage().write("pipeline/edited.json", lines(note).getBytes(StandardCharsets.UTF_8));

      assertThat(driver.load("a.json", lines("{'id':2}"))).containsExactly("a.json loaded");
    }
  }
}
