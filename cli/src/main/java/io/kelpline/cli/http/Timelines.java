package io.kelpline.cli.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kelpline.core.metrics.Metrics;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A timeline for each pipeline, and under {@link Metrics#LONE} one for the whole process. */
final class Timelines {
  private final Metrics metrics;
  private final Map<String, Timeline> byPipeline = new ConcurrentHashMap<>();

  Timelines(Metrics metrics) {
    this.metrics = metrics;
  }

  /** To be called once a step. */
  void sample(Instant now) {
    Map<String, Sample> samples = Sample.byPipeline(metrics, /* takeLatencies= */ true);
    byPipeline.keySet().retainAll(samples.keySet());
    samples.forEach(
        (name, sample) -> byPipeline.computeIfAbsent(name, key -> new Timeline()).add(now, sample));
  }

  /** The totals as they are now, and not as of the last step. */
  Map<String, Sample> current() {
    return Sample.byPipeline(metrics, /* takeLatencies= */ false);
  }

  /** Empty if that pipeline has no metrics. */
  Timeline of(String pipeline) {
    Timeline known = byPipeline.get(pipeline);
    return known == null ? new Timeline() : known;
  }

  ObjectNode json(String pipeline) {
    ObjectNode json = of(pipeline).json().put("now", System.currentTimeMillis());
    current().getOrDefault(pipeline, new Sample()).totals().forEach(json.putObject("totals")::put);
    return json;
  }
}
