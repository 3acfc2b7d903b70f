package io.kelpline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.kelpline.testkit.LandingZone;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One table's life through the commands, in order. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class CommandsTest {
  private static final String ODD_NAME = "=cmd|'; DROP TABLE t--\n\u001b[31m.csv";

  @TempDir static Path folder;
  static LandingZone zone;
  static Path table;
  static Path config;

  @BeforeAll
  static void writeFiles() throws IOException {
    zone = LandingZone.folder(folder.resolve("in"));
    table = folder.resolve("table");
    zone.put("a.csv", "id,city,price\n1,Oslo,10.50\n");
    zone.put(ODD_NAME, "id,city,price\n2,=1+1,-3\n");
    zone.put("latin.csv", "id,city\n3,Köln\n".getBytes(StandardCharsets.ISO_8859_1));
    zone.put("next.csv.tmp", "id\n9\n");
    config =
        Files.writeString(
            folder.resolve("pipeline.yaml"),
            """
            source: %s
            table: %s
            checkpoint: %s
            options:
              quietPeriod: 0
              cleanSource: off
              schemaHints: price DECIMAL(9,2)
              spark.sql.codegen.wholeStage: false
            """
                .formatted(zone.source(), table, folder.resolve("state")));
  }

  private static Cli.Result json(String command, Object... more) {
    return Cli.run(
        Stream.concat(Stream.of(command, "-c", config, "--output", "json"), Stream.of(more))
            .toArray());
  }

  @Test
  @Order(1)
  void checkPreviewsFilesAndSchemaAndChangesNothing() {
    List<String> lines =
        json("check").json().stream()
            .map(line -> line.get("name").asText() + " " + line.get("result").asText())
            .toList();

    assertThat(lines).contains(zone.path("a.csv") + " 1 row", "price decimal(9,2)", "city string");
    assertThat(lines).anyMatch(line -> line.startsWith(zone.path("latin.csv") + " failed"));
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("in", "pipeline.yaml");
  }

  @ParameterizedTest
  @Order(1)
  @CsvSource({
    "mergeKeys=id, deleteWhen=price < 0, 1 row",
    "mergeKeys=idd, deleteWhen=price < 0, 'failed: row 1 has no column idd, which mergeKeys names'",
    "mergeKeys=id, deleteWhen=op IS NULL, 'failed: deleteWhen names op'"
  })
  void checkTriesTheKeysOnEachFile(String keys, String condition, String result) {
    assertThat(json("check", "-o", keys, "-o", condition).json())
        .filteredOn(line -> line.get("name").asText().equals(zone.path("a.csv")))
        .singleElement()
        .satisfies(line -> assertThat(line.get("result").asText()).startsWith(result));
  }

  @Test
  @Order(2)
  void onceSumsUpAndExitsWith3WhenAFileFailed() {
    Cli.Result result = json("run", "--once");

    assertThat(result.exit()).isEqualTo(3);
    JsonNode summary = result.json().get(0);
    assertThat(Stream.of("loaded", "failed", "rows").map(field -> summary.get(field).asInt()))
        .containsExactly(2, 1, 2);
    assertThat(summary.at("/io/2/bytes_written").asLong()).isPositive();
  }

  @Test
  @Order(3)
  void sqlJoinsTableAndHistoryAndKeepsTextAsText() {
    Cli.Result result =
        Cli.run(
            "sql",
            "-c",
            config,
            "--output",
            "csv",
            "SELECT substring_index(path, '/', -1) AS name, city, price, rows FROM t JOIN files ON path = _file_path ORDER BY id");

    assertThat(result.out())
        .isEqualTo(
            "name,city,price,rows\na.csv,Oslo,10.50,1\n\"'" + ODD_NAME + "\",'=1+1,-3.00,1\n");
  }

  @Test
  @Order(3)
  void aWrongQueryIsOneSentence() {
    Cli.Result result = Cli.run("sql", table, "SELECT cty FROM t");

    assertThat(result.exit()).isEqualTo(2);
    assertThat(result.err()).hasLineCount(1).contains("`cty`", "`city`");
  }

  @Test
  @Order(3)
  void filesFiltersTheHistoryAndSaysWhyAPathIsNotThere() {
    assertThat(json("files", "--status", "failed").field("reason"))
        .singleElement()
        .asString()
        .contains("line 2", "encoding=");
    assertThat(json("files", "--path", "a.*").field("path")).containsExactly(zone.path("a.csv"));
    assertThat(json("files", "--path", "next.csv.tmp").err()).contains("ends with “.tmp”");
    assertThat(json("files", "--path", "never.csv").err()).contains("No known name", "never.csv");
    assertThat(json("files", "--path", "./never.csv").err()).contains("There is no file");
    assertThat(Cli.run("files", "-c", config).out()).hasLineCount(5).contains("\\n\\u001b[31m.csv");
    assertThat(Cli.run("files", table).err()).contains("--checkpoint");
  }

  @Test
  @Order(3)
  void filesShowsEachStageAndTheTableVersion() {
    assertThat(Cli.run("files", "-c", config, "--path", "a.csv").out())
        .containsPattern("table_version +notify_ms +queue_ms +read_ms +reason");
    long version = Long.parseLong(json("files", "--path", "a.csv").field("table_version").get(0));
    assertThat(Path.of(table.toString(), "_delta_log", "%020d.json".formatted(version)))
        .content()
        .contains("\"add\"", "a.csv");
  }

  @Test
  @Order(3)
  void sqlKeepsOffThePipelinesCluster() {
    assertThat(
            json("sql", "SELECT count(*) AS n FROM files", "-o", "spark.master=k8s://nowhere")
                .field("n"))
        .containsExactly("3");
  }

  @Test
  @Order(3)
  void outputThatCannotBeWrittenIsAFailure() {
    var full = new PrintWriter(new StringWriter());
    full.close();
    var err = new StringWriter();
    assertThat(Main.run(full, new PrintWriter(err, true), "files", "-c", config.toString()))
        .isOne();
    assertThat(err.toString()).contains("cut short");
  }

  @Test
  @Order(4)
  void retryAndReloadAreCarriedOutByTheNextRun() {
    assertThat(json("reload", "--path", "*", "--dry-run").field("action"))
        .containsExactly("reload", "reload");
    assertThat(json("reload", "--since", "2999-01-01").out()).isEmpty();
    assertThat(json("status").field("waiting_requests")).containsExactly("0");
    assertThat(json("retry").field("path")).containsExactly(zone.path("latin.csv"));
    assertThat(json("reload", "--path", "a.csv", "--since", "1h").exit()).isZero();

    assertThat(json("run", "--once", "-o", "encoding=windows-1252").field("loaded"))
        .containsExactly("2");
    JsonNode status = json("status").json().get(0);
    assertThat(
            Stream.of("loaded", "failed", "waiting_requests")
                .map(field -> status.get(field).asInt()))
        .containsExactly(3, 0, 0);
  }

  @Test
  @Order(5)
  void auditPassesUntilStoreOrTableDiffer() {
    assertThat(json("audit").exit()).isZero();

    zone.put("late.csv", "id\n4\n");
    assertThat(
            json("sql", "INSERT INTO delta.`%s` SELECT * FROM t WHERE id = 1".formatted(table))
                .exit())
        .isZero();
    Cli.Result result = json("audit");

    assertThat(result.exit()).isEqualTo(3);
    assertThat(result.field("problem"))
        .containsExactly(
            "the ledger counts 1 rows and the table has 2", "in the store, but not in the ledger");
  }

  @Test
  void theOptionReferenceIsCurrent() {
    assertThat(Cli.CHECKOUT.resolve("docs/options.md"))
        .as("./kelpline options > docs/options.md")
        .hasContent(Cli.run("options").out());
  }

  @Test
  void itNamesItsVersion() {
    assertThat(Cli.run("--version").out()).startsWith("kelpline ").hasLineCount(1);
  }

  @Test
  void completionKnowsCommandsAndFlags() {
    assertThat(Cli.run("completion").out()).contains("complete -F", "reload", "--dry-run");
  }
}
