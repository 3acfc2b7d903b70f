package io.kelpline.cli.http;

import static io.kelpline.cli.http.WatchedPipeline.BROKEN;
import static io.kelpline.cli.http.WatchedPipeline.LIKE_HTML;
import static io.kelpline.cli.http.Web.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Status;
import io.kelpline.cli.Cli;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Units;
import io.kelpline.testkit.LandingZone;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real pipeline on a local folder, as an operator sees it in browsers that are set to Nepal. */
class DashboardTest {
  @TempDir static Path folder;
  private static WatchedPipeline pipeline;
  private static LandingZone zone;

  private Page page;

  @BeforeAll
  static void start() throws IOException {
    zone = LandingZone.folder(folder.resolve("harbour"));
    Map<String, String> options =
        Map.of("quietPeriod", "0", "completion", "auto,job=marker", "exclude", "*.bak");
    pipeline = new WatchedPipeline(folder, zone, options, stopped -> {});
  }

  @AfterAll
  static void stop() throws IOException {
    pipeline.close();
  }

  @BeforeEach
  void open() throws Exception {
    page = Page.at(pipeline.url);
  }

  @AfterEach
  void close() {
    page.close();
  }

  @Test
  void theLastLatencyStaysWithItsAgeAndTheKeysReadPastValues() throws Exception {
    pipeline.land();
    page.showsTile("File to table, p99", "[\\d.]+ m?s [1-5]\\d(\\.\\d)? s ago");
    page.showsMatch("#p50 li", "total[\\d.]+ m?s\nnotify\\d.*\nqueue\\d.*\nread\\d.*\ncommit\\d.*");

    page.each(
        browser -> {
          browser.press("#throughput", Browser.HOME, Browser.RIGHT, Browser.RIGHT, Browser.LEFT);
          long second = Web.json(pipeline.url + "api/live").at("/points/1/at").asLong();
          String when = "At " + Units.inUtc(Instant.ofEpochMilli(second));
          assertThat(browser.text("#throughput p")).isEqualTo(when);
          assertThat(browser.evaluate("document.activeElement.ariaValueText").asText())
              .matches(when + ", files [\\d.]+, rows [\\d.]+");
          browser.press("#throughput", Browser.END);
          assertThat(browser.text("#throughput p")).startsWith("Latest");
          assertThat(
                  browser
                      .evaluate(
                          "Chart.getChart(document.querySelector('#p99 canvas')).data.datasets.filter(line => line.data.some(point => point.y)).length")
                      .asInt())
              .isEqualTo(5);
        });
    page.hasNoComplaint();
  }

  @Test
  void everyTimeIsInUtcAndSaysSo() throws Exception {
    FileRecord orders = pipeline.ledger().latest(zone.path("early/Orders.json")).orElseThrow();

    page.search("early/Orders.json", Units.inUtc(orders.times().committedAt()));

    page.each(
        browser -> {
          assertThat(browser.evaluate("new Date().getTimezoneOffset()").asInt()).isEqualTo(-345);
          assertThat(browser.text("body")).doesNotContainPattern("\\d\\d:\\d\\d:\\d\\d(?! UTC)");
          assertThat(
                  browser.evaluate(
                      "Chart.getChart(document.querySelector('#backlog canvas')).scales.x.ticks.map(tick => tick.label)"))
              .isNotEmpty()
              .allMatch(label -> label.asText().endsWith(" UTC"));
        });
  }

  @Test
  void failedFilesAreCountedAsTheyAreNowAndACutListSaysOfHowMany() throws Exception {
    page.showsTile("Files failed", "3");
    page.shows("#failed-note", "3 failed");

    IntStream.range(0, 100).forEach(i -> zone.put("bad/%d.json".formatted(i), BROKEN));
    page.showsTile("Files failed", "103");
    page.shows("#failed-note", "These are 100 of the 103");
    assertThat(pasteFromPage("#failed-note", "--status").out())
        .contains("bad/0.json", "bad/99.json", "cut-1.json");

    zone.put("bad/0.json", "{\"id\":4}\n");
    IntStream.range(1, 100).forEach(i -> zone.delete("bad/%d.json".formatted(i)));
    page.showsTile("Files failed", "3");
    page.lacks("#failed, #failed-note, #counts", "bad/", "These are", "103", "100 ");
    assertThat(pipeline.command("status", "--output", "json").field("failed")).containsExactly("3");
  }

  @Test
  void aCommandInAReasonCanBePastedAndDecidesForThatFileAlone() throws Exception {
    for (String name : List.of("it's `[1]*`.json", "other.json")) {
      pipeline.record(name, "{\"id\":11}\n{\"id\":22}\n");
      pipeline.record(name, "{\"id\":11}\n{\"id\":333}\n");
    }
    page.showsTile("Files held", "2");

    assertThat(pasteFromPage("#failed", "--as replace").exit()).isZero();
    page.showsTile("Files held", "1");
    page.lacks("#failed", "it's");

    assertThat(pasteFromPage("#failed-note", "--as append").exit()).isZero();
    page.showsTile("Files held", "");
  }

  @Test
  void everyStatusHasAnExplanation() throws Exception {
    pipeline.record("nothing.json", "\n");

    page.search("nothing.json", "empty", "holds no row");
    page.each(browser -> browser.click("summary"));
    page.shows(
        "#statuses dt", Stream.of(Status.values()).map(Option::spelling).toArray(String[]::new));
    assertThat(pipeline.command("files", "--path", "nothing.json").out()).contains("holds no row");
  }

  @Test
  void aLoadedFileIsFoundInEverySpelling() throws Exception {
    String path = zone.path("early/Orders.json");
    Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of(zone.source().path()));
    for (String spelling :
        List.of(
            "./early/Orders.json",
            "early//Orders.json",
            "file://" + path,
            " early/Orders.json ",
            link + "/early/Orders.json")) {
      page.search(spelling, path, "2 rows in table version");
      assertThat(pipeline.command("files", "--path", spelling, "--output", "json").field("path"))
          .as(spelling)
          .containsExactly(path);
    }
    assertThat(pipeline.command("reload", "--path", "./early/Orders.json", "--dry-run").out())
        .contains(path);
  }

  @Test
  void aPartOfANameFindsFilesThatWaitOrAreStagedAndTheAnswerFollowsThem() throws Exception {
    zone.put("job/done/tides-1.json", "{\"id\":5}\n");
    zone.put("tides-2.json.part", "{\"id\":6}\n");
    zone.put("tides-3.json", BROKEN);

    page.search(
        "TIDES",
        "tides-1.json",
        "waiting",
        "_SUCCESS",
        "tides-2.json.part",
        "ends with “.part”",
        "failed");
    page.showsTile("Files waiting", "1");
    assertThat(pipeline.command("files", "--path", "tides").err())
        .contains(
            "tides-1.json is waiting",
            "_SUCCESS",
            "tides-2.json.part never loads",
            "The history has " + zone.path("tides-3.json"));

    zone.put("job/done/_SUCCESS", "");
    zone.rename("tides-2.json.part", "tides-2.json");
    zone.put("tides-3.json", "{\"id\":7}\n");
    page.showsJust("#found .badge", "loaded\nloaded\nloaded");
    page.showsTile("Files waiting", "0");
  }

  @Test
  void filesThatLeaveWithTheirFolderWaitNoLonger() throws Exception {
    zone.put("job/aborted/part-0.json", "{\"id\":5}\n");
    page.showsTile("Files waiting", "1");

    Files.move(Path.of(zone.path("job/aborted")), folder.resolve("aborted"));

    page.showsTile("Files waiting", "0");
  }

  @Test
  void aRenamedFileNamesTheVersionAndThePathThatHaveItsRows() throws Exception {
    FileRecord loaded = pipeline.record("before.json", "{\"id\":8}\n");
    pipeline.land();
    zone.rename("before.json", "between.json");
    eventually(() -> assertThat(pipeline.ledger().latest(zone.path("between.json"))).isPresent());
    zone.rename("between.json", "after.json");

    page.search(
        "after.json",
        "1 row in table version %d\n".formatted(loaded.tableVersion()),
        "_file_path " + loaded.path());
    Cli.Result listed = pipeline.command("files", "--path", "after.json", "--output", "json");
    assertThat(listed.field("table_version")).containsExactly("" + loaded.tableVersion());
    assertThat(listed.field("rows_path")).containsExactly(loaded.path());
  }

  @Test
  void aFileThatNeverLoadsIsGivenTheOneRuleAndTheWayOut() throws Exception {
    Files.createSymbolicLink(
        Path.of(zone.path("linked.json")), Path.of(zone.path("early/Orders.json")));
    zone.put("_temporary/part.json", "{}");
    zone.put("old.bak", "{}");
    Map<String, String> rules =
        Map.of(
            "linked.json",
                "it is a symbolic link, which Kelpline never follows. Put the file itself there, or a hard link to it",
            "early/notes.json.tmp",
                "its name ends with “.tmp”, which marks it as unfinished. Rename it once it is complete",
            "_temporary/part.json",
                "the name of its folder _temporary starts with “_”, which marks it as hidden or unfinished. Move it out of that folder, or rename the folder, once it is complete",
            "old.bak", "it matches the option exclude. Rename it, or change that option");

    for (Map.Entry<String, String> rule : rules.entrySet()) {
      page.submit("#query", rule.getKey());
      page.showsJust("#found .reason", rule.getValue());
      assertThat(pipeline.command("files", "--path", rule.getKey()).err())
          .isEqualTo("%s never loads: %s.\n", zone.path(rule.getKey()), rule.getValue());
    }
  }

  @Test
  void whatMatchesNothingBelowSourceIsSaidToMatchNothing() throws Exception {
    page.search("harbour", "No known name below SOURCE contains “harbour”.");
    page.showsJust("#found", "");
    page.search("./<b>lost.json", "There is no file at " + zone.path("<b>lost.json"));
    page.search("../state/journal", "is outside SOURCE");
  }

  @Test
  void namesStayTextAndNothingIsCutOffOnAPhone() throws Exception {
    pipeline.record("w".repeat(200) + ".json", "{\"id\":9}\n");
    page.search("<img", LIKE_HTML, "failed");
    page.shows("#failed", LIKE_HTML);
    page.each(
        browser ->
            assertThat(
                    browser
                        .evaluate("document.title + document.querySelectorAll('main img').length")
                        .asText())
                .isEqualTo("Kelpline0"));

    zone.rename("w".repeat(200) + ".json", "`kelpline sql`.json");
    page.search("wwww", "renamed to", "`kelpline sql`");
    page.showsJust("#found code", "");
    page.fitsAPhone();
    page.hasNoComplaint();
  }

  @Test
  void underAnotherHostNameItAsksForTheTokenAndPutsItInNoAddress() throws Exception {
    page.open(pipeline.url.replace("127.0.0.1", Browser.OTHER_NAME));
    page.shows("#locked", "Names are hidden");
    page.each(
        browser ->
            assertThat(browser.evaluate("document.body.outerHTML").asText())
                .doesNotContain(folder.toString()));

    page.submit("#token", WatchedPipeline.TOKEN);

    page.shows("#failed", LIKE_HTML);
    page.each(
        browser ->
            assertThat(
                    browser.evaluate(
                        "[location.href, ...performance.getEntriesByType('resource').map(r => r.name)]"))
                .hasSizeGreaterThan(5)
                .allSatisfy(
                    url ->
                        assertThat(url.asText())
                            .startsWith("http://" + Browser.OTHER_NAME)
                            .doesNotContain(WatchedPipeline.TOKEN)));
    page.hasNoComplaint();
  }

  @Test
  void aSearchWithoutKelplineSaysSoInPlainWordsAndGoesOnByItself() throws Exception {
    StatusServer first = serve(0, "old");
    int port = URI.create(first.url()).getPort();
    try (first;
        var proxy = new Nginx(folder, first.url())) {
      page.each(
          browser ->
              browser.open(
                  browser.toString().equals("Firefox")
                      ? proxy.url()
                      : first.url().replace("127.0.0.1", Browser.OTHER_NAME)));
      page.submit("#token", "old");
      page.shows("#failed", LIKE_HTML);

      first.close();
      page.search("orders", "Kelpline does not answer.");
      page.shows("#failed-error", "Kelpline does not answer.");
      page.lacks("body", "fetch", "NetworkError", "<html>", "nginx");

      try (var unused = serve(port, "new")) {
        page.shows("#token-error", "no longer accepted");
        page.submit("#token", "new");
        page.shows("#found", "early/Orders.json");
        page.lacks("body", "does not answer", "token");
      }
    }
  }

  /** One more endpoint of the pipeline. It has no metrics, since latencies have only one reader. */
  private static StatusServer serve(int port, String token) {
    return new StatusServer(
        new Endpoint("127.0.0.1", port, Optional.of(token)),
        new Metrics(),
        pipeline.service,
        pipeline.service.roster());
  }

  /** Runs the first command in a part of the page that has these words, as a shell would. */
  private Cli.Result pasteFromPage(String part, String words) throws Exception {
    Set<String> commands = ConcurrentHashMap.newKeySet();
    page.eventually(
        browser -> {
          Optional<String> found =
              browser.text(part + " code").lines().filter(line -> line.contains(words)).findFirst();
          assertThat(found).isPresent();
          commands.add(found.get());
        });
    return Cli.paste(Iterables.getOnlyElement(commands));
  }
}
