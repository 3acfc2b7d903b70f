package io.kelpline.shipping;

import static io.kelpline.shipping.Processes.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kelpline.servers.EmbeddedKafka;
import io.kelpline.servers.SeaweedServer;
import io.kelpline.testkit.LandingZone;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The example, installed on a real API server and run as local processes on a filer and Kafka. */
@Slow
class KubernetesTest {
  private static final String EXECUTORS =
      ApiServer.CORE + "/pods?labelSelector=spark-role%3Dexecutor";

  private record Running(JsonNode pod, Endpoint endpoint) {
    Processes.Child child() {
      return endpoint.child();
    }

    boolean answers(String probe) throws InterruptedException {
      return endpoint.answers(pod.at("/spec/containers/0/" + probe + "/httpGet/path").asText());
    }
  }

  @TempDir Path folder;
  @RegisterExtension final Processes processes = new Processes(() -> folder);

  private final Map<String, Running> running = new LinkedHashMap<>();
  private Distribution installed;
  private ApiServer api;
  private LocalPods pods;
  private String filer;
  private LandingZone landing;

  @Test
  void theExampleLoadsTwoTablesAndGoesOnAfterAnUpgradeToOnePod() throws Exception {
    installed = Distribution.unpack(folder.resolve("un packed"), processes);
    api = new ApiServer(folder, processes);
    pods =
        new LocalPods(
            folder.resolve("pods"), installed.bin().resolve("entrypoint"), api, processes);
    try (var weed =
            SeaweedServer.start(SeaweedServer.find().orElseThrow(), folder.resolve("weed"));
        var kafka = EmbeddedKafka.start(folder.resolve("kafka"))) {
      filer = weed.filerAddress();
      landing = LandingZone.filer(weed, "/buckets/landing");
      api.awaitReady();
      install(kafka.bootstrapServers());
      startDeployments("clicks", "notifier", "orders");
      startExecutors();
      loadFiles();
      stop();
      upgradeToOnePod(kafka.bootstrapServers());
      stop();
      readTables();
    }
  }

  private void install(String kafka) throws Exception {
    api.create(
        "/api/v1/namespaces",
        Map.of(
            "metadata",
            Map.of(
                "name",
                ApiServer.NAMESPACE,
                "labels",
                Map.of("pod-security.kubernetes.io/enforce", "restricted"))));
    api.create(
        ApiServer.CORE + "/secrets",
        Map.of(
            "metadata",
            Map.of("name", "kelpline"),
            "stringData",
            Map.of("httpToken", UUID.randomUUID(), "sparkSecret", UUID.randomUUID())));
    helm("install", Chart.EXAMPLE, kafka);
    for (String name : List.of("orders", "clicks")) {
      landing.put(name + "/.keep", "");
    }
  }

  private void helm(String command, String example, String kafka) throws Exception {
    Path chart = installed.home().resolve("helm");
    Path values =
        Files.writeString(
            folder.resolve("values.yaml"),
            Files.readString(chart.resolve(example))
                .replace("seaweedfs-filer:8888", filer)
                .replace("kafka:9092", kafka));
    processes
        .start(
            command,
            Map.of(),
            List.of(
                "helm",
                command,
                "lake",
                chart,
                "--kubeconfig",
                api.adminKubeconfig(),
                "--values",
                values,
                "--set",
                "apiServer=" + api.url(),
                "--set",
                "pipelineDefaults.executors.memory=512m"))
        .output();
  }

  private void upgradeToOnePod(String kafka) throws Exception {
    for (Running each : running.values()) {
      api.delete(ApiServer.CORE + "/pods/" + each.pod().at("/metadata/name").asText());
    }
    running.clear();
    landing.put("orders/june.csv", "id,item\n9,nori\n");
    helm("upgrade", Chart.ONE_POD, kafka);
    startDeployments(Manifests.ALL, "notifier");
    Running driver = running.get(Manifests.ALL);
    await("the driver is ready").until(() -> driver.answers("readinessProbe"));
    landing.put("exports/may/1.json", "{\"id\":1}\n");
    for (String pipeline : List.of("orders", "exports/may")) {
      driver.endpoint().awaitMetric("kelpline_rows_total{pipeline=\"%s\"".formatted(pipeline), 1);
    }
  }

  private void startDeployments(String... expected) throws Exception {
    for (JsonNode deployment : api.get("/apis/apps/v1/namespaces/lake/deployments").path("items")) {
      String name = deployment.at("/metadata/name").asText();
      ObjectNode template = deployment.at("/spec/template").deepCopy();
      template.withObject("/metadata").put("name", name);
      JsonNode pod = api.create(ApiServer.CORE + "/pods", template);
      List<String> selector = new ArrayList<>();
      api.get(ApiServer.CORE + "/services/" + name)
          .at("/spec/selector")
          .properties()
          .forEach(label -> selector.add(label.getKey() + "%3D" + label.getValue().asText()));
      JsonNode behindService =
          api.get(ApiServer.CORE + "/pods?labelSelector=" + String.join(",", selector));
      assertThat(behindService.findValues("uid")).as(name).containsExactly(pod.at("/metadata/uid"));
      // The one change to the command: these pods share an address.
      String address = Endpoint.freeAddress();
      running.put(
          name.replaceFirst("lake-kelpline-?", ""),
          new Running(pod, new Endpoint(pods.run(pod, "--http=" + address), address)));
    }
    assertThat(running.keySet()).containsExactly(expected);
  }

  private void startExecutors() throws Exception {
    Running driver = running.get("clicks");
    await("the driver asks for two executors")
        .pollInterval(Duration.ofMillis(500))
        .until(
            () -> {
              driver.child().assertAlive();
              return api.get(EXECUTORS).path("items").size() == 2;
            });
    for (JsonNode pod : api.get(EXECUTORS).path("items")) {
      assertThat(pod.at("/metadata/ownerReferences/0/uid"))
          .isEqualTo(driver.pod().at("/metadata/uid"));
      assertThat(pod.toString())
          .contains("-Dspark.authenticate=true", "-Dspark.network.crypto.enabled=true")
          .doesNotContain("_SPARK_AUTH_SECRET");
      pods.run(pod);
    }
    for (Running each : running.values()) {
      await(each.child().name() + " is ready").until(() -> each.answers("readinessProbe"));
      assertThat(each.answers("livenessProbe")).as("%s is alive", each.child().name()).isTrue();
    }
  }

  private void loadFiles() throws Exception {
    landing.put(
        "clicks/part-0.json",
        "{\"id\":1,\"page\":\"/\"}\n{\"id\":1,\"page\":\"/\"}\n{\"id\":2,\"page\":\"/kjøp\"}\n");
    // Only a large file must go to an executor.
    landing.put("clicks/part-1.json", " ".repeat(5 << 20) + "{\"id\":3,\"page\":\"/large\"}\n");
    landing.put("orders/may.csv", "id,item\n7,kelp\n8,dulse\n");
    endpoint("orders").awaitRows(2);
    // The notifier takes events in order, so it has seen the first files and held them back.
    String announced = "kelpline_notices_total{type=\"file\"";
    endpoint("notifier").awaitMetric(announced, 1);
    assertThat(endpoint("clicks").metric("kelpline_rows_total"))
        .as("rows before the marker")
        .isZero();
    landing.put("clicks/_SUCCESS", "");
    endpoint("clicks").awaitRows(4);
    endpoint("notifier").awaitMetric(announced, 3);
    String ignored = "kelpline_notices_ignored_total{reason=\"outside_source\"";
    for (String pipeline : List.of("orders", "clicks")) {
      await(pipeline + " passes over the other's notice")
          .until(() -> endpoint(pipeline).metric(ignored) > 0);
    }
  }

  private Endpoint endpoint(String process) {
    return running.get(process).endpoint();
  }

  private void stop() throws Exception {
    running.values().forEach(each -> each.child().process().destroy());
    for (Running each : running.values()) {
      assertThat(each.child().exitCode()).as(each.child().name()).isZero();
      assertThat(each.child().log()).doesNotContainIgnoringCase("forbidden");
    }
    assertThat(api.get(EXECUTORS).path("items")).as("executor pods").isEmpty();
  }

  private void readTables() throws Exception {
    var orders = sql("orders", "SELECT id, item FROM t ORDER BY id");
    var clicks = sql("clicks", "SELECT id, page FROM t ORDER BY id");
    assertThat(orders.output().lines()).containsExactly("id,item", "7,kelp", "8,dulse", "9,nori");
    assertThat(clicks.output().lines())
        .containsExactly("id,page", "1,/", "1,/", "2,/kjøp", "3,/large");
  }

  private Processes.Child sql(String pipeline, String query) throws IOException {
    String table = "seaweedfs://%s/buckets/lake/%s".formatted(filer, pipeline);
    return processes.start(
        "sql-" + pipeline,
        Map.of(),
        List.of(installed.kelpline(), "sql", table, query, "--output=csv"));
  }
}
