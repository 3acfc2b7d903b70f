package io.kelpline.shipping;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What the chart renders, and what it refuses. */
class ChartTest {
  private static Manifests example;
  private static Manifests variants;

  @TempDir Path folder;
  @RegisterExtension final Processes processes = new Processes(() -> folder);
  private final Chart chart = new Chart(Chart.EXAMPLE, processes);

  @BeforeEach
  void renderOnce() throws Exception {
    if (variants == null) {
      example = chart.render();
      variants = chart.render(Chart.values("variants"));
    }
  }

  @Test
  void itPassesAStrictLint() throws Exception {
    assertThat(chart.lint()).contains("0 chart(s) failed");
  }

  @Test
  void podsAreRestricted() throws IOException {
    for (JsonNode pod :
        List.of(example.pod("notifier"), example.pod("orders"), example.executorPod("clicks"))) {
      JsonNode container = pod.at("/spec/containers/0");
      assertThat(pod.at("/spec/securityContext/runAsNonRoot").asBoolean()).isTrue();
      assertThat(container.at("/securityContext/readOnlyRootFilesystem").asBoolean()).isTrue();
      JsonNode temporary = Manifests.named(container.path("volumeMounts"), "spark-local-dir-tmp");
      assertThat(temporary.path("mountPath").asText()).isEqualTo("/tmp");
    }
  }

  @Test
  void eachProcessRunsOnceWithProbesAndALimitAndADriverHasTimeToStop() {
    assertThat(example.all("Deployment")).hasSize(3);
    for (JsonNode deployment : example.all("Deployment")) {
      JsonNode container = deployment.at("/spec/template/spec/containers/0");
      assertThat(deployment.at("/spec/strategy/type").asText()).isEqualTo("Recreate");
      assertThat(deployment.at("/spec/replicas").asInt()).isOne();
      assertThat(container.at("/livenessProbe/httpGet/path").asText()).isEqualTo("/healthz");
      assertThat(container.at("/readinessProbe/httpGet/path").asText()).isEqualTo("/readyz");
      assertThat(container.at("/resources/limits/memory").asText()).isNotEmpty();
    }
    assertThat(example.pod("orders").at("/spec/terminationGracePeriodSeconds").asInt())
        .isGreaterThan(60 + 40);
  }

  @Test
  void onlyADriverThatMakesPodsHasRightsAndOnlyToPods() throws Exception {
    Manifests inDriver = chart.render("--set=pipelines.clicks.executors.pods=0");

    assertThat(example.get("Role", "driver").findValues("resources")).hasToString("[[\"pods\"]]");
    assertThat(example.pod("clicks").at("/spec/serviceAccountName").asText())
        .isEqualTo("lake-kelpline-driver");
    for (JsonNode pod :
        List.of(
            example.pod("notifier"),
            example.pod("orders"),
            example.executorPod("clicks"),
            inDriver.pod("clicks"))) {
      assertThat(pod.at("/spec/serviceAccountName").asText()).isEqualTo("lake-kelpline");
      assertThat(pod.at("/spec/automountServiceAccountToken").asText()).isEqualTo("false");
    }
    assertThat(inDriver.all("Role")).isEmpty();
    assertThat(example.all("Secret")).isEmpty();
  }

  @Test
  void aChangedOptionRestartsOnlyItsPipeline() throws Exception {
    Manifests changed = chart.render("--set-string=pipelines.orders.options.sep=;");

    assertThat(changed.pod("orders")).isNotEqualTo(example.pod("orders"));
    assertThat(changed.pod("clicks")).isEqualTo(example.pod("clicks"));
    assertThat(changed.pod("notifier")).isEqualTo(example.pod("notifier"));
  }

  @Test
  void kelplineAcceptsTheExamplesFiles() throws IOException {
    ParsedConfig orders = parse(example.config("orders"));
    assertThat(orders.pipeline().source().path()).isEqualTo("/buckets/landing/orders");
    assertThat(orders.option("spark.master")).isEqualTo("local[2]");
    ParsedConfig clicks = parse(example.config("clicks"));
    assertThat(clicks.pipeline().table().path()).isEqualTo("/buckets/lake/clicks");
    assertThat(clicks.option("spark.authenticate")).isEqualTo("true");
    assertThat(clicks.option("spark.network.crypto.enabled")).isEqualTo("true");
    assertThat(parse(example.config("notifier")).option("completion"))
        .isEqualTo("clicks=marker,orders=auto");
  }

  @Test
  void aCatalogsSettingsReachOnlyTheDriversWithItsCredentialFromASecret() throws Exception {
    Manifests manifests = chart.render(Chart.values("catalog"));

    String variable = "KELPLINE_CATALOG_S3_SECRET_ACCESS_KEY";
    String config = manifests.config("orders");
    assertThat(config).contains("\"catalog.s3.secret-access-key\": \"${" + variable + "}\"");
    JsonNode env = manifests.pod("orders").at("/spec/containers/0/env");
    assertThat(Manifests.named(env, variable).at("/valueFrom/secretKeyRef"))
        .hasToString("{\"key\":\"secretKey\",\"name\":\"lake\"}");
    ParsedConfig orders = parse(config.replace("${" + variable + "}", "filled in"));
    assertThat(orders.pipeline().table()).hasToString("iceberg:sales.orders");
    assertThat(orders.option("catalog.prefix")).isEqualTo("lake");
    assertThat(manifests.config("notifier") + manifests.pod("notifier"))
        .doesNotContainIgnoringCase("catalog");
  }

  @Test
  void usersTextReachesKelplineUnchanged() throws IOException {
    String odd = "på vei/#1: $(id) {{ .Release.Name }}";
    ParsedConfig seven = parse(variants.config("7"));
    assertThat(seven.pipeline().source().path()).isEqualTo("/buckets/landing/" + odd);
    assertThat(seven.pipeline().table()).hasToString("/data/it's here");
    assertThat(seven.pipeline().checkpoint()).hasToString("s3a://state/seven");
    Map.of(
            "nullValue", "<no value> \" \\ ${HOME}\n---\ntable: /tmp",
            "sep", "\t",
            "cleanSource", "off",
            "maxFilesPerTrigger", "1000000",
            "compression", "none",
            "filerJwtReadSecret", "a \"secret\": #1")
        .forEach((name, value) -> assertThat(seven.option(name)).as(name).isEqualTo(value));
    assertThat(parse(variants.config("notifier")).option("completion"))
        .isEqualTo("clicks=marker,clicks/day=1/live=auto,orders=auto," + odd + "=auto");
    JsonNode labels = variants.pod("7").at("/metadata/labels");
    assertThat(labels.path("kelpline.io/pipeline").textValue()).isEqualTo("7");
    assertThat(labels.path("team").textValue()).isEqualTo("007");
    assertThat(labels.path("app.kubernetes.io/component").textValue()).isEqualTo("driver");
  }

  @Test
  void aSuspendedPipelineHasNoPod() {
    assertThat(variants.get("Deployment", "7").at("/spec/replicas").asText()).isEqualTo("0");
  }

  @Test
  void aPipelineHasTheDefaultExecutorsUnlessItAsksForNone() throws IOException {
    assertThat(parse(variants.config("7")).option("spark.executor.instances")).isEqualTo("3");
    assertThat(parse(variants.config("orders")).option("spark.master")).isEqualTo("local[2]");
  }

  @Test
  void executorsGetTheirDriversCertificatesVolumesAndVariables() throws IOException {
    String[] volumes = {"certificates", "data", "kelpline-spark"};
    for (JsonNode pod : List.of(variants.pod("7"), variants.executorPod("7"))) {
      assertThat(Manifests.names(pod.at("/spec/volumes"))).contains(volumes);
      assertThat(Manifests.names(pod.at("/spec/containers/0/volumeMounts"))).contains(volumes);
      assertThat(Manifests.names(pod.at("/spec/containers/0/env"))).contains("JWT_READ");
      assertThat(pod.at("/spec/nodeSelector/pool").asText()).isEqualTo("data");
    }
    assertThat(variants.pod("clicks").findValues("persistentVolumeClaim")).isEmpty();
  }

  @Test
  void theRulesAndTheDashboardAreIncludedWholeOnlyWhenAskedFor() throws IOException {
    assertThat(example.all("ServiceMonitor")).isEmpty();
    assertThat(example.all("PrometheusRule")).isEmpty();
    Path files = Chart.FOLDER.resolve("files");
    assertThat(variants.all("PrometheusRule").get(0).path("spec"))
        .isEqualTo(Manifests.YAML.readTree(files.resolve("alerts.yaml").toFile()));
    assertThat(variants.get("ConfigMap", "dashboard").at("/data/kelpline.json").asText().strip())
        .isEqualTo(Files.readString(files.resolve("grafana-dashboard.json")).strip());
  }

  @Test
  void theServiceMonitorSelectsEveryService() {
    JsonNode wanted = variants.all("ServiceMonitor").get(0).at("/spec/selector/matchLabels");
    assertThat(variants.all("Service"))
        .isNotEmpty()
        .allSatisfy(
            service ->
                assertThat(service.at("/metadata/labels").properties())
                    .containsAll(wanted.properties()));
  }

  @Test
  void aTableOnAPodsDiskASecretInTheOpenAndOtherMistakesAreRefused() throws Exception {
    List<String> expected = new ArrayList<>();
    for (String location :
        List.of(
            "table /tmp/a",
            "checkpoint relative",
            "checkpoint /database/b",
            "table /data/scratch/c",
            "checkpoint /data/../tmp/c",
            "table /node/d",
            "checkpoint /data/${WHERE}",
            "table /frozen/e",
            "checkpoint file:///data/e")) {
      expected.add("the %s would be on the pod's own disk".formatted(location));
    }
    expected.addAll(
        List.of(
            "kafka is missing",
            "catalog.secret.name is missing",
            "catalog.properties: credential would be readable",
            "the table iceberg:sales.h is in a catalog",
            "the table iceberg:sales.h has no room for its checkpoint",
            "options: exclude belongs to a pipeline",
            "options: kafka.sasl.jaas.config would be readable",
            "pipelines.clicks: executor pods need sparkSecret.name",
            "pipelines.f: the table s3a://lake/b/ is also the table of b",
            "pipelines.clicks: it has completion=marker for /clicks/eu/, where another pipeline has auto",
            "pipelines.g.options: quietPeriod must be the same",
            "pipelines.g.options: filerJwtWriteSecret would be readable",
            "pipelines.g: the chart sets spark.master",
            "any-service cannot name a Service"));

    String refusal = chart.refusal(Chart.values("refused"));

    Chart.assertOnlyProblems(refusal, expected);
    assertThat(refusal).as("no secret is repeated").doesNotContain("hunter2");
  }

  @Test
  void theSchemaRefusesUnknownKeysAndWrongTypes() throws Exception {
    assertThat(chart.refusal(Chart.values("invalid")))
        .contains("source", "pipeline'", "cleanSource", "memory", "folder", "table");
  }

  private ParsedConfig parse(String config) throws IOException {
    return new ParsedConfig(folder, config);
  }
}
