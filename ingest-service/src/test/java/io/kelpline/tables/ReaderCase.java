package io.kelpline.tables;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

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
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/**
 * A table for other engines to read.
 *
 * @param rows JSON lines, without nulls and Kelpline's own columns
 */
public record ReaderCase(String name, Map<String, String> options, Steps steps, String rows) {

  private static final ObjectMapper JSON = new ObjectMapper();

  public interface Steps {
    void take(Rig rig, Driver driver) throws Exception;
  }

  public static final List<ReaderCase> PLAIN =
      List.of(
          new ReaderCase(
              "awkward-headers",
              Map.of(),
              (rig, driver) ->
                  driver.load(
                      "a.csv", "Order ID,\"a,b\",{c},d=e,\"f\tg\",h.i,(é);\nu,v,w,x,y,z,q\n"),
              """
              {"Order ID":"u","a,b":"v","{c}":"w","d=e":"x","f\\tg":"y","h.i":"z","(é);":"q"}
              """),
          new ReaderCase(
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
          ReaderCase.ofJson(
              "map",
              Map.of("schemaHints", "scores MAP<STRING,BIGINT>"),
              """
              {"id":1,"scores":{"u 1":5,"u2":6}}
              {"id":2}
              """),
          ReaderCase.ofJson(
              "partitioned",
              Map.of("partitionBy", "Ship To,Größe {a.b} #1"),
              """
              {"id":1,"Ship To":"Zürich / 50%","Größe {a.b} #1":"x"}
              {"id":2,"Ship To":"Oslo","Größe {a.b} #1":"y=z"}
              {"id":3}
              """),
          new ReaderCase(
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
          new ReaderCase(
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
          new ReaderCase(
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
          new ReaderCase(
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
          new ReaderCase(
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

  public static ReaderCase ofJson(String name, Map<String, String> options, String rows) {
    return new ReaderCase(name, options, (rig, driver) -> driver.load("a.json", rows), rows);
  }

  public void load(Path folder, Map<String, String> more) throws Exception {
    Rig rig = Rig.inFolder(folder.resolve(name));
    options.forEach(rig::with);
    more.forEach(rig::with);
    try (Driver driver = rig.driver()) {
      steps.take(rig, driver);
    }
  }

  public String tableIn(Path folder) {
    return Rig.tableIn(folder.resolve(name)).path();
  }

  @Override
  public String toString() {
    return name;
  }

  public static void retype(Rig rig, Driver driver, String ddl) throws InterruptedException {
    Outages outages = Outages.fatalAfter(Duration.ZERO);
    var io = new IoCounters(rig.metrics, "file", IoCounters.Purpose.OUTPUT);
    try (var slots = new TaskSlots(new SparkTasks(Shared::spark), outages, io, io)) {
      new TableRewriter(driver.committer, driver.resources, slots, outages).retype(ddl);
    }
  }

  /** What a Python script prints for these tables. */
  public static JsonNode readBy(String python, String resource, List<ReaderCase> cases, Path folder)
      throws Exception {
    String script = Resources.toString(Resources.getResource(ReaderCase.class, resource), UTF_8);
    List<String> command = new ArrayList<>(List.of(python, "-c", script));
    cases.forEach(each -> command.add(each.tableIn(folder)));
    Path output = folder.resolve("python.json");
    Path errors = folder.resolve("python.log");
    Process process =
        new ProcessBuilder(command)
            .redirectOutput(output.toFile())
            .redirectError(errors.toFile())
            .start();
    try {
      assertThat(process.waitFor(3, TimeUnit.MINUTES)).as("Python ends").isTrue();
    } finally {
      process.destroyForcibly();
    }
    assertThat(process.exitValue()).as(Files.readString(errors)).isZero();
    return JSON.readTree(output.toFile());
  }

  public static List<JsonNode> parse(List<String> lines) throws IOException {
    List<JsonNode> values = new ArrayList<>();
    for (String line : lines) {
      values.add(JSON.readTree(line));
    }
    return values;
  }

  public void assertRows(Iterable<JsonNode> read) throws IOException {
    assertThat(read)
        .map(ReaderCase::comparable)
        .containsExactlyInAnyOrderElementsOf(
            parse(rows.lines().toList()).stream().map(ReaderCase::comparable).toList());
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
