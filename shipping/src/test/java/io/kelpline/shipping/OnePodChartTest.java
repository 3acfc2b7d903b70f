package io.kelpline.shipping;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.cli.config.NamedPipeline;
import io.kelpline.engine.spec.PipelineSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What the chart renders with {@code onePod}, and for a pipeline with {@code tablePerFolder}. */
class OnePodChartTest {
  @TempDir Path folder;
  @RegisterExtension final Processes processes = new Processes(() -> folder);
  private final Chart chart = new Chart(Chart.ONE_POD, processes);

  @Test
  void oneDriverRunsThePipelinesThatSeveralWould() throws Exception {
    Manifests one = chart.render("--set=onePod=true");
    Manifests each = chart.render("--set=onePod=false");

    assertThat(one.all("Deployment")).hasSize(2);
    assertThat(each.all("Deployment")).hasSize(4);
    assertThat(one.pod("notifier")).isEqualTo(each.pod("notifier"));
    var shared = new ParsedConfig(folder, one.config(Manifests.ALL));
    for (String name : List.of("orders", "clicks", "exports")) {
      PipelineSpec alone = new ParsedConfig(folder, each.config(name)).pipeline();
      assertThat(described(shared.listed(name).spec())).as(name).isEqualTo(described(alone));
    }
    assertThat(shared.option("spark.master")).isEqualTo("local[2]");
    assertThat(shared.listed("exports/may").spec().table().path())
        .isEqualTo("/buckets/lake/exports/may");
  }

  @Test
  void usersTextAndTheDefaultsReachEachPipeline() throws Exception {
    Manifests variants = chart.render(Chart.values("one-pod-variants"));

    var config = new ParsedConfig(folder, variants.config(Manifests.ALL));
    for (NamedPipeline pipeline : config.listed().all()) {
      assertThat(pipeline.problem()).as(pipeline.name()).isEmpty();
      assertThat(pipeline.isSuspended())
          .as(pipeline.name())
          .isEqualTo(pipeline.name().equals("007"));
    }
    PipelineSpec odd = config.listed("007").spec();
    assertThat(odd.source().path())
        .isEqualTo("/buckets/landing/på vei/#1: $(id) {{ .Release.Name }}");
    assertThat(odd.table()).hasToString("/data/it's here");
    assertThat(odd.checkpoint()).hasToString("s3a://state/seven");
    Map.of(
            "nullValue", "<no value> \" \\ ${HOME}\n---\ntable: /tmp",
            "sep", "\t",
            "cleanSource", "off",
            "maxFilesPerTrigger", "7",
            "compression", "none",
            "filerJwtReadSecret", "a \"secret\": #1")
        .forEach(
            (name, value) ->
                assertThat(odd.options().under(name)).as(name).containsEntry("", value));
    assertThat(replicas(variants)).as("with one pipeline suspended").isOne();
    assertThat(config.option("spark.executor.instances")).isEqualTo("3");
    assertThat(variants.all("Role")).hasSize(1);
    assertThat(Manifests.names(variants.executorPod(Manifests.ALL).at("/spec/volumes")))
        .contains("data");
  }

  @Test
  void thereIsNoPodWhileAllPipelinesAreSuspended() throws Exception {
    assertThat(replicas(chart.render("--set=pipelineDefaults.suspended=true"))).isZero();
  }

  @Test
  void whatPipelinesInOnePodCannotHaveToThemselvesIsRefused() throws Exception {
    Chart.assertOnlyProblems(
        chart.refusal(Chart.values("one-pod-refused")),
        List.of(
            "options: tablePerFolder belongs to a pipeline",
            "pipelines.orders.options: Kafka.client.id holds for the whole process",
            "pipelines.orders.options: filerGrpcPort holds for the whole process",
            "pipelines.orders: with onePod, all pipelines share their resources",
            "exports/inside is among the tables that exports makes",
            "onePod: executor pods need sparkSecret.name",
            "onePod: the chart sets spark.master"));
  }

  private static int replicas(Manifests manifests) {
    return manifests.get("Deployment", Manifests.ALL).at("/spec/replicas").asInt(-1);
  }

  private static List<Object> described(PipelineSpec spec) {
    var options = new TreeMap<>(spec.options().under(""));
    options.remove("spark.app.name");
    return List.of(spec.source(), spec.table(), spec.checkpoint(), options);
  }
}
