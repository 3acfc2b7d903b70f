import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What the chart renders, and what it refuses. */
final class ChartTest {
  private final Path folder;
  private final Processes processes;

  private ChartTest(Path folder, Processes processes) {
    this.folder = folder;
    this.processes = processes;
  }

  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[0]);
    Processes.test(folder, processes -> {
      new ChartTest(folder, processes).run();
      new OnePodChartTest(folder, processes).run();
    });
  }

  private void run() throws Exception {
    var lint = helm("lint", "lint", "--strict", Manifests.CHART);
    var plain = helm("example", "template", "lake", Manifests.CHART);
    var changed = template("changed", "--set-string=pipelines.orders.options.sep=;");
    var inDriver = template("in-driver", "--set=pipelines.clicks.executors.pods=0");
    var optional = template("variants", Manifests.values("variants"));
    var catalog = template("catalog", Manifests.values("catalog"));
    var refused = template("refused", Manifests.values("refused"));
    var invalid = template("invalid", Manifests.values("invalid"));

    lint.output();
    Manifests example = Manifests.parse(plain.output());
    Manifests variants = Manifests.parse(optional.output());
    podsAreRestricted(example);
    onlyADriverOfPodsHasRights(example, Manifests.parse(inDriver.output()));
    aChangeRestartsOnlyItsProcess(example, Manifests.parse(changed.output()));
    kelplineAcceptsTheExample(example);
    textStaysText(variants);
    executorsGetWhatTheDriverHas(variants);
    monitoringIsOptional(example, variants);
    aCatalogsCredentialComesFromASecret(Manifests.parse(catalog.output()));
    refuses(refused.refusal());
    theSchemaRefuses(invalid.refusal());
  }

  private Processes.Child template(String name, String flag) throws IOException {
    return helm(name, "template", "lake", Manifests.CHART, flag);
  }

  private Processes.Child helm(String name, String command, Object... arguments)
      throws IOException {
    List<Object> line = new ArrayList<>(List.of("helm", command, "--values", Manifests.EXAMPLE));
    line.addAll(List.of(arguments));
    return processes.start(name, Map.of(), line);
  }

  private static void podsAreRestricted(Manifests example) throws IOException {
    for (JsonNode pod :
        List.of(example.pod("notifier"), example.pod("orders"), example.executorPod("clicks"))) {
      Expect.that("non-root", pod.at("/spec/securityContext/runAsNonRoot").asBoolean());
      Expect.that(
          "read-only",
          pod.at("/spec/containers/0/securityContext/readOnlyRootFilesystem").asBoolean());
      Expect.equal(
          "/tmp",
          "/tmp",
          Manifests.named(pod.at("/spec/containers/0/volumeMounts"), "spark-local-dir-tmp")
              .path("mountPath")
              .asText());
    }
    Expect.equal("Deployments", 3, example.all("Deployment").size());
    for (JsonNode deployment : example.all("Deployment")) {
      JsonNode container = deployment.at("/spec/template/spec/containers/0");
      Expect.equal("strategy", "Recreate", deployment.at("/spec/strategy/type").asText());
      Expect.equal("replicas", 1, deployment.at("/spec/replicas").asInt());
      Expect.equal("liveness", "/healthz", container.at("/livenessProbe/httpGet/path").asText());
      Expect.equal("readiness", "/readyz", container.at("/readinessProbe/httpGet/path").asText());
      Expect.that("a memory limit", container.at("/resources/limits").has("memory"));
    }
    Expect.that(
        "time to stop",
        example.pod("orders").at("/spec/terminationGracePeriodSeconds").asInt() > 60 + 40);
    Expect.passed("pods are restricted, probed, and given time to stop");
  }

  private static void onlyADriverOfPodsHasRights(Manifests example, Manifests inDriver)
      throws IOException {
    Expect.equal(
        "resources",
        "[[\"pods\"]]",
        example.get("Role", "driver").findValues("resources").toString());
    Expect.equal(
        "account",
        "lake-kelpline-driver",
        example.pod("clicks").at("/spec/serviceAccountName").asText());
    for (JsonNode pod :
        List.of(
            example.pod("notifier"),
            example.pod("orders"),
            example.executorPod("clicks"),
            inDriver.pod("clicks"))) {
      Expect.equal("account", "lake-kelpline", pod.at("/spec/serviceAccountName").asText());
      Expect.equal("token", "false", pod.at("/spec/automountServiceAccountToken").asText());
    }
    Expect.equal("Roles with no executor pod", List.of(), inDriver.all("Role"));
    Expect.equal("Secrets", List.of(), example.all("Secret"));
    Expect.passed("only a driver that makes pods has rights, and only to pods");
  }

  private static void aChangeRestartsOnlyItsProcess(Manifests before, Manifests after) {
    Expect.that("orders restarts", !before.pod("orders").equals(after.pod("orders")));
    Expect.equal("clicks", before.pod("clicks"), after.pod("clicks"));
    Expect.equal("notifier", before.pod("notifier"), after.pod("notifier"));
    Expect.passed("a changed option restarts its pipeline alone");
  }

  private void kelplineAcceptsTheExample(Manifests example) throws IOException {
    var orders = new ParsedConfig(folder, example.config("orders"));
    Expect.equal("source", "/buckets/landing/orders", orders.pipeline().source().path());
    Expect.equal("master", "local[2]", orders.option("spark.master"));
    var clicks = new ParsedConfig(folder, example.config("clicks"));
    Expect.equal("table", "/buckets/lake/clicks", clicks.pipeline().table().path());
    Expect.equal("authentication", "true", clicks.option("spark.authenticate"));
    Expect.equal("encryption", "true", clicks.option("spark.network.crypto.enabled"));
    Expect.equal(
        "completion",
        "clicks=marker,orders=auto",
        new ParsedConfig(folder, example.config("notifier")).option("completion"));
    Expect.passed("kelpline accepts the example's files");
  }

  private void aCatalogsCredentialComesFromASecret(Manifests manifests) throws IOException {
    String variable = "KELPLINE_CATALOG_S3_SECRET_ACCESS_KEY";
    String config = manifests.config("orders");
    Expect.contains(config, "\"catalog.s3.secret-access-key\": \"${" + variable + "}\"");
    JsonNode env = manifests.pod("orders").at("/spec/containers/0/env");
    JsonNode secret = Manifests.named(env, variable).at("/valueFrom/secretKeyRef");
    Expect.equal("secret", "{\"key\":\"secretKey\",\"name\":\"lake\"}", secret.toString());
    var orders = new ParsedConfig(folder, config.replace("${" + variable + "}", "filled in"));
    Expect.equal("table", "iceberg:sales.orders", orders.pipeline().table().toString());
    Expect.equal("prefix", "lake", orders.option("catalog.prefix"));
    String notifier = manifests.config("notifier") + manifests.pod("notifier");
    Expect.that("the notifier has none of it", !notifier.toLowerCase().contains("catalog"));
    Expect.passed("a catalog's settings reach the drivers, with its credential from a Secret");
  }

  private void textStaysText(Manifests variants) throws IOException {
    String odd = "på vei/#1: $(id) {{ .Release.Name }}";
    var seven = new ParsedConfig(folder, variants.config("7"));
    Expect.equal("source", "/buckets/landing/" + odd, seven.pipeline().source().path());
    Expect.equal("table", "/data/it's here", seven.pipeline().table().toString());
    Expect.equal("checkpoint", "s3a://state/seven", seven.pipeline().checkpoint().toString());
    Map.of(
            "nullValue", "<no value> \" \\ ${HOME}\n---\ntable: /tmp",
            "sep", "\t",
            "cleanSource", "off",
            "maxFilesPerTrigger", "1000000",
            "compression", "none",
            "filerJwtReadSecret", "a \"secret\": #1")
        .forEach((name, value) -> Expect.equal(name, value, seven.option(name)));
    Expect.equal(
        "completion",
        "clicks=marker,clicks/day=1/live=auto,orders=auto,%s=auto".formatted(odd),
        new ParsedConfig(folder, variants.config("notifier")).option("completion"));
    JsonNode labels = variants.pod("7").at("/metadata/labels");
    Expect.equal("label", "7", labels.path("kelpline.io/pipeline").textValue());
    Expect.equal("label", "007", labels.path("team").textValue());
    Expect.equal("label", "driver", labels.path("app.kubernetes.io/component").textValue());
    Expect.equal("suspended", "0", variants.get("Deployment", "7").at("/spec/replicas").asText());
    Expect.passed("users' text reaches kelpline unchanged");
  }

  private void executorsGetWhatTheDriverHas(Manifests variants) throws IOException {
    Expect.equal(
        "the default",
        "3",
        new ParsedConfig(folder, variants.config("7")).option("spark.executor.instances"));
    Expect.equal(
        "0 over a default",
        "local[2]",
        new ParsedConfig(folder, variants.config("orders")).option("spark.master"));
    for (JsonNode pod : List.of(variants.pod("7"), variants.executorPod("7"))) {
      for (String volume : List.of("certificates", "data", "kelpline-spark")) {
        Manifests.named(pod.at("/spec/volumes"), volume);
        Manifests.named(pod.at("/spec/containers/0/volumeMounts"), volume);
      }
      Manifests.named(pod.at("/spec/containers/0/env"), "JWT_READ");
      Expect.equal("nodes", "data", pod.at("/spec/nodeSelector/pool").asText());
    }
    Expect.equal(
        "others' claims", List.of(), variants.pod("clicks").findValues("persistentVolumeClaim"));
    Expect.passed("executors get their driver's certificates, volumes and variables");
  }

  private static void monitoringIsOptional(Manifests example, Manifests variants)
      throws IOException {
    Expect.equal("by default", List.of(), example.all("ServiceMonitor"));
    Expect.equal("by default", List.of(), example.all("PrometheusRule"));
    Path files = Manifests.CHART.resolve("files");
    Expect.equal(
        "rules",
        Manifests.YAML.readTree(files.resolve("alerts.yaml").toFile()),
        variants.all("PrometheusRule").get(0).path("spec"));
    Expect.equal(
        "dashboard",
        Files.readString(files.resolve("grafana-dashboard.json")).strip(),
        variants.get("ConfigMap", "dashboard").at("/data/kelpline.json").asText().strip());
    JsonNode wanted = variants.all("ServiceMonitor").get(0).at("/spec/selector/matchLabels");
    for (JsonNode service : variants.all("Service")) {
      wanted
          .properties()
          .forEach(
              label ->
                  Expect.equal(
                      label.getKey(),
                      label.getValue(),
                      service.at("/metadata/labels").get(label.getKey())));
    }
    Expect.passed("the rules and the dashboard are included whole, when asked for");
  }

  private static void refuses(String message) {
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
    expectProblems(message, expected);
    Expect.that("no secret is repeated", !message.contains("hunter2"));
    Expect.passed("a table on a pod's disk, a secret in the open and other mistakes are refused");
  }

  static void expectProblems(String message, List<String> expected) {
    expected.forEach(part -> Expect.contains(message, part));
    Expect.equal(
        "problems in " + message,
        (long) expected.size(),
        message.lines().filter(line -> line.startsWith("- ")).count());
  }

  private static void theSchemaRefuses(String message) {
    for (String part : List.of("source", "pipeline'", "cleanSource", "memory", "folder", "table")) {
      Expect.contains(message, part);
    }
    Expect.passed("the schema refuses unknown keys and wrong types");
  }
}
