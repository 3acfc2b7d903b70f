package io.kelpline.cli.http;

import static io.kelpline.cli.http.Web.get;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.core.Wait;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The endpoint of a process with several pipelines, some of them in trouble. */
class TroubledPipelinesTest {
  private static final String[] PROXIED = {"X-Forwarded-For", "192.0.2.7"};

  private static final String SINCE = " since 2026-05-01 08:00:00 UTC.\n";

  private final Metrics metrics = new Metrics();
  private final FaultyPipeline shared = new FaultyPipeline(Metrics.LONE, null);
  private final List<FaultyPipeline> pipelines = new CopyOnWriteArrayList<>();
  private final StatusServer server =
      new StatusServer(
          new Endpoint("127.0.0.1", 0, Optional.empty()),
          metrics,
          shared,
          FaultyPipeline.job(pipelines, "The folder 'private one' has no table."));
  private final String url = server.url();

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void aProbeFailsForPipelinesOnlyIfItDoesForAll() throws Exception {
    assertThat(probes()).as("with no table yet").isEqualTo("ok\nready\n");
    FaultyPipeline last = add("last");
    FaultyPipeline stuck = add("stuck");
    stuck.stuck = true;
    stuck.waitingFor = FaultyPipeline.waiting("its table");
    add("broken").problem = Optional.of("It has no table.");
    add("suspended").suspended = true;
    assertThat(probes()).isEqualTo("ok\nready\n");

    last.waitingFor = FaultyPipeline.waiting("the store");
    assertThat(probes())
        .isEqualTo("ok\nwaiting for the store" + SINCE + "waiting for its table" + SINCE);

    last.stuck = true;
    assertThat(probes()).startsWith("stopped\n");

    pipelines.removeAll(List.of(last, stuck));
    assertThat(probes()).isEqualTo("ok\nwaiting for a pipeline that can run" + SINCE);
  }

  @Test
  void aSharedPartFailsTheProbesOfHealthyPipelines() throws Exception {
    add("fine");
    shared.stuck = true;
    shared.waitingFor = FaultyPipeline.waiting("Spark to start");

    assertThat(probes()).isEqualTo("stopped\nwaiting for Spark to start" + SINCE);
  }

  @Test
  void eachPipelineHasItsGaugesUnderAnyNameUntilItGoes() throws Exception {
    FaultyPipeline odd = add("a\"b\\c\nø");
    odd.waitingFor = FaultyPipeline.waiting("the store");
    add("stuck").stuck = true;
    add("suspended").suspended = true;
    String text = get(url + "metrics").body();

    assertThat(text)
        .contains(
            "kelpline_pipeline_up{pipeline=\"a\\\"b\\\\c\\nø\",} 1.0",
            "kelpline_pipeline_ready{pipeline=\"a\\\"b\\\\c\\nø\",} 0.0",
            "kelpline_pipeline_up{pipeline=\"stuck\",} 0.0",
            "kelpline_pipelines 2.0",
            "kelpline_refused_folders 1.0")
        .doesNotContain("suspended", "private");
    assertThat(Program.run(text, "promtool", "check", "metrics")).isEmpty();

    pipelines.remove(odd);
    assertThat(get(url + "metrics").body()).doesNotContain("ø");
    assertThat(get(url + "api/live?pipeline=" + Web.encode(odd.name())).statusCode())
        .isEqualTo(404);
  }

  @Test
  void theOverviewIsWorstFirstAndHealthyTablesKeepTheirPlaces() throws Exception {
    add("a-suspended").suspended = true;
    gauge(add("c-prompt"), "longest_total_wait_seconds", 1.9);
    add("B-idle");
    gauge(add("d-behind"), "longest_total_wait_seconds", 5);
    gauge(add("e-far-behind"), "longest_total_wait_seconds", 500);
    gauge(add("f-held"), "held_files", 1);
    add("g-waiting").waitingFor = FaultyPipeline.waiting("the store");
    add("h-stuck").stuck = true;
    add("i-broken").problem = Optional.of("It has no table.");

    assertThat(Web.json(url + "api/pipelines").findValuesAsText("name"))
        .containsExactly(
            "i-broken",
            "h-stuck",
            "g-waiting",
            "f-held",
            "e-far-behind",
            "d-behind",
            "B-idle",
            "c-prompt",
            "a-suspended");
  }

  @Test
  void aStrangerSeesTheStatesButNoReasonOrFolder() throws Exception {
    add("broken").problem = Optional.of("The column private is missing.");
    add("waiting").waitingFor =
        List.of(new Wait("a way to list the folder", FaultyPipeline.SINCE, "It is /in/private."));

    for (String path :
        List.of("api/pipelines", "api/live?pipeline=broken", "api/live?pipeline=waiting")) {
      assertThat(get(url + path).body()).contains("private");
      assertThat(get(url + path, PROXIED).body()).contains("\"state\"").doesNotContain("private");
    }
    assertThat(get(url + "api/pipelines", PROXIED).body())
        .contains("stopped", "a way to list the folder since", "\"refused_count\":1");
    assertThat(get(url + "api/failed?pipeline=waiting", PROXIED).statusCode()).isEqualTo(401);
  }

  @Test
  void aBrowserListsAHundredTablesWorstFirstAndFollowsThem() throws Exception {
    String likeHtml = "<img src=x> & #1";
    IntStream.range(0, 97).forEach(number -> add("table-%02d".formatted(number)));
    add("resting").suspended = true;
    gauge(add("with-held"), "held_files", 7);
    FaultyPipeline broken = add(likeHtml);
    broken.problem = Optional.of("The column <b>id</b> is missing.");

    try (var page = Page.at(url)) {
      page.eventually(
          browser ->
              assertThat(browser.text("#tables .name").lines())
                  .hasSize(100)
                  .startsWith(likeHtml, "with-held", "table-00")
                  .endsWith("resting"));
      page.shows("#tables .state", broken.problem.orElseThrow());
      page.showsJust("#tables .held", "7");
      page.showsTile("Tables", "100");
      page.showsTile("Need a look", "3");
      page.shows("#refused", "private one");

      pipelines.get(59).stuck = true;
      page.submit("#filter", "Table-5");
      page.eventually(
          browser ->
              assertThat(browser.text("#tables .name").lines()).hasSize(10).startsWith("table-59"));

      page.submit("#filter", "img");
      page.fitsAPhone();
      page.each(browser -> browser.click("#tables .name a"));
      page.shows("#problem", "<b>id</b>", "Not running since 2026-05-01 08:00:00 UTC");
      page.showsJust("#name, #state, #tables, #tiles", likeHtml + "\nNot running");
      page.hasNoComplaint();
    }
  }

  @Test
  void aTablesRowAndItsOwnPageAlsoSayWhatTheSharedPartsWaitFor() throws Exception {
    add("fine");
    shared.waitingFor = FaultyPipeline.waiting("Spark to start");

    assertThat(Web.json(url + "api/live?pipeline=fine").get("why").asText() + "\n")
        .isEqualTo("Waiting for Spark to start" + SINCE);
    assertThat(Web.json(url + "api/pipelines").findValuesAsText("state"))
        .containsExactly("waiting");
  }

  private FaultyPipeline add(String name) {
    var pipeline = new FaultyPipeline(name, null);
    pipelines.add(pipeline);
    return pipeline;
  }

  private void gauge(ShownPipeline pipeline, String name, double value) {
    metrics.ofPipeline(pipeline.name()).gauge(Series.named(name, ""), () -> value);
  }

  private String probes() throws IOException, InterruptedException {
    return get(url + "healthz").body() + get(url + "readyz").body();
  }
}
