package io.kelpline.cli.http;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Gauge;
import com.codahale.metrics.Metric;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.EvictingQueue;
import io.kelpline.core.metrics.Latency;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;

/** The last ten minutes of the dashboard's charts, so that a page is full when it opens. */
final class Timeline {
  static final Duration STEP = Duration.ofSeconds(2);
  static final int POINTS = 300;

  /** A point's rates and quantiles cover this many steps: one alone holds too few files. */
  private static final int WINDOW = 5;

  /** The metrics that the page shows, with its names for them. */
  private static final Map<String, String> SHOWN =
      Map.ofEntries(
          Map.entry("kelpline_files_total", "files"),
          Map.entry("kelpline_held_files", "held_now"),
          Map.entry("kelpline_rows_total", "rows"),
          Map.entry("kelpline_rescued_rows_total", "rescued_rows"),
          Map.entry("kelpline_notifier_events_total", "events"),
          Map.entry("kelpline_notices_total", "notices"),
          Map.entry("kelpline_backlog_notices", "backlog"),
          Map.entry("kelpline_notifier_waiting_files", "resting"),
          Map.entry("kelpline_unavailable_files", "unavailable"),
          Map.entry("kelpline_oldest_waiting_seconds", "oldest_waiting"),
          Map.entry("kelpline_notifier_oldest_waiting_seconds", "oldest_resting"),
          Map.entry("kelpline_since_last_file_seconds", "since_last_file"));

  private static final List<String> RATES = List.of("files", "rows", "events", "notices");
  private static final List<String> LEVELS = List.of("backlog", "resting", "unavailable");

  private record Sample(Instant at, Map<String, Double> totals, Map<String, Histogram> micros) {}

  private final Metrics metrics;
  private final Queue<Sample> window = EvictingQueue.create(WINDOW);
  private final Queue<ObjectNode> points = EvictingQueue.create(POINTS);

  Timeline(Metrics metrics) {
    this.metrics = metrics;
  }

  /** To be called once a step. */
  synchronized void sample(Instant now) {
    var sample = new Sample(now, totals(), takeLatencies());
    Sample before = window.peek();
    window.add(sample);
    if (before == null || !now.isAfter(before.at())) {
      return;
    }
    ObjectNode point = JsonNodeFactory.instance.objectNode().put("at", now.toEpochMilli());
    double seconds = Duration.between(before.at(), now).toNanos() / 1e9;
    sample
        .totals()
        .forEach(
            (name, value) -> {
              if (RATES.contains(name)) {
                point.put(
                    name, (float) ((value - before.totals().getOrDefault(name, 0.0)) / seconds));
              } else if (LEVELS.contains(name)) {
                point.put(name, value.longValue());
              }
            });
    ObjectNode p50 = point.putObject("p50");
    ObjectNode p99 = point.putObject("p99");
    sample
        .micros()
        .forEach(
            (stage, newest) -> {
              Histogram all = new Histogram(newest.getNumberOfSignificantValueDigits());
              window.stream()
                  .map(step -> step.micros().get(stage))
                  .filter(Objects::nonNull)
                  .forEach(all::add);
              if (all.getTotalCount() > 0) {
                p50.put(stage, all.getValueAtPercentile(50) / 1e6);
                p99.put(stage, all.getValueAtPercentile(99) / 1e6);
              }
            });
    points.add(point);
  }

  synchronized ObjectNode json() {
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("now", System.currentTimeMillis());
    totals().forEach(json.putObject("totals")::put);
    json.putArray("points").addAll(points);
    return json;
  }

  private Map<String, Double> totals() {
    Map<String, Double> totals = new TreeMap<>();
    metrics.forEach(
        (series, metric) -> {
          String name = SHOWN.get(series.name());
          if (name != null) {
            double value = value(metric);
            totals.merge(name, value, Double::sum);
            if (name.equals("files")) {
              totals.put(label(series), value);
            }
          }
        });
    return totals;
  }

  /** Leaves out files that a scan found: their age says when they were written, not how fast. */
  private Map<String, Histogram> takeLatencies() {
    Map<String, Histogram> byStage = new HashMap<>();
    metrics.forEach(
        (series, metric) -> {
          if (metric instanceof Latency latency) {
            if (series.name().equals("kelpline_stage_latency_seconds")) {
              byStage.put(label(series), latency.takeRecentMicros());
            } else if (series.name().equals("kelpline_latency_seconds")
                && label(series).equals("event")) {
              byStage.put("total", latency.takeRecentMicros());
            }
          }
        });
    return byStage;
  }

  private static String label(Series series) {
    return series.labels().get(1);
  }

  private static double value(Metric metric) {
    return metric instanceof Counter counter
        ? (double) counter.getCount()
        : (Double) ((Gauge<?>) metric).getValue();
  }
}
