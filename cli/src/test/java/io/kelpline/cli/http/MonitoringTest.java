package io.kelpline.cli.http;

import static io.kelpline.cli.http.Program.CHECKOUT;
import static io.kelpline.cli.http.Web.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.kelpline.checkpoint.LocalCheckpointStorage;
import io.kelpline.engine.operate.Advice;
import io.kelpline.engine.operate.History;
import io.kelpline.engine.operate.Request;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One real pipeline, as Prometheus and the dashboard's requests see it. */
class MonitoringTest {
  private static final String GRAFANA = "helm/files/grafana-dashboard.json";

  @TempDir static Path shared;
  private static WatchedPipeline pipeline;

  @TempDir Path folder;

  @BeforeAll
  static void start() throws IOException {
    pipeline = new WatchedPipeline(shared);
    eventually(() -> assertThat(pipeline.metric("kelpline_scans_total")).isPositive());
  }

  @AfterAll
  static void stop() throws IOException {
    pipeline.close();
  }

  @Test
  void everyPanelHasDataOnARealPrometheusAndFailedFilesFireTheirAlert() throws Exception {
    Path config =
        Files.writeString(
            folder.resolve("prometheus.yaml"),
            """
            global: {scrape_interval: 500ms, evaluation_interval: 1s}
            rule_files: ['%s']
            scrape_configs: [{job_name: orders, static_configs: [{targets: ['%s']}]}]
            """
                .formatted(
                    CHECKOUT.resolve(AlertRulesTest.RULES),
                    URI.create(pipeline.url).getAuthority()));
    try (var prometheus =
        new Program(
            folder,
            "prometheus",
            "--config.file=" + config,
            "--storage.tsdb.path=" + folder.resolve("data"),
            "--web.listen-address=127.0.0.1:0")) {
      String api = prometheus.url("address=127\\.0\\.0\\.1:([1-9]\\d*)\\s") + "api/v1/query?query=";
      eventually(() -> assertThat(Web.json(api + "kelpline_ready").at("/data/result")).hasSize(1));
      pipeline.land();

      List<String> queries =
          Web.JSON.readTree(CHECKOUT.resolve(GRAFANA).toFile()).findValuesAsText("expr");
      assertThat(queries).hasSizeGreaterThan(20);
      for (String query : queries) {
        String filled =
            query
                .replace("$job", "orders")
                .replace("$pipeline", ".*")
                .replaceAll("\\$__(rate_interval|range)", "5m");
        eventually(
            () ->
                assertThat(Web.json(api + Web.encode(filled)).at("/data/result"))
                    .as(filled)
                    .isNotEmpty()
                    .allSatisfy(
                        series -> assertThat(series.at("/value/1").asText()).matches("[\\d.e-]+")));
      }
      eventually(
          () ->
              assertThat(Web.json(api + "ALERTS").findValuesAsText("alertname"))
                  .containsExactly("KelplineFilesFailed"));
    }
  }

  @Test
  void promtoolFindsNothingWrongWithTheMetrics() throws Exception {
    assertThat(Program.run(pipeline.metrics(), "promtool", "check", "metrics")).isEmpty();
  }

  @Test
  void noLabelHoldsAPathAndTheDocsAndRulesNameTheRealMetrics() throws Exception {
    pipeline.land();
    List<String> names =
        pipeline
            .metrics()
            .lines()
            .filter(line -> line.startsWith("# TYPE "))
            .map(line -> line.split(" ", -1)[2])
            .toList();
    pipeline
        .service
        .metrics()
        .forEach(
            (series, metric) ->
                assertThat(series.labels()).allMatch(label -> label.matches("[a-z_]+")));

    assertThat(AlertRulesTest.find("\\| `(kelpline_\\w+)", "docs/monitoring.md"))
        .hasSameElementsAs(names);
    for (String file : List.of(AlertRulesTest.RULES, GRAFANA, "docs/runbook.md")) {
      assertThat(AlertRulesTest.find("(kelpline_\\w+?)(_bucket|_count)?\\b", file))
          .isSubsetOf(names);
    }
  }

  @Test
  void aReloadCountsItsRowsButNeitherAsLateNorAsFoundByAScan() throws Exception {
    double rows = pipeline.metric("kelpline_rows_total");
    double timed = pipeline.metric("kelpline_latency_seconds_count{found_by=\"scan\"");
    double found = pipeline.metric("kelpline_files_found_by_scan_total");
    var storage = new LocalCheckpointStorage(Path.of(pipeline.spec.checkpoint().path()));

    Request.of(Request.Kind.RELOAD, "Orders.json", Instant.EPOCH).submit(storage);
    eventually(() -> assertThat(Request.waiting(storage)).isEmpty());

    assertThat(pipeline.metric("kelpline_rows_total")).isEqualTo(rows + 2);
    assertThat(pipeline.metric("kelpline_latency_seconds_count{found_by=\"scan\""))
        .isEqualTo(timed);
    assertThat(pipeline.metric("kelpline_files_found_by_scan_total")).isEqualTo(found);
  }

  @Test
  void aSearchGoesThroughTheLedgerInBoundedSteps() {
    List<String> found = new ArrayList<>();

    for (String after = ""; after != null; ) {
      JsonNode answer = new FileSearch(pipeline.spec, history(), "CUT-").inHistory(after, 1);
      assertThat(answer.get("checked").asInt()).isOne();
      found.addAll(answer.findValuesAsText("path"));
      after = answer.get("next").textValue();
    }

    assertThat(found)
        .containsExactly(
            pipeline.zone.path("early/cut-1.json"), pipeline.zone.path("early/cut-2.json"));
  }

  private static History history() {
    return new History(pipeline.ledger(), new Advice(List.of("/table")));
  }
}
