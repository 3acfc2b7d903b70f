package io.kelpline.tables.delta;

import static io.kelpline.ingest.Rig.ids;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.kelpline.core.store.Location;
import io.kelpline.ingest.Driver;
import io.kelpline.ingest.Rig;
import io.kelpline.ingest.Shared;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableUpkeep;
import io.kelpline.tables.parquet.LiveRows;
import io.kelpline.tables.parquet.RowWriter;
import io.kelpline.testkit.LandingZone;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What other engines see of the table, and what Kelpline makes of theirs. */
class TableTest {
  @TempDir Path folder;
  Rig rig;

  @BeforeEach
  void makeRig() {
    rig =
        new Rig(
            LandingZone.folder(folder.resolve("in")),
            Location.parse("TABLE", folder.resolve("my täble+1%20#[x]").toString()));
  }

  private DeltaState tip() throws IOException {
    return (DeltaState) rig.version();
  }

  @Test
  void sparkReadsEveryRowWithItsFileAndAPlainProtocol() throws IOException {
    String name = "a b%20[1]:é#?.json";
    try (Driver driver = rig.driver()) {
      driver.load(name, ids(1));
      driver.load("b.json", "{\"id\":2,\"user\":{\"name\":\"x\"}}\n");

      assertThat(
              rig.sql(
                  "SELECT id, user.name, _file_path, _file_version, _ingested_at <= now(), _rescued_data FROM t"))
          .containsExactlyInAnyOrder(
              "1|null|%s|%s|true|null"
                  .formatted(rig.zone.path(name), driver.notice(name).file().version()),
              "2|x|%s|%s|true|null"
                  .formatted(rig.zone.path("b.json"), driver.notice("b.json").file().version()));
    }
    assertThat(tip().snapshot().getProtocol().getMinReaderVersion()).isEqualTo(1);
  }

  @Test
  void statisticsOfEveryTypeLetSparkSkipFilesAndNeverRows() throws IOException {
    rig.with(
        "schema",
        "n INT, x DOUBLE, d DECIMAL(30,10), s STRING, day DATE, at TIMESTAMP, o STRUCT<n:BIGINT>");
    String row =
        "{\"n\":%1$d,\"x\":%1$d.5,\"d\":0.000000000%1$d,\"s\":\"é%1$d\",\"day\":\"2026-01-0%1$d\",\"at\":\"2026-01-0%1$dT00:00:00.000999Z\",\"o\":{\"n\":%1$d}}\n";
    try (Driver driver = rig.driver()) {
      driver.load("a.json", row.formatted(1) + row.formatted(2));
      driver.load("b.json", row.formatted(5) + "{}\n");
    }
    List<String> conditions =
        List.of(
            "n = 2",
            "x = 2.5D",
            "d = 0.0000000002",
            "s = 'é2'",
            "day = '2026-01-02'",
            "at = '2026-01-02 00:00:00.000999'",
            "o.n = 2");

    for (String condition : conditions) {
      var query =
          Shared.spark().sql("SELECT n FROM %s WHERE %s".formatted(rig.sqlName(), condition));
      assertThat(query.collectAsList())
          .as(condition)
          .map(found -> found.getInt(0))
          .containsExactly(2);
      assertThat(
              query
                  .queryExecution()
                  .executedPlan()
                  .collectLeaves()
                  .head()
                  .metrics()
                  .apply("numFiles")
                  .value())
          .as(condition)
          .isEqualTo(1);
    }
  }

  @Test
  void oddNamesAndWiderTypesArriveWithoutARestartAndSurviveARewrite() throws IOException {
    try (Driver driver = rig.with("onChange", "replace").driver()) {
      rig.zone.put("a.json", "{\"id\":1,\"price\":10,\"tags\":[1],\"o\":{\"a\":1}}\n");
      rig.zone.put("b.json", ids(2));
      driver.sync("a.json", "b.json");
      driver.load(
          "c.json",
          "{\"id\":3,\"price\":10.5,\"tags\":[2.5],\"o\":{\"a b\":2},\"Order ID\":\"x\"}\n");
      driver.load("b.json", ids(4));
    }

    assertThat(
            rig.sql("SELECT id, double(price), double(tags[0]), o.a, o.`a b`, `Order ID` FROM t"))
        .containsExactlyInAnyOrder(
            "1|10.0|1.0|1|null|null", "3|10.5|2.5|null|2|x", "4|null|null|null|null|null");
  }

  @Test
  void everyKindOfWideningSurvivesARewrite() throws IOException {
    String narrow =
        "SELECT 1Y AS a, 7 AS b, -7 AS c, 1.5F AS d, 9223372036854775807L AS e, 1.25BD AS f, DATE '2026-01-02' AS g";
    String wide =
        "SELECT 5000000000L AS a, 0.5D AS b, 0.25BD AS c, 0.1D AS d, 0.5BD AS e, 100.125BD AS f, TIMESTAMP_NTZ '2026-01-02 03:04:05' AS g";
    String values =
        "SELECT a, b, double(c), d, decimal(e % 10), double(f), string(g), _rescued_data FROM t WHERE a = 1";
    try (Driver driver = rig.with("onChange", "replace").driver()) {
      for (String name : List.of("a", "b", "c")) {
        Shared.spark()
            .sql(name.equals("c") ? wide : narrow)
            .write()
            .parquet(folder.resolve(name).toString());
        Files.move(
            folder
                .resolve(name)
                .toFile()
                .listFiles((dir, file) -> file.endsWith(".parquet"))[0]
                .toPath(),
            Path.of(rig.zone.path(name + ".parquet")));
      }
      driver.sync("a.parquet", "b.parquet");
      driver.sync("c.parquet");
      String row = "1|7.0|-7.0|1.5|7|1.25|2026-01-02 00:00:00|null";
      assertThat(rig.sql(values)).containsExactly(row, row);

      driver.load("b.parquet", "");
      assertThat(rig.sql(values)).containsExactly(row);
    }
  }

  @Test
  void partitionValuesOfAnyTextComeBackAsTheyWere() throws IOException {
    rig.with("partitionBy", "Ship To,day")
        .with("schemaHints", "day DATE")
        .with("onChange", "replace");
    List<String> places = List.of("a/b", "50% ?#", "x".repeat(300), "..");
    try (Driver driver = rig.driver()) {
      rig.zone.put(
          "day=2026-01-02/a.json",
          places.stream()
              .map("{\"id\":1,\"Ship To\":\"%s\"}\n"::formatted)
              .collect(Collectors.joining()));
      rig.zone.put("b.json", ids(2));
      driver.sync("day=2026-01-02/a.json", "b.json");
      driver.load("b.json", ids(3));
    }

    assertThat(rig.sql("SELECT `Ship To` FROM t WHERE day = '2026-01-02'"))
        .containsExactlyInAnyOrderElementsOf(places);
    assertThat(rig.sql("SELECT id FROM t WHERE day IS NULL AND `Ship To` IS NULL"))
        .containsExactly("3");
    assertThatThrownBy(rig.with("partitionBy", "id")::driver)
        .hasMessageContaining("is partitioned by Ship To, day");
  }

  @ParameterizedTest
  @CsvSource({"zstd, ZSTD", "snappy, SNAPPY", "gzip, GZIP", "lz4, LZ4_RAW", "none, UNCOMPRESSED"})
  void duckDbReadsTheDataFilesInEveryCompression(String compression, String codec)
      throws IOException, SQLException {
    try (Driver driver = rig.with("compression", compression).driver()) {
      driver.load("a.json", "{\"id\":1,\"tags\":[\"é\"],\"o\":{\"x\":1.5}}\n");
    }
    String files = rig.table.path().replace("[", "[[]") + "/*.parquet";
    var offline = new Properties();
    offline.setProperty("autoinstall_known_extensions", "false");
    try (var duck = DriverManager.getConnection("jdbc:duckdb:", offline);
        var query =
            duck.prepareStatement(
                "SELECT concat_ws('|', id, tags[1], o.x, (SELECT min(compression) FROM parquet_metadata(?))) FROM read_parquet(?)")) {
      query.setString(1, files);
      query.setString(2, files);
      var rows = query.executeQuery();

      assertThat(rows.next()).isTrue();
      assertThat(rows.getString(1)).isEqualTo("1|é|1.5|" + codec);
    }
  }

  @Test
  void anExistingTableIsAppendedToAndItsNotNullHonoured() throws IOException {
    rig.sql("CREATE TABLE t (id BIGINT NOT NULL, note STRING) USING delta");
    rig.sql("INSERT INTO t VALUES (1, 'theirs')");
    try (Driver driver = rig.driver()) {
      driver.load("good.json", ids(2));
      rig.sql("INSERT INTO t (id) VALUES (3)");

      assertThat(driver.load("bad.json", ids(4) + "{\"note\":\"x\"}\n"))
          .containsExactly("bad.json failed");
    }
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2, 3);
    assertThat(rig.history().get(0).reason().text()).contains("row 2", "id", "NOT NULL");
    assertThat(rig.history().get(0).tableVersion()).isEqualTo(rig.version().number());
  }

  @Test
  void rowsThatAnotherWriterDeletedStayDeletedWhenTheirFileIsRewritten() throws IOException {
    try (Driver driver = rig.with("onChange", "replace").driver()) {
      rig.zone.put("a.json", ids(1, 2, 3, 4));
      rig.zone.put("b.json", ids(5));
      driver.sync("a.json", "b.json");
      rig.sql("ALTER TABLE t SET TBLPROPERTIES ('delta.enableDeletionVectors' = 'true')");
      rig.sql("DELETE FROM t WHERE id = 2");
      driver.load("b.json", ids(6));
    }

    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 3, 4, 6);
  }

  @Test
  void upkeepIsNotNoticedByADownstreamStreamAndLeavesOtherWritersFilesAlone() throws Exception {
    List<Long> streamed = new CopyOnWriteArrayList<>();
    try (Driver driver = rig.driver()) {
      driver.load("first.json", ids(0));
      rig.sql("INSERT INTO t (id) VALUES (100)");
      Path stray = Files.writeString(Path.of(rig.table.path(), "part-being-written.parquet"), "");
      Path orphan = Files.writeString(Path.of(rig.table.path(), "kelpline-orphan.parquet"), "");
      var stream =
          Shared.spark()
              .readStream()
              .format("delta")
              .load(rig.table.path())
              .writeStream()
              .foreachBatch(
                  (VoidFunction2<Dataset<Row>, Long>)
                      (batch, id) ->
                          batch
                              .select("id")
                              .collectAsList()
                              .forEach(row -> streamed.add(row.getLong(0))))
              .trigger(Trigger.AvailableNow())
              .option("checkpointLocation", folder.resolve("downstream").toString());
      stream.start().awaitTermination();
      for (int id = 1; id <= 20; id++) {
        driver.load(id + ".json", ids(id));
      }
      TableUpkeep upkeep = driver.upkeep();
      upkeep.compact();
      upkeep.sweep(
          Instant.now().plus(Duration.ofHours(12)), Instant.now().plus(Duration.ofHours(12)));
      driver.load("last.json", ids(21));
      stream.start().awaitTermination();

      assertThat(streamed).hasSize(23).doesNotHaveDuplicates();
      assertThat(rig.files()).hasSize(3);
      assertThat(orphan).exists();

      rig.sql(
          "ALTER TABLE t SET TBLPROPERTIES ('delta.deletedFileRetentionDuration' = 'interval 0 hours')");
      upkeep.sweep(Instant.now().plus(Duration.ofDays(2)), Instant.now().plus(Duration.ofDays(2)));
      assertThat(new File(rig.table.path()).list((dir, name) -> name.endsWith(".parquet")))
          .hasSize(4);
      assertThat(stray).exists();
      assertThat(Path.of(rig.table.path(), "_delta_log/%020d.json".formatted(3))).doesNotExist();
    }
    assertThat(rig.sql("SELECT count(*), sum(id) FROM t")).containsExactly("23|331");
  }

  @Test
  void rowsKeepTheirValuesNullsAndPathsAcrossRowGroups() throws IOException {
    try (Driver driver = rig.with("partitionBy", "part").driver()) {
      var random = new Random(1);
      for (String name : List.of("part=1/a.json", "part=1/b.json", "part=1/c.json")) {
        var lines = new StringBuilder();
        for (int id = 0; id < 3_000; id++) {
          String text = new BigInteger(4_000, random).toString(32);
          lines.append(
              (id % 3 == 0 ? "{\"id\":%d}\n" : "{\"id\":%d,\"text\":\"%s\",\"yes\":true}\n")
                  .formatted(id, text));
        }
        rig.zone.put(name, lines.toString());
      }
      driver.sync("part=1/a.json", "part=1/b.json", "part=1/c.json");
      try (var merged = new RowWriter(driver.resources.dataFiles(rig.version().layout()))) {
        for (LiveFile live : rig.files()) {
          for (int copy = 0; copy < 4; copy++) {
            LiveRows.allOf(live.file())
                .copy(driver.resources.dataFiles(rig.version().layout()), merged);
          }
        }
        DataFile file = Iterables.getOnlyElement(merged.finish());
        var swap = new TableChange(tip(), tip().layout(), List.of(file), rig.files());
        new DeltaLog(rig.table, rig.hadoop()).commit(tip(), swap, Optional.empty());
        driver.committer.table().refresh();
        try (var parquet =
            ParquetFileReader.open(new LocalInputFile(Path.of(rig.table.path(), file.path())))) {
          assertThat(parquet.getRowGroups()).hasSizeGreaterThan(1);
        }
      }
    }
    assertThat(
            rig.sql(
                "SELECT count(*), sum(id), count(text), count(yes) FROM t GROUP BY _file_path, _file_version"))
        .hasSize(3)
        .containsOnly("12000|17994000|8000|8000");
  }

  @Test
  void aLogCheckpointThatFailsHalfWayIsNotPublished() throws IOException {
    try (Driver driver = rig.driver()) {
      for (int id = 0; id < 3; id++) {
        driver.load(id + ".json", ids(id));
      }
      Path early = Path.of(rig.table.path(), "_delta_log/%020d.json".formatted(2));
      Files.move(early, folder.resolve("unreachable"));
      assertThatThrownBy(
              () ->
                  LogCheckpoint.write(
                      new DeltaLog(rig.table, rig.hadoop()),
                      (DeltaState) driver.committer.table().current(),
                      folder.resolve("drafts")))
          .isInstanceOf(IOException.class);
      Files.move(folder.resolve("unreachable"), early);
    }

    assertThat(rig.tableIds()).containsExactlyInAnyOrder(0, 1, 2);
  }

  @Test
  void upkeepRunsByItself() throws IOException {
    try (Driver driver = rig.driver()) {
      for (int id = 0; id < 100; id++) {
        driver.load(id + ".json", ids(id));
      }
    }
    rig.once();

    assertThat(rig.files()).hasSize(1);
    assertThat(tip().snapshot().getLogSegment().getCheckpoints()).hasSize(1);
    assertThat(rig.tableIds()).hasSize(100).doesNotHaveDuplicates();
  }

  @Test
  void aDamagedDataFileHoldsUpTheCompactionOfNoOtherGroup() throws IOException {
    try (Driver driver = rig.with("partitionBy", "part").driver()) {
      for (int id = 0; id < 16; id++) {
        driver.load(
            id + ".json",
            "{\"id\":1,\"part\":\"a\"}{\"id\":1,\"part\":\"b\"}{\"id\":1,\"part\":\"c\"}");
      }
      DataFile damaged = rig.files().get(0).file();
      Files.writeString(Path.of(damaged.in(rig.table).toUri().getPath()), "no Parquet");

      assertThatThrownBy(driver.upkeep()::compact).hasMessageContaining(damaged.path());
    }
    assertThat(rig.files()).hasSize(16 + 2);
  }

  @Test
  void manyPartitionsInTurnGetOneDataFileEach() throws IOException {
    String line = "{\"id\":%d,\"part\":\"%d\",\"o\":{\"tags\":[\"" + "é".repeat(500) + "\"]}}\n";
    try (Driver driver = rig.with("partitionBy", "part").driver()) {
      driver.load("first.json", line.formatted(0, 0));
      // Packed, it is one task's work, with several times the rows that may wait in memory.
      var packed = new ByteArrayOutputStream();
      try (var out = new OutputStreamWriter(new GZIPOutputStream(packed), UTF_8)) {
        for (int id = 1; id <= 80_000; id++) {
          out.write(line.formatted(id, id % 40));
        }
      }
      rig.zone.put("all.json.gz", packed.toByteArray());
      driver.sync("all.json.gz");
    }

    assertThat(rig.version().countFiles()).isEqualTo(1 + 40);
    assertThat(
            rig.sql(
                "SELECT count(DISTINCT id), count(*), count_if(id % 40 = int(part) AND o.tags[0] = repeat('é', 500)) FROM t"))
        .containsExactly("80001|80001|80001");
  }

  @Test
  void theLogsCheckpointIsCompressedAndKeepsNoStatisticsOfRemovedFiles() throws IOException {
    try (Driver driver = rig.driver()) {
      for (int id = 0; id < 16; id++) {
        driver.load(id + ".json", ids(id));
      }
      driver.upkeep().compact();
    }

    long version = rig.version().number();
    Path log = Path.of(rig.table.path(), "_delta_log");
    assertThat(Files.readAllLines(log.resolve("%020d.json".formatted(version))))
        .filteredOn(action -> action.startsWith("{\"remove\""))
        .hasSize(16)
        .noneMatch(action -> action.contains("numRecords"));
    var checkpoint = new LocalInputFile(log.resolve("%020d.checkpoint.parquet".formatted(version)));
    try (var parquet = ParquetFileReader.open(checkpoint)) {
      assertThat(parquet.getRowGroups().get(0).getColumns())
          .allMatch(chunk -> chunk.getCodec().name().equals("SNAPPY"));
    }
  }
}
