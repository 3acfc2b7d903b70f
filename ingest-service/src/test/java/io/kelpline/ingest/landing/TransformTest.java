package io.kelpline.ingest.landing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.engine.commit.LateOptions;
import io.kelpline.engine.operate.FileOrder;
import io.kelpline.engine.operate.Request;
import io.kelpline.formats.Schemas;
import io.kelpline.ingest.Driver;
import io.kelpline.ingest.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a query makes of files, and of their columns as those change. */
class TransformTest {
  @TempDir Path folder;
  Rig rig;

  @BeforeEach
  void makeRig() {
    rig = Rig.inFolder(folder);
  }

  private Driver driver(String query) {
    return rig.with("transform", query).driver();
  }

  /** Lines of JSON, from texts with single quotes. */
  static String json(String... lines) {
    return String.join("\n", lines).replace('\'', '"') + "\n";
  }

  private String columns() throws IOException {
    return Stream.of(rig.version().layout().schema().fields())
        .filter(field -> !Schemas.isOwn(field.name()))
        .map(field -> field.name() + " " + field.dataType().catalogString())
        .collect(Collectors.joining(", "));
  }

  @Test
  void aColumnIsNullUntilAFileBringsItAlsoAfterARestart() throws IOException {
    String query = "SELECT id, user.name, tags[0] AS tag FROM source WHERE gone IS NULL";
    rig.with("schemaEvolutionMode", "failOnNewColumns");
    try (Driver driver = driver(query)) {
      driver.load("a.json", json("{'id':1,'other':1}"));
      assertThat(columns()).isEqualTo("id bigint");
      driver.load("b.json", json("{'id':2,'user':{'name':'n'},'tags':['t'],'more':1}"));
    }
    try (Driver driver = driver(query)) {
      driver.load("c.json", json("{'id':3,'gone':true}", "{'id':4,'tags':[5]}"));
    }

    assertThat(rig.cells("id", "name", "tag"))
        .containsExactlyInAnyOrder("1|null|null", "2|n|t", "4|null|5");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rescue", "failOnNewColumns"})
  void aNamedFieldJoinsAKnownStructInEveryEvolutionMode(String mode) throws IOException {
    rig.with("schemaEvolutionMode", mode);
    try (Driver driver =
        driver("SELECT i.id, i.sku, user.home.city FROM source LATERAL VIEW explode(items) AS i")) {
      driver.load("a.json", json("{'items':[{'id':1}],'user':{'age':1}}"));
      driver.load("b.json", json("{'items':[{'id':2,'sku':'s'}],'user':{'home':{'city':'c'}}}"));
    }

    assertThat(rig.cells("id", "sku", "city", "_rescued_data"))
        .containsExactlyInAnyOrder("1|null|null|null", "2|s|c|null");
  }

  @Test
  void aColumnIsReadThoughTheTableOrAnAliasHasItsName() throws IOException {
    try (Driver driver = driver("SELECT 'new' AS id, id AS old, source.lsn FROM source")) {
      driver.load("a.json", json("{'id':1,'source':{'lsn':7}}"));
    }

    assertThat(rig.cells("id", "old", "lsn")).containsExactly("new|1|7");
    assertThat(columns()).contains("old bigint", "lsn bigint");
  }

  @Test
  void aStarTakesNewColumnsAndTypesWidenAndCanBeChanged() throws IOException {
    try (Driver driver = driver("SELECT * EXCEPT (secret), price * 2 AS twice FROM source")) {
      driver.load("a.json", json("{'id':1,'price':10,'secret':'s'}"));
      driver.load("b.json", json("{'id':2,'price':10.5,'code':7}"));
      driver.load("c.json", json("{'id':3,'code':'x'}"));
    }
    assertThat(rig.cells("id", "_rescued_data")).contains("3|{\"code\":\"x\"}");
    Request.retype("code STRING").submit(rig.storage());
    rig.once();
    try (Driver driver = rig.driver()) {
      driver.load("d.json", json("{'id':4,'code':1.50}"));
    }

    assertThat(columns()).matches("id bigint, price decimal.*, twice decimal.*, code string");
    assertThat(rig.sql("SELECT id, CAST(twice AS DOUBLE), code FROM t WHERE _rescued_data IS NULL"))
        .containsExactlyInAnyOrder("1|20.0|null", "2|21.0|7", "3|null|x", "4|null|1.50");
  }

  @Test
  void hintsDescribeTheSourceAndPartitionsTheResult() throws IOException {
    rig.with("schemaHints", "n BIGINT, unused DATE").with("partitionBy", "bucket,region");
    try (Driver driver = driver("SELECT n + 1 AS id, m % 2 AS bucket, region FROM source")) {
      driver.load("a.json", json("{'n':'1','m':3,'region':7,'unused':'never'}"));
    }

    assertThat(rig.cells("id", "bucket", "region", "_rescued_data")).containsExactly("2|1|7|null");
    assertThat(columns()).isEqualTo("bucket bigint, region string, id bigint");
  }

  @Test
  void aHintThatARenamedCopysTypeWouldOverruleIsRefused() throws IOException {
    String query = "SELECT price AS p FROM source WHERE price > 0";
    try (Driver driver = driver(query)) {
      driver.load("a.csv", "id,price\n1,2\n");
    }
    var last = Optional.of(Map.of("transform", query));
    var start =
        new LateOptions(rig.with("schemaHints", "price DOUBLE").spec(), rig.version(), last);

    assertThatThrownBy(start::refuse)
        .hasMessageContainingAll("p is STRING, not DOUBLE", "kelpline retype", "'p DOUBLE'");
  }

  @Test
  void aFileThatTheQueryCannotComputeFailsAloneAndLeavesNoType() throws IOException {
    try (Driver driver =
        driver("SELECT 10 div i.n AS id FROM source LATERAL VIEW explode(items) AS i")) {
      rig.zone.put("good.json", json("{'items':[{'n':5}]}"));
      rig.zone.put("text.json", json("{'items':'none'}"));
      rig.zone.put("zero.json", json("{'items':[{'n':1}]}", "{'items':[{'n':0}]}"));

      assertThat(driver.sync("good.json", "text.json", "zero.json"))
          .containsExactlyInAnyOrder("good.json loaded", "text.json failed", "zero.json failed");
      driver.load("later.json", json("{'items':[{'n':2}]}"));
    }

    assertThat(rig.tableIds()).containsExactlyInAnyOrder(2, 5);
    assertThat(rig.reason("text.json")).contains("transform does not fit its columns");
    assertThat(rig.reason("zero.json"))
        .contains("row 2", "10 div i.n AS id fails with DIVIDE_BY_ZERO");
  }

  @Test
  void aRowIsNotFilteredOutForAValueThatCouldNotBeRead() throws IOException {
    try (Driver driver = driver("SELECT id FROM source WHERE n > 0")) {
      driver.load("a.json", json("{'id':1,'n':1}", "{'id':9,'n':0}"));
      assertThat(driver.load("b.json", json("{'id':2,'n':1}", "{'id':3,'n':'many'}")))
          .containsExactly("b.json failed");
      assertThat(rig.reason("b.json")).contains("row 2", "maxRescuedShare=1");
      driver.order(FileOrder.Kind.RETRY, "b.json", "maxRescuedShare", "1");
    }

    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2);
    assertThat(rig.reason("b.json")).contains("left out rows that could not be read whole");
  }

  @Test
  void onlyAValueThatAFilterReadsPutsARowOrAnItemInDoubt() throws IOException {
    rig.with("schemaHints", "items ARRAY<STRUCT<id: BIGINT, n: BIGINT, x: BIGINT>>, gone BOOLEAN")
        .with("schemaEvolutionMode", "rescue");
    try (Driver driver =
        driver(
            "SELECT i.id FROM source LATERAL VIEW explode(items) AS i WHERE i.n > 0 AND gone IS NOT TRUE")) {
      driver.load("a.json", json("{'items':[{'id':1,'n':1}]}"));
      rig.zone.put("item.json", json("{'items':[{'id':8,'n':1},{'id':9,'n':'two'}]}"));
      rig.zone.put("array.json", json("{'items':'none'}", "{'items':[]}", "{'items':[]}"));
      rig.zone.put(
          "others.json",
          json(
              "{'items':[{'id':2,'n':1}]}",
              "{'items':[{'id':3,'n':1}]}",
              "{'items':[{'id':4,'n':1}],'gone':'since May'}",
              "{'items':[{'id':7,'n':0,'x':'unused','new':1}]}",
              "{'items':[]}"));

      assertThat(driver.sync("item.json", "array.json", "others.json"))
          .containsExactlyInAnyOrder("item.json failed", "array.json failed", "others.json loaded");
    }

    assertThat(rig.reason("item.json")).contains("row 1", "one of its items");
    assertThat(rig.reason("array.json")).contains("row 1", "one of its items");
    assertThat(rig.cells("id", "_rescued_data"))
        .containsExactlyInAnyOrder("1|null", "2|null", "3|null", "4|{\"_withheld\":[\"gone\"]}");
  }

  @Test
  void rescuedValuesFollowTheirColumnsIntoTheResult() throws IOException {
    rig.with("schemaHints", "items ARRAY<STRUCT<n: BIGINT>>, pin BIGINT");
    try (Driver driver =
        driver("SELECT i.n AS id, hash(pin) AS h FROM source LATERAL VIEW explode(items) AS i")) {
      driver.load(
          "a.json", json("{'items':[{'n':1},{'n':'two'}]}", "{'items':[{'n':3}],'pin':'x'}"));
    }

    assertThat(rig.cells("id", "_rescued_data"))
        .containsExactlyInAnyOrder(
            "1|null", "null|{\"id\":\"two\"}", "3|{\"_withheld\":[\"pin\"]}");
  }

  @Test
  void anEmptyCellTooManyFailsAFileWithAHiddenColumnUnlessItsRowsArePadded() throws IOException {
    String header = "id,name,email,note\n";
    String shifted = "7,Doe, John,j@x.org,\n";
    try (Driver driver = driver("SELECT * EXCEPT (email) FROM source")) {
      driver.load("padded.csv", header + "1,Al,a@x.org,x,\n2,Bo,b@x.org,y,\n");
      rig.zone.put("among.csv", header + "3,Cy,c@x.org,z\n" + shifted);
      rig.zone.put("alone.csv", header + shifted);

      assertThat(driver.sync("among.csv", "alone.csv"))
          .containsExactlyInAnyOrder("among.csv failed", "alone.csv failed");
    }

    assertThat(rig.reason("among.csv")).contains("row 2", "more or fewer cells");
    assertThat(rig.cells("id", "note")).containsExactlyInAnyOrder("1|x", "2|y");
  }

  @Test
  void rowNumbersCountFromTheStartOfAGrownOrLargeFile() throws IOException {
    String query =
        "SELECT _row_number AS n, _file_path AS p, unix_millis(_file_modified_at) AS at, id FROM source WHERE id <> 'skip'";
    try (Driver driver = driver(query)) {
      driver.load("a.csv", "id,pad\na,\nskip,\n");
      rig.zone.append("a.csv", "\nb,\n");
      driver.sync("a.csv");
      driver.load(
          "large.csv", "id,pad\n" + ("skip," + "x".repeat(4_000) + "\n").repeat(9_000) + "c,\n");
    }

    assertThat(rig.cells("id", "n")).containsExactlyInAnyOrder("a|1", "b|3", "c|9001");
    long modified = Files.getLastModifiedTime(Path.of(rig.zone.path("large.csv"))).toMillis();
    assertThat(rig.cells("p", "at")).contains(rig.zone.path("large.csv") + "|" + modified);
  }

  @Test
  void aFileReadInPartsLandsWholeAndARowThatFailsItHasItsTrueNumber() throws IOException {
    String padding = json("{'n':-1,'pad':'" + "x".repeat(4_000) + "'}").repeat(5_000);
    try (Driver driver = driver("SELECT 10 div n AS id, uuid() AS u FROM source WHERE n >= 0")) {
      driver.load("a.json", json("{'n':1}") + padding + json("{'n':2}") + padding);
      driver.load("b.json", padding + json("{'n':0}"));
    }

    assertThat(rig.tableIds()).containsExactlyInAnyOrder(10, 5);
    assertThat(rig.cells("u")).doesNotHaveDuplicates();
    assertThat(rig.reason("b.json")).contains("row 5001:");
  }

  @Test
  void keysSequenceAndDeletionsAreOnTheResultsColumns() throws IOException {
    rig.with("mergeKeys", "k").with("sequenceBy", "lsn").with("deleteWhen", "gone");
    try (Driver driver =
        driver(
            "SELECT coalesce(after.k, before.k) AS k, after.id, meta.lsn, op = 'd' AS gone FROM source WHERE op <> 'm'")) {
      driver.load(
          "a.json",
          json(
              "{'op':'c','after':{'k':1,'id':1},'meta':{'lsn':1}}",
              "{'op':'m'}",
              "{'op':'c','after':{'k':2,'id':2},'meta':{'lsn':2}}"));
      driver.load(
          "b.json",
          json(
              "{'op':'d','before':{'k':2},'meta':{'lsn':5}}",
              "{'op':'u','after':{'k':1,'id':3},'meta':{'lsn':4}}"));
      driver.load("late.json", json("{'op':'u','after':{'k':2,'id':4},'meta':{'lsn':3}}"));
    }

    assertThat(rig.cells("k", "id")).containsExactly("1|3");
  }
}
