package io.kelpline.tables.iceberg;

import static io.kelpline.ingest.Rig.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.engine.schedule.Handover;
import io.kelpline.ingest.Driver;
import io.kelpline.ingest.Rig;
import io.kelpline.ingest.Shared;
import io.kelpline.ingest.sql.Statement;
import io.kelpline.tables.ReaderCase;
import io.kelpline.testkit.StockIceberg;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.spark.actions.SparkActions;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A pipeline into an Iceberg table that Iceberg's own Spark runtime has made, or changes. */
class OtherEnginesTest {

  @TempDir Path folder;
  private Rig rig;

  @BeforeEach
  void makeRig() {
    rig = Rig.inFolder(folder).with("tableFormat", "iceberg").with("onChange", "replace");
  }

  private Table make(String columns, Map<String, String> properties) {
    Schema schema = SparkSchemaUtil.convert(StructType.fromDDL(columns));
    return new HadoopTables(rig.hadoop())
        .create(schema, PartitionSpec.unpartitioned(), properties, rig.table.path());
  }

  private void append(String select) {
    Shared.spark().sql(select).write().format("iceberg").mode("append").save(rig.table.path());
  }

  private List<String> cells(String... columns) throws IOException {
    return StockIceberg.cells(rig.iceberg(), columns);
  }

  @Test
  void itsTableKeepsItsRowsItsFilesAndItsHistory() throws Exception {
    make("id INT NOT NULL, note STRING", Map.of());
    append("SELECT 100 AS id, 'theirs' AS note");
    long first = rig.iceberg().currentSnapshot().snapshotId();
    String theirs = rig.files().get(0).file().path();
    append("SELECT 101 AS id, 'theirs' AS note");

    try (Driver driver = rig.with("maxSnapshots", "2").driver()) {
      assertThat(driver.load("none.json", "{\"note\":\"no id\"}\n"))
          .containsExactly("none.json failed");
      driver.load("a.json", "{\"id\":1,\"more\":true}\n");
      driver.load("b.json", "{\"id\":5000000000}\n");
      assertThat(rig.iceberg().snapshot(first)).isNotNull();
      assertThat(rig.files()).map(live -> live.file().path()).contains(theirs);

      ReaderCase.retype(rig, driver, "id STRING");
      Instant later = Instant.now().plus(Duration.ofDays(31));
      driver.upkeep().sweep(later, later);
    }

    assertThat(cells("id", "note", "more"))
        .containsExactlyInAnyOrder(
            "100|theirs|null", "101|theirs|null", "1|null|true", "5000000000|null|null");
    assertThat(rig.iceberg().refs()).containsOnlyKeys("main");
    assertThat(Path.of(theirs.replaceFirst("^file:", ""))).exists();
  }

  @Test
  void rowsAreFoundByTheirColumnsIdsAfterItsCompactionRenamingAndRepartitioning() throws Exception {
    try (Driver driver = rig.with("partitionBy", "bucket(1, id)").driver()) {
      driver.load("a.json", "{\"id\":1,\"Order ID\":\"x\",\"o p\":[{\"q r\":1}],\"old\":\"a\"}\n");
      driver.load("b.json", "{\"id\":2,\"Order ID\":\"y\",\"o p\":[{\"q r\":2}],\"old\":\"b\"}\n");
      SparkActions.get(Shared.spark())
          .rewriteDataFiles(rig.iceberg())
          .option("rewrite-all", "true")
          .execute();
      rig.iceberg().updateSchema().renameColumn("old", "renamed").commit();
      rig.iceberg().updateSchema().addColumn("old", Types.StringType.get()).commit();
      rig.iceberg().updateSpec().removeField("id_bucket").addField("renamed").commit();
      rig.iceberg().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
      assertThat(rig.files()).hasSize(1);
      driver.upkeep().noticeOtherWriters();

      driver.load("a.json", "{\"id\":3,\"renamed\":\"c\"}\n");
    }

    assertThat(cells("id", "Order ID", "o p", "renamed", "old"))
        .containsExactlyInAnyOrder("2|y|[Record(2)]|b|null", "3|null|null|c|null");
    assertThat(rig.audit()).isEmpty();
  }

  @Test
  void rowsThatItsDeleteFilesMarkDoNotComeBackWithARewrite() throws Exception {
    rig.zone.put("a.json", ids(1));
    rig.zone.put("b.json", ids(2, 3, 4));
    try (Driver driver = rig.driver()) {
      driver.sync("a.json", "b.json");
      Table table = rig.iceberg();
      int position = cells("id").indexOf("2");
      Schema id = table.schema().select("id");
      var writers =
          new GenericFileWriterFactory.Builder(table)
              .equalityFieldIds(new int[] {id.findField("id").fieldId()})
              .equalityDeleteRowSchema(id)
              .build();
      var byValue = writers.newEqualityDeleteWriter(deleteFile("values"), table.spec(), null);
      try (byValue) {
        byValue.write(GenericRecord.create(id).copy("id", 3L));
      }
      var byPosition = writers.newPositionDeleteWriter(deleteFile("positions"), table.spec(), null);
      try (byPosition) {
        byPosition.write(
            PositionDelete.<org.apache.iceberg.data.Record>create()
                .set(rig.files().get(0).file().path(), position));
      }
      table
          .newRowDelta()
          .addDeletes(byValue.toDeleteFile())
          .addDeletes(byPosition.toDeleteFile())
          .commit();
      assertThat(cells("id")).containsExactlyInAnyOrder("1", "4");

      driver.load("a.json", ids(5));
    }

    assertThat(cells("id")).containsExactlyInAnyOrder("4", "5");
  }

  private EncryptedOutputFile deleteFile(String name) {
    return EncryptedFiles.plainAsEncryptedOutput(
        rig.iceberg().io().newOutputFile(rig.table + "/data/" + name + ".parquet"));
  }

  @Test
  void aReplacementGoesOnWhenItsCompactionAndExpiryHaveDeletedTheFilesThatWereKnown()
      throws Exception {
    try (Driver driver = rig.driver()) {
      driver.load("a.json", ids(1));
      driver.load("b.json", ids(2));
      SparkActions.get(Shared.spark())
          .rewriteDataFiles(rig.iceberg())
          .option("rewrite-all", "true")
          .execute();
      rig.iceberg().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
      rig.zone.put("a.json", ids(3));

      Handover replacement = driver.hand(driver.notice("a.json"));
      Rig.eventually(() -> assertThat(driver.outages.ongoing()).isNotEmpty());
      driver.upkeep().noticeOtherWriters();

      assertThat(driver.landedBy(replacement)).endsWith("a.json loaded");
    }

    assertThat(cells("id")).containsExactlyInAnyOrder("2", "3");
  }

  @Test
  void aColumnThatCannotWidenKeepsNoOtherFromIt() throws Exception {
    try (Driver driver = rig.with("partitionBy", "bucket(2, id)").driver()) {
      driver.load("a.json", "{\"id\":1,\"price\":10}\n");
      driver.load("b.json", "{\"id\":2.5,\"price\":10.5}\n");
    }

    assertThat(rig.iceberg().schema().findType("id")).hasToString("long");
    assertThat(cells("price")).map(Double::valueOf).containsExactlyInAnyOrder(10.0, 10.5);
    assertThat(cells("_rescued_data")).anyMatch(rescued -> rescued.contains("2.5"));
  }

  @Test
  void itsRowsCompeteForKeys() throws Exception {
    make("id BIGINT, v STRING", Map.of());
    append("SELECT id, 'theirs' AS v FROM range(1, 3)");

    try (Driver driver = rig.with("onChange", "auto").with("mergeKeys", "id").driver()) {
      driver.load("a.csv", "id,v\n2,ours\n3,ours\n");
    }

    assertThat(cells("id", "v")).containsExactlyInAnyOrder("1|theirs", "2|ours", "3|ours");
  }

  @Test
  void aTableOfVersion3TakesAppendsAlone() throws Exception {
    make("id BIGINT", Map.of("format-version", "3"));
    assertThatThrownBy(rig::driver).hasMessageContaining("cannot keep the row ids");

    try (Driver driver = rig.with("onChange", "auto").driver()) {
      driver.load("a.json", ids(1, 2));
    }

    assertThat(cells("id")).containsExactly("1", "2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id INT                      | format-version       | 1   | Set its property format-version to 2
          id INT                      | write.format.default | orc | it has write.format.default=orc
          o STRUCT<n: INT NOT NULL>   | owner                | x   | its column o has a nested NOT NULL
          _file_path INT              | owner                | x   | has the name of one of Kelpline's own
          v VARIANT                   | format-version       | 3   | its column v has the type variant
          """)
  void aTableWithARuleThatKelplineCouldBreakIsRefused(
      String columns, String property, String value, String why) {
    make(columns, Map.of(property, value));

    assertThatThrownBy(rig::driver).hasMessageContaining(why);
  }

  @Test
  void statementsChangeRowsBesideTheDriverAndSayHowMany() throws Exception {
    try (Driver driver = rig.with("partitionBy", "bucket(2, id)").driver()) {
      driver.load("a.json", ids(1, 2, 3, 4));

      assertThat(
              change("WITH odd AS (SELECT 1 AS n) DELETE FROM t WHERE id IN (SELECT n FROM odd)"))
          .isEqualTo("1");
      assertThat(change("UPDATE t AS u SET id = u.id * 10 WHERE id > 2")).isEqualTo("2");
      assertThat(
              change(
                  "MERGE INTO t USING (SELECT max(id) AS id FROM t) s ON t.id = s.id WHEN MATCHED THEN DELETE"))
          .isEqualTo("1|0|1|0");
      assertThat(
              change(
                  "MERGE INTO t USING (SELECT 7 AS id) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)"))
          .isEqualTo("1|0|0|1");
      assertThat(cells("id")).containsExactlyInAnyOrder("2", "30", "7");

      driver.load("a.json", ids(5));
    }

    assertThat(cells("id")).containsExactlyInAnyOrder("5", "7");
  }

  private String change(String statement) throws Exception {
    return new Statement(Shared.spark(), statement)
        .run(rig.table, rig.version(), rig.storage())
        .first()
        .mkString("|");
  }
}
