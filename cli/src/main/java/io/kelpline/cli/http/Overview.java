package io.kelpline.cli.http;

import static java.util.Comparator.comparing;
import static java.util.Comparator.reverseOrder;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kelpline.core.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * All the pipelines of a process, worst first, and the folders that have none.
 *
 * @param shared what they all wait for
 */
record Overview(ShownJob job, Timelines timelines, List<Wait> shared) {
  private static final int MOST_REFUSED_FOLDERS = 100;

  private static final Comparator<Row> WORST_FIRST =
      comparing((Row row) -> row.state().kind())
          .thenComparing(
              row -> row.sample().total("failed_now") + row.sample().total("held_now"),
              reverseOrder())
          .thenComparing(row -> doublings(row.sample().total("oldest_waiting")), reverseOrder())
          .thenComparing(row -> doublings(row.recentP99()), reverseOrder())
          .thenComparing(Row::name, String.CASE_INSENSITIVE_ORDER);

  private record Row(
      String name,
      PipelineState state,
      Sample sample,
      Optional<Timeline.LastLatency> latency,
      Instant now) {
    /** One slow file must not keep a table at the top for good. */
    double recentP99() {
      return latency
          .filter(last -> last.at().plus(Timeline.LENGTH).isAfter(now))
          .map(Timeline.LastLatency::p99)
          .orElse(0f);
    }
  }

  /** Times rank by powers of two, and those under 2 s alike, so that healthy rows keep still. */
  private static int doublings(double seconds) {
    return Math.getExponent(Math.max(1, seconds));
  }

  ObjectNode json(boolean trusted) {
    List<? extends ShownPipeline> pipelines = job.pipelines();
    Instant now = Instant.now();
    Map<String, Sample> samples = timelines.current();
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    ArrayNode rows = json.putArray("pipelines");
    pipelines.stream()
        .map(
            pipeline ->
                new Row(
                    pipeline.name(),
                    PipelineState.of(pipeline, shared),
                    samples.getOrDefault(pipeline.name(), new Sample()),
                    timelines.of(pipeline.name()).lastLatency(),
                    now))
        .sorted(WORST_FIRST)
        .forEach(row -> rows.add(json(row, trusted)));
    List<String> refused = job.refusedFolders();
    ArrayNode shown = json.put("refused_count", refused.size()).putArray("refused");
    refused.stream().limit(trusted ? MOST_REFUSED_FOLDERS : 0).forEach(shown::add);
    return json;
  }

  private static ObjectNode json(Row row, boolean trusted) {
    ObjectNode json = row.state().json(trusted).put("name", row.name());
    row.latency()
        .ifPresent(
            last ->
                json.put("p99", last.p99())
                    .put("p99_age", Duration.between(last.at(), row.now()).toMillis() / 1000.0));
    row.sample().totals().forEach(json.putObject("totals")::put);
    return json;
  }
}
