package io.kelpline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.kelpline.testkit.LandingZone;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands on a folder of tables, and on the same tables as a file's {@code pipelines:}. */
class SeveralTablesTest {
  @TempDir static Path folder;
  private static Path source;
  private static Path lake;
  private static Path yaml;

  @BeforeAll
  static void loadThreeTablesAndBreakOne() throws IOException {
    source = folder.resolve("in");
    lake = folder.resolve("the lake");
    LandingZone zone = LandingZone.folder(source);
    zone.put("clicks/a.csv", "id\n1\n2\n");
    zone.put("clicks/old/a.csv", "id\n3\n");
    zone.put("sales orders/a.json", "{\"id\": 1}\n");
    zone.put("sales orders/b.json.gz", "not a gzip");
    zone.put("stock/a.csv", "id\n1\n");
    zone.put("stock/b.csv", "id\n2\n");
    zone.put("torn/a.csv", "id\n1\n");
    Cli.Result first =
        Cli.run(
            "run",
            source,
            lake,
            "--once",
            "-otablePerFolder=true",
            "-oquietPeriod=0",
            "-oexclude=clicks/old",
            "-opathGlobFilter=clicks/**,stock/*,torn/*,fresh/*,*.json*,stray.csv");
    assertThat(first.exit()).as(first.err()).isEqualTo(3);
    Files.writeString(lake.resolve("torn/_kelpline/pipeline/identity.json"), "{");
    zone.put("fresh/a.csv", "id\n1\n");
    zone.put("what?/a.csv", "id\n1\n");
    zone.put("stray.csv", "id\n1\n");
    yaml =
        Files.writeString(
            folder.resolve("all.yaml"),
            """
            source: %s
            pipelines:
              clicks: {folder: clicks, table: %2$s/clicks, suspended: true}
              sales: {folder: sales orders, table: %2$s/sales orders}
              gone: {folder: nowhere, table: %2$s/gone}
              typo: {folder: fresh, table: %2$s/fresh, options: {fromat: csv}}
            """
                .formatted(source, lake));
  }

  private static List<String> states(Cli.Result status) {
    return status.json().stream()
        .map(row -> row.get("pipeline").asText() + ": " + row.get("state").asText())
        .toList();
  }

  @Test
  void statusListsEveryFolderWorstFirstAndABrokenTableHidesNoOther() {
    Cli.Result status = Cli.run("status", lake, "--output", "json");

    assertThat(status.exit()).isEqualTo(3);
    assertThat(states(status))
        .containsExactly(
            "torn: error",
            ": refused",
            "what?: refused",
            "sales orders: failed",
            "fresh: new",
            "clicks: ok",
            "stock: ok");
    List<JsonNode> rows = status.json();
    assertThat(rows.get(1).get("problem").asText()).contains("stray.csv");
    assertThat(rows.get(2).get("problem").asText()).contains("Rename it");
    assertThat(rows.get(5).get("loaded").asInt()).isEqualTo(1);
    assertThat(Cli.run("status", lake, "--output", "csv").out().lines()).hasSize(8);
  }

  @Test
  void statusOfAFileShowsAMisconfiguredPipelineBesideTheOthers() {
    Cli.Result status = Cli.run("status", "-c", yaml, "--output", "json");

    assertThat(states(status))
        .containsExactly("gone: error", "typo: error", "sales: failed", "clicks: suspended");
    assertThat(status.field("problem").get(0)).contains("nowhere is gone");
    assertThat(status.field("problem").get(1)).contains("Did you mean format?");
  }

  @Test
  void aSuggestedCommandCanBePasted() throws Exception {
    for (Cli.Result status : List.of(Cli.run("status", lake), Cli.run("status", "-c", yaml))) {
      String suggested = status.err().strip().replace("For the reasons: ", "");

      assertThat(Cli.paste(suggested).out()).contains("b.json.gz").doesNotContain("a.json");
    }
  }

  @Test
  void aCommandWorksOnThePipelineThatItNames() {
    assertThat(Cli.run("status", lake, "--pipeline", "clicks").out())
        .contains(lake.resolve("clicks").toString(), "exclude=clicks/old")
        .doesNotContain("inFolderOfTables");
    assertThat(Cli.run("files", lake.resolve("clicks"), "-c", yaml).out()).contains("clicks/a.csv");
    assertThat(Cli.run("retry", "-c", yaml, "--pipeline", "sales", "--dry-run").out())
        .contains("b.json.gz");
    assertThat(Cli.run("check", source, lake, "--pipeline", "fresh").out())
        .contains("fresh/a.csv", "to be made", "tablePerFolder");
    assertThat(
            Cli.run(
                    "sql",
                    "-c",
                    yaml,
                    "--pipeline=clicks",
                    "SELECT count(*) n FROM t",
                    "--output=json")
                .field("n"))
        .containsExactly("2");
  }

  @Test
  void aTablesOwnPathTakesTheGlobsOfAFileFromTheSourceOfAll() throws IOException {
    String text =
        "{source: '%s', table: '%s', options: {tablePerFolder: true, exclude: clicks/old}}";
    Path file = Files.writeString(folder.resolve("folders.yaml"), text.formatted(source, lake));

    Cli.Result audit = Cli.run("audit", lake.resolve("clicks"), "-c", file);

    assertThat(audit.exit()).as(audit.out() + audit.err()).isZero();
  }

  @Test
  void aRequestChangesOnlyTheTableThatItNames() {
    Cli.Result unload = Cli.run("unload", lake, "--pipeline=stock", "--path", "a.csv");
    Cli.Result retype = Cli.run("retype", lake, "--pipeline=stock", "id STRING");

    assertThat(unload.err()).contains("Unloaded 1 file", "--pipeline stock");
    assertThat(retype.exit()).as(retype.err()).isZero();
    String query = "SELECT concat(typeof(id), id) v FROM t";
    assertThat(Cli.run("sql", lake, "--pipeline=stock", query, "--output=json").field("v"))
        .containsExactly("string2");
    assertThat(Cli.run("reload", lake, "--pipeline=clicks", "--path=a.csv", "--dry-run").out())
        .contains("clicks/a.csv", "loaded");
  }

  @Test
  void theOptionsOfOneFoldersStartAreNotRememberedForAll() {
    Cli.Result one = Cli.run("run", source, lake, "--pipeline=stock", "--once", "-onullValue=NA");

    assertThat(one.exit()).as(one.err()).isZero();
    assertThat(Cli.run("check", source, lake, "--pipeline=clicks").out())
        .contains("clicks/old")
        .doesNotContain("nullValue");
  }

  @Test
  void aTableNamedByItsPathKeepsTheGlobsOfTheWholeSource() {
    assertThat(Cli.run("audit", lake.resolve("clicks")).err()).contains("agree");
  }

  @Test
  void aCommandThatIsNotToldWhichSaysWhichThereAre() {
    String folders = "The names are clicks, fresh, sales orders, stock, torn.";
    assertRefused(folders, "files", lake);
    assertRefused(folders, "unload", lake, "--path", "*");
    assertRefused(folders, "check", source, lake);
    assertRefused(folders, "audit", lake, "--pipeline", "click");
    assertRefused(folders, "check", source, lake, "--pipeline", "click");
    assertRefused("The names are clicks, sales, gone, typo.", "retype", "-c", yaml, "id STRING");
    assertRefused("Did you mean format?", "files", "-c", yaml, "--pipeline", "typo");
    assertRefused("nothing to choose from", "files", lake.resolve("clicks"), "--pipeline", "a");
    assertRefused("is suspended", "run", "-c", yaml, "--pipeline", "clicks", "--once");
  }

  @Test
  void aFolderOfTablesAndATableAreNeverTakenForEachOther() {
    assertRefused("is a folder of tables", "run", source, lake, "--once", "--reset=tablePerFolder");
    assertRefused(
        "is one table's", "check", source, lake.resolve("clicks"), "-otablePerFolder=true");
    assertRefused("are loaded from", "check", source.resolve("clicks"), lake);
  }

  private static void assertRefused(String message, Object... words) {
    Cli.Result result = Cli.run(words);
    assertThat(result.err()).contains(message);
    assertThat(result.exit()).isEqualTo(2);
  }
}
