package io.kelpline.cli.http;

import io.kelpline.core.Wait;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The health of a whole process. A pipeline counts against it only if all the others do too, since
 * a restart would stop the healthy ones. The gauges say how each is doing.
 *
 * @param shared the parts that all pipelines use
 * @param job empty for a notifier
 */
record Probes(Health shared, Optional<ShownJob> job) implements Health {
  @Override
  public boolean isAlive() {
    List<? extends ShownPipeline> running = running(pipelines());
    return shared.isAlive() && (running.isEmpty() || running.stream().anyMatch(Health::isAlive));
  }

  @Override
  public List<Wait> waitingFor() {
    return Wait.merge(Stream.concat(allPipelinesWaitFor(), shared.waitingFor().stream()));
  }

  private Stream<Wait> allPipelinesWaitFor() {
    List<? extends ShownPipeline> all = pipelines();
    List<List<Wait>> waits = running(all).stream().map(Health::waitingFor).toList();
    if (waits.isEmpty()) {
      return all.stream()
          .map(ShownPipeline::idleSince)
          .max(Comparator.naturalOrder())
          .map(since -> Wait.of("a pipeline that can run", since))
          .stream();
    }
    return waits.stream().anyMatch(List::isEmpty)
        ? Stream.empty()
        : waits.stream().flatMap(List::stream);
  }

  /** Those that are meant to run. */
  private List<? extends ShownPipeline> pipelines() {
    return job.stream()
        .flatMap(shown -> shown.pipelines().stream())
        .filter(pipeline -> !pipeline.isSuspended())
        .toList();
  }

  private static List<? extends ShownPipeline> running(List<? extends ShownPipeline> pipelines) {
    return pipelines.stream().filter(pipeline -> pipeline.problem().isEmpty()).toList();
  }

  /** Made anew for each scrape, so that they come and go with the pipelines. */
  Metrics gauges() {
    var gauges = new Metrics();
    flag(gauges, "ready", "1 while /readyz says ready, else 0.", waitingFor().isEmpty());
    if (job.isEmpty()) {
      return gauges;
    }
    List<? extends ShownPipeline> pipelines = pipelines();
    gauges.gauge(Series.named("pipelines", "Pipelines that are meant to run."), pipelines::size);
    gauges.gauge(
        Series.named("refused_folders", "Folders whose names cannot be a table's."),
        job.get().refusedFolders()::size);
    for (ShownPipeline pipeline : pipelines) {
      PipelineState state = PipelineState.of(pipeline);
      Metrics own = gauges.ofPipeline(pipeline.name());
      flag(own, "pipeline_up", "1 while the pipeline runs and is not stuck, else 0.", state.isUp());
      flag(
          own,
          "pipeline_ready",
          "1 while the pipeline is up and waits for nothing of its own, else 0.",
          state.kind() == PipelineState.Kind.RUNNING);
    }
    return gauges;
  }

  private static void flag(Metrics metrics, String name, String help, boolean value) {
    metrics.gauge(Series.named(name, help), () -> value ? 1 : 0);
  }
}
