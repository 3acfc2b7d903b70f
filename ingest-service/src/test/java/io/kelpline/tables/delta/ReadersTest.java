package io.kelpline.tables.delta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.Resources;
import io.kelpline.core.Outages;
import io.kelpline.engine.commit.TableRewriter;
import io.kelpline.engine.read.TaskSlots;
import io.kelpline.formats.OwnColumns;
import io.kelpline.ingest.Driver;
import io.kelpline.ingest.Rig;
import io.kelpline.ingest.Shared;
import io.kelpline.ingest.spark.SparkTasks;
import io.kelpline.tables.storage.IoCounters;
import java.io.IOException;
import java.math.BigInteger;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Tables that the pipeline loaded have the same rows in polars, DuckDB and Spark. */
class ReadersTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  // dev/test always sets it, so there a missing polars is a failure.
  private static final @Nullable String PYTHON = System.getenv("KELPLINE_POLARS_PYTHON");

  private static final String LIVE_FILES =
      """
      WITH log AS (FROM read_json(?, columns = {add: 'JSON', remove: 'JSON'}))
      SELECT log.add FROM log
      WHERE log.add IS NOT NULL AND (log.add ->> 'path') NOT IN (SELECT log.remove ->> 'path' FROM log WHERE log.remove IS NOT NULL)
      """;

  private interface Steps {
    void take(Rig rig, Driver driver) throws Exception;
  }

  /** Its rows are JSON lines, without nulls and Kelpline's own columns. */
  private record Case(String name, Map<String, String> options, Steps steps, String rows) {
    static Case ofJson(String name, Map<String, String> options, String rows) {
      return new Case(name, options, (rig, driver) -> driver.load("a.json", rows), rows);
    }

    String table() {
      return Rig.tableIn(folder.resolve(name)).path();
    }

    @Override
    public String toString() {
      return name;
    }
  }

  private static final List<Case> PLAIN =
      List.of(
          new Case(
              "awkward-headers",
              Map.of(),
              (rig, driver) ->
                  driver.load(
                      "a.csv", "Order ID,\"a,b\",{c},d=e,\"f\tg\",h.i,(é);\nu,v,w,x,y,z,q\n"),
              """
              {"Order ID":"u","a,b":"v","{c}":"w","d=e":"x","f\\tg":"y","h.i":"z","(é);":"q"}
              """),
          new Case(
              "nested-names",
              Map.of(),
              (rig, driver) -> {
                driver.load("a.json", "{\"o p\":{\"a,b\":1},\"list\":[{\"x=y\":\"z\"}]}\n");
                driver.load("b.json", "{\"o p\":{\"a,b\":2,\"{c.d}\":true}}\n");
              },
              """
              {"o p":{"a,b":1},"list":[{"x=y":"z"}]}
              {"o p":{"a,b":2,"{c.d}":true}}
              """),
          Case.ofJson(
              "map",
              Map.of("schemaHints", "scores MAP<STRING,BIGINT>"),
              """
              {"id":1,"scores":{"u 1":5,"u2":6}}
              {"id":2}
              """),
          Case.ofJson(
              "partitioned",
              Map.of("partitionBy", "Ship To,Größe {a.b} #1"),
              """
              {"id":1,"Ship To":"Zürich / 50%","Größe {a.b} #1":"x"}
              {"id":2,"Ship To":"Oslo","Größe {a.b} #1":"y=z"}
              {"id":3}
              """),
          new Case(
              "rows-removed",
              Map.of("onChange", "replace"),
              (rig, driver) -> {
                rig.zone.put("a.json", "{\"Order ID\":1}\n");
                rig.zone.put("b.json", "{\"Order ID\":2}\n");
                driver.sync("a.json", "b.json");
                driver.load("b.json", "{\"Order ID\":3}\n");
                // So that readers start from a checkpoint of the log.
                driver.upkeep().compact();
              },
              """
              {"Order ID":1}
              {"Order ID":3}
              """),
          new Case(
              "merged",
              Map.of("mergeKeys", "id", "deleteWhen", "v = 'gone'"),
              (rig, driver) -> {
                driver.load("a.csv", "id,v\nx,old\ny,kept\nz,old\n");
                driver.load("b.csv", "id,v\nx,new\nz,gone\n");
              },
              """
              {"id":"x","v":"new"}
              {"id":"y","v":"kept"}
              """),
          new Case(
              "merged-by-pages",
              Map.of("mergeKeys", "id", "deleteWhen", "v = 'gone'"),
              (rig, driver) -> {
                var random = new Random(1);
                var large = new StringBuilder("id,v,noise,tag\nx,kept,,\n");
                var deleting = new StringBuilder("id,v\n");
                for (int id = 0; id < 1_000; id++) {
                  large.append(id + ",old," + new BigInteger(8_000, random).toString(32) + ",t\n");
                  deleting.append(id + ",gone\n");
                }
                driver.load("a.csv", large.toString());
                driver.load("b.csv", deleting.toString());
              },
              """
              {"id":"x","v":"kept"}
              """),
          new Case(
              "widened",
              Map.of(),
              (rig, driver) -> {
                driver.load("a.json", "{\"Unit Price\":10,\"o\":{\"n\":[1]}}\n");
                driver.load("b.json", "{\"Unit Price\":10.5,\"o\":{\"n\":[2.5]}}\n");
              },
              """
              {"Unit Price":10,"o":{"n":[1]}}
              {"Unit Price":10.5,"o":{"n":[2.5]}}
              """),
          new Case(
              "retyped",
              Map.of(),
              (rig, driver) -> {
                driver.load("a.csv", "Order ID,amount\nx,10.25\ny,7\n");
                retype(rig, driver, "amount DECIMAL(12,2)");
              },
              """
              {"Order ID":"x","amount":10.25}
              {"Order ID":"y","amount":7}
              """));

  private static final Case MAPPED =
      Case.ofJson(
          "mapped",
          Map.of("columnMapping", "true"),
          """
          {"Order ID":1,"o":{"a b":"c"}}
          """);

  private static final Case LONG_PARTITION =
      Case.ofJson(
          "long-partition",
          Map.of("partitionBy", "p"),
          "{\"id\":1,\"p\":\"short\"}\n{\"id\":2,\"p\":\"%s\"}\n".formatted("x".repeat(300)));

  @TempDir static Path folder;
  private static JsonNode readByPolars = JSON.missingNode();

  @BeforeAll
  static void loadEveryTableAndRunPolarsOnce() throws Exception {
    List<Case> cases = new ArrayList<>(PLAIN);
    cases.addAll(List.of(MAPPED, LONG_PARTITION));
    for (Case each : cases) {
      Rig rig = Rig.inFolder(folder.resolve(each.name));
      each.options.forEach(rig::with);
      try (Driver driver = rig.driver()) {
        each.steps.take(rig, driver);
      }
    }
    if (PYTHON == null) {
      System.out.println("SKIPPED (no KELPLINE_POLARS_PYTHON): " + ReadersTest.class.getName());
    } else {
      readByPolars = runPolars(PYTHON, cases);
    }
  }

  private static void retype(Rig rig, Driver driver, String ddl) throws InterruptedException {
    Outages outages = Outages.fatalAfter(Duration.ZERO);
    var io = new IoCounters(rig.metrics, "file", IoCounters.Purpose.OUTPUT);
    try (var slots = new TaskSlots(new SparkTasks(Shared::spark), outages, io, io)) {
      new TableRewriter(driver.committer, driver.resources, slots, outages).retype(ddl);
    }
  }

  private static JsonNode runPolars(String python, List<Case> cases) throws Exception {
    String script =
        Resources.toString(Resources.getResource(ReadersTest.class, "read_with_polars.py"), UTF_8);
    List<String> command = new ArrayList<>(List.of(python, "-c", script));
    cases.forEach(each -> command.add(each.table()));
    Path output = folder.resolve("polars.json");
    Path errors = folder.resolve("polars.log");
    Process process =
        new ProcessBuilder(command)
            .redirectOutput(output.toFile())
            .redirectError(errors.toFile())
            .start();
    try {
      assertThat(process.waitFor(3, TimeUnit.MINUTES)).as("polars ends").isTrue();
    } finally {
      process.destroyForcibly();
    }
    assertThat(process.exitValue()).as(Files.readString(errors)).isZero();
    return JSON.readTree(output.toFile());
  }

  private static JsonNode polars(Case table) {
    return PYTHON == null ? abort("No polars") : readByPolars.required(table.table());
  }

  @ParameterizedTest
  @FieldSource("PLAIN")
  void polarsReads(Case table) throws IOException {
    JsonNode result = polars(table);

    assertThat(result.path("error").asText()).isEmpty();
    assertRows(table, result.required("rows"));
  }

  /** This is why column mapping is not the default. */
  @Test
  void polarsRefusesAMappedTableThatSparkReads() throws IOException {
    sparkReads(MAPPED);

    assertThat(polars(MAPPED).path("error").asText())
        .containsPattern("column ?Mapping|reader version is 2");
  }

  /** polars takes partition values from the names of folders. */
  @Test
  void polarsFailsRatherThanReturnAPartitionValueThatWasCut() throws IOException {
    sparkReads(LONG_PARTITION);

    assertThat(polars(LONG_PARTITION).path("error").asText()).contains("Hive schema");
  }

  @ParameterizedTest
  @FieldSource("PLAIN")
  void sparkReads(Case table) throws IOException {
    assertRows(
        table,
        parse(Shared.spark().read().format("delta").load(table.table()).toJSON().collectAsList()));
  }

  /** Without its delta extension, which it would download: it replays the log in SQL. */
  @ParameterizedTest
  @FieldSource("PLAIN")
  void duckDbReadsTheLiveFiles(Case table) throws IOException, SQLException {
    var offline = new Properties();
    offline.setProperty("autoinstall_known_extensions", "false");
    List<JsonNode> rows = new ArrayList<>();
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:", offline)) {
      for (JsonNode add : query(duck, LIVE_FILES, table.table() + "/_delta_log/*.json")) {
        String file = table.table() + "/" + URI.create(add.required("path").asText()).getPath();
        for (JsonNode row :
            query(
                duck,
                "SELECT to_json(f) FROM read_parquet(?, hive_partitioning = false) f",
                file)) {
          rows.add(((ObjectNode) row).setAll((ObjectNode) add.required("partitionValues")));
        }
      }
    }
    assertRows(table, rows);
  }

  private static List<JsonNode> query(Connection duck, String sql, String path)
      throws IOException, SQLException {
    List<String> values = new ArrayList<>();
    try (var query = duck.prepareStatement(sql)) {
      query.setString(1, path);
      try (var result = query.executeQuery()) {
        while (result.next()) {
          values.add(result.getString(1));
        }
      }
    }
    return parse(values);
  }

  private static List<JsonNode> parse(List<String> lines) throws IOException {
    List<JsonNode> values = new ArrayList<>();
    for (String line : lines) {
      values.add(JSON.readTree(line));
    }
    return values;
  }

  private static void assertRows(Case table, Iterable<JsonNode> read) throws IOException {
    assertThat(read)
        .map(ReadersTest::comparable)
        .containsExactlyInAnyOrderElementsOf(
            parse(table.rows.lines().toList()).stream().map(ReadersTest::comparable).toList());
  }

  /** Readers differ in how they print numbers, and in whether they print nulls. */
  private static JsonNode comparable(JsonNode value) {
    if (value.isNumber()) {
      return JsonNodeFactory.instance.numberNode(value.doubleValue());
    }
    if (value.isArray()) {
      var array = JSON.createArrayNode();
      value.forEach(element -> array.add(comparable(element)));
      return array;
    }
    if (value.isObject()) {
      ObjectNode object = JSON.createObjectNode();
      value.properties().stream()
          .filter(field -> !field.getValue().isNull())
          .forEach(field -> object.set(field.getKey(), comparable(field.getValue())));
      return object.remove(
          List.of(
              OwnColumns.FILE_PATH,
              OwnColumns.FILE_VERSION,
              OwnColumns.INGESTED_AT,
              OwnColumns.COMPLETED_AT,
              OwnColumns.POSITION));
    }
    return value;
  }
}
