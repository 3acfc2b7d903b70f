package io.kelpline.tables.delta;

import static io.kelpline.ingest.Rig.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.delta.tables.DeltaTable;
import io.kelpline.core.KelplineException;
import io.kelpline.ingest.Driver;
import io.kelpline.ingest.Rig;
import io.kelpline.ingest.Shared;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each rule of Delta's protocol for writers is honoured, or refused by name. */
class WriterRulesTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  @TempDir Path folder;
  Rig rig;

  @BeforeEach
  void makeRig() {
    rig = Rig.inFolder(folder).with("onChange", "append");
  }

  private DeltaState tip() throws IOException {
    return (DeltaState) rig.version();
  }

  private Path commitFile(long version) {
    return Path.of(rig.table.path(), "_delta_log", "%020d.json".formatted(version));
  }

  /** Enough data files for a compaction, with the ids 1 to 16. */
  private static void loadSixteen(Driver driver) throws IOException {
    for (int id = 1; id <= 16; id++) {
      driver.load(id + ".json", ids(id));
    }
  }

  private void assertRefused(String... names) throws IOException {
    List<Path> before = logFiles();
    assertThatThrownBy(rig::driver)
        .isInstanceOf(KelplineException.class)
        .hasMessageContainingAll(names);
    assertThat(logFiles()).isEqualTo(before);
  }

  private List<Path> logFiles() throws IOException {
    try (var files = Files.list(commitFile(0).getParent())) {
      return files.sorted().toList();
    }
  }

  @Test
  void appendsRemovalsCompactionAndCheckpointsHonourTheseFeaturesTogether() throws IOException {
    rig.sql(
        """
        CREATE TABLE t (id BIGINT, n INT, at TIMESTAMP_NTZ, v VARIANT) USING delta TBLPROPERTIES (
          'delta.columnMapping.mode' = 'id', 'delta.enableDeletionVectors' = 'true',
          'delta.checkpointPolicy' = 'v2', 'delta.checkpointInterval' = '2',
          'delta.enableInCommitTimestamps' = 'true', 'delta.enableTypeWidening' = 'true',
          'delta.enableVariantShredding' = 'true', 'delta.feature.vacuumProtocolCheck' = 'supported',
          'delta.feature.checkpointProtection' = 'supported',
          'delta.feature.allowColumnDefaults' = 'supported')\
        """);
    rig.sql("INSERT INTO t VALUES (100, 7, '2026-01-02 03:04:05', parse_json('{\"a\":1}'))");
    rig.sql("ALTER TABLE t ALTER COLUMN n TYPE BIGINT");
    assertThat(tip().snapshot().getLogSegment().getCheckpoints()).isNotEmpty();

    try (Driver driver = rig.with("onChange", "replace").driver()) {
      loadSixteen(driver);
      driver.upkeep().compact();
      assertThat(rig.files()).hasSize(2);
      // Spark's own file, shredded and with a deletion vector, then holds Kelpline's rows.
      rig.sql("OPTIMIZE t");
      rig.sql("DELETE FROM t WHERE id = 2");
      driver.load("3.json", "{\"id\":30,\"at\":\"2026-05-06T07:08:09\",\"more\":true}\n");
      driver.upkeep().compact();
      Instant later = Instant.now().plus(Duration.ofDays(60));
      driver.upkeep().sweep(later, later);
    }

    assertThat(rig.sql("SELECT count(*), sum(id) FROM t")).containsExactly("16|261");
    assertThat(rig.sql("SELECT id, n, string(at), to_json(v), more FROM t WHERE id > 16"))
        .containsExactlyInAnyOrder(
            "100|7|2026-01-02 03:04:05|{\"a\":1}|null", "30|null|2026-05-06 07:08:09|null|true");
    assertThat(tip().layout().schema().apply("n").metadata().contains("delta.typeChanges"))
        .isTrue();
    // All are there, since checkpointProtection forbids cleaning the log up.
    List<Long> timestamps = new ArrayList<>();
    for (long version = 0; version <= tip().number(); version++) {
      JsonNode first = JSON.readTree(Files.readAllLines(commitFile(version)).get(0));
      timestamps.add(first.required("commitInfo").required("inCommitTimestamp").asLong());
    }
    assertThat(timestamps).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void anAppendOnlyTableWithAChangeDataFeedSeesEachRowInsertedOnce() throws IOException {
    rig.sql(
        "CREATE TABLE t (id BIGINT) USING delta TBLPROPERTIES ('delta.appendOnly' = 'true', 'delta.enableChangeDataFeed' = 'true')");
    try (Driver driver = rig.driver()) {
      loadSixteen(driver);
      driver.upkeep().compact();

      assertThatThrownBy(() -> driver.load("feed.json", "{\"id\":17,\"_change_type\":\"x\"}\n"))
          .hasMessageContainingAll("_change_type", "delta.enableChangeDataFeed");
    }

    assertThat(rig.files()).hasSize(1);
    assertThat(
            rig.sql("SELECT _change_type, count(*), sum(id) FROM table_changes('t', 0) GROUP BY 1"))
        .containsExactly("insert|16|136");
  }

  @Test
  void trackedRowsGetIdsAndKeepThemThroughUpkeep() throws IOException {
    rig.sql(
        "CREATE TABLE t (id BIGINT) USING delta TBLPROPERTIES ('delta.enableRowTracking' = 'true')");
    try (Driver driver = rig.driver()) {
      loadSixteen(driver);
      driver.upkeep().compact();
    }
    // Spark finds the highest row id in the domain metadata of Kelpline's checkpoint.
    rig.sql("INSERT INTO t (id) VALUES (17)");

    assertThat(
            rig.sql(
                "SELECT count(*) FROM t WHERE _metadata.row_id = id - 1 AND _metadata.row_commit_version = id + 1"))
        .containsExactly("17");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"delta.appendOnly", "delta.enableChangeDataFeed", "delta.enableRowTracking"})
  void settingsThatRemoveRowsAreRefusedUnder(String property) throws IOException {
    rig.sql(
        "CREATE TABLE t (id BIGINT) USING delta TBLPROPERTIES ('%s' = 'true')".formatted(property));
    rig.with("onChange", "replace");

    assertRefused(property + "=true");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          (id BIGINT) USING delta TBLPROPERTIES ('delta.constraints.positive' = 'id > 0') | CHECK constraint positive
          (id INT DEFAULT 1) USING delta TBLPROPERTIES ('delta.feature.allowColumnDefaults' = 'supported') | id has a DEFAULT
          (a VARCHAR(3), b STRUCT<x: INT NOT NULL>, _file_path INT) USING delta | a has a CHAR,b has a nested NOT NULL,Kelpline's own
          (id BIGINT) USING delta CLUSTER BY (id) | clustering
          (id BIGINT) USING delta TBLPROPERTIES ('delta.enableIcebergCompatV1' = 'true') | icebergCompatV1
          (id BIGINT) USING delta TBLPROPERTIES ('delta.enableIcebergCompatV2' = 'true') | icebergCompatV2
          (id BIGINT) USING delta TBLPROPERTIES ('delta.feature.materializePartitionColumns' = 'supported') | materializePartitionColumns
          (id BIGINT) USING delta TBLPROPERTIES ('delta.checkpoint.writeStatsAsJson' = 'false', 'delta.checkpoint.writeStatsAsStruct' = 'true') | AsJson=false,AsStruct=true
          """)
  void aTableThatSparkMadeIsRefusedByName(String definition, String names) throws IOException {
    rig.sql("CREATE TABLE t " + definition);

    assertRefused(names.split(",", -1));
  }

  @Test
  void columnsThatSparkComputesOrChecksAreRefusedByName() throws IOException {
    var spark = Shared.spark();
    var invariant =
        new MetadataBuilder()
            .putString("delta.invariants", "{\"expression\":{\"expression\":\"n > 3\"}}")
            .build();
    DeltaTable.create(spark)
        .location(rig.table.path())
        .addColumns(new StructType().add("n", DataTypes.LongType, true, invariant))
        .addColumn(
            DeltaTable.columnBuilder(spark, "twice")
                .dataType("BIGINT")
                .generatedAlwaysAs("n * 2")
                .build())
        .addColumn(
            DeltaTable.columnBuilder(spark, "id")
                .dataType("BIGINT")
                .generatedAlwaysAsIdentity()
                .build())
        .execute();

    assertRefused("n has an invariant", "twice has a generation expression", "id has an identity");
  }

  /** Spark needs a catalog or other jars to make these, or cannot make them at all. */
  @ParameterizedTest
  @CsvSource({
    "catalogManaged, true",
    "coordinatedCommits-preview, false",
    "collations, false",
    "collations-preview, false",
    "geospatial, true",
    "icebergCompatV3, false",
    "icebergWriterCompatV1, false",
    "notInventedYet, false",
    "notInventedYet, true"
  })
  void anyOtherFeatureIsRefusedByName(String feature, boolean bindsReaders) throws IOException {
    writeLog(bindsReaders ? List.of(feature) : List.of(), List.of(feature), Map.of());

    assertRefused(feature);
  }

  @ParameterizedTest
  @CsvSource({"delta.universalFormat.enabledFormats, hudi", "delta.rowTrackingSuspended, true"})
  void aPropertyThatAsksMoreOfAWriterIsRefusedByName(String name, String value) throws IOException {
    writeLog(List.of(), List.of(), Map.of(name, value));

    assertRefused(name + "=" + value);
  }

  @Test
  void aRuleThatIsAddedWhileKelplineRunsStopsItBeforeItsNextCommit() throws IOException {
    try (Driver driver = rig.driver()) {
      driver.load("a.json", ids(1));
      rig.sql("ALTER TABLE t ADD CONSTRAINT small CHECK (id < 2)");

      assertThatThrownBy(() -> driver.load("b.json", ids(2)))
          .hasMessageContaining("CHECK constraint small");
    }
    assertThat(rig.tableIds()).containsExactly(1);
  }

  private void writeLog(List<String> readers, List<String> writers, Map<String, String> properties)
      throws IOException {
    var protocol =
        Map.of(
            "minReaderVersion",
            3,
            "minWriterVersion",
            7,
            "readerFeatures",
            readers,
            "writerFeatures",
            writers);
    var metadata =
        Map.of(
            "id", "table",
            "format", Map.of("provider", "parquet", "options", Map.of()),
            "schemaString", new StructType().add("id", DataTypes.LongType).json(),
            "partitionColumns", List.of(),
            "configuration", properties);
    Files.createDirectories(commitFile(0).getParent());
    Files.write(
        commitFile(0),
        List.of(
            JSON.writeValueAsString(Map.of("protocol", protocol)),
            JSON.writeValueAsString(Map.of("metaData", metadata))));
  }
}
