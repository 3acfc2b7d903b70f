package io.kelpline.cli.http;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Gauge;
import com.codahale.metrics.Metric;
import io.kelpline.core.metrics.Latency;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.HdrHistogram.Histogram;

/** What the dashboard shows of one pipeline's metrics, or of the whole process's, at one moment. */
final class Sample {
  /** The page's name for a metric, and how the values of several series make one. */
  private record Shown(String name, BinaryOperator<Double> combine) {}

  private static final Map<String, Shown> SHOWN =
      Map.ofEntries(
          shown("files_total", "files", Double::sum),
          shown("held_files", "held_now", Double::sum),
          shown("rows_total", "rows", Double::sum),
          shown("rescued_rows_total", "rescued_rows", Double::sum),
          shown("notifier_events_total", "events", Double::sum),
          shown("notices_total", "published", Double::sum),
          shown("failed_files", "failed_now", Double::sum),
          shown("skipped_files", "skipped_now", Double::sum),
          shown("waiting_files", "waiting", Double::sum),
          shown("longest_total_wait_seconds", "oldest_waiting", Math::max),
          shown("since_last_file_seconds", "since_last_file", Math::min));

  private final Map<String, Double> totals = new HashMap<>();
  private final Map<String, List<Histogram>> micros = new HashMap<>();

  private static Map.Entry<String, Shown> shown(
      String metric, String name, BinaryOperator<Double> combine) {
    return Map.entry("kelpline_" + metric, new Shown(name, combine));
  }

  /**
   * A sample for each pipeline, and under {@link Metrics#LONE} one for the whole process.
   *
   * @param takeLatencies whether to take those since they were last taken
   */
  static Map<String, Sample> byPipeline(Metrics metrics, boolean takeLatencies) {
    var whole = new Sample();
    Map<String, Sample> samples = new HashMap<>(Map.of(Metrics.LONE, whole));
    metrics.forEach(
        (series, metric) -> {
          if (metric instanceof Latency ? takeLatencies : SHOWN.containsKey(series.name())) {
            String pipeline = series.label(Metrics.PIPELINE);
            Sample own = samples.computeIfAbsent(pipeline, name -> new Sample());
            add(series, metric, pipeline.equals(Metrics.LONE) ? List.of(own) : List.of(own, whole));
          }
        });
    return samples;
  }

  private static void add(Series series, Metric metric, List<Sample> samples) {
    // The notice of a gap or a deletion would read as one more file.
    if (!List.of("", "file").contains(series.label("type"))) {
      return;
    }
    Shown shown = SHOWN.get(series.name());
    if (shown != null) {
      double value =
          metric instanceof Counter counter
              ? (double) counter.getCount()
              : (Double) ((Gauge<?>) metric).getValue();
      String kind = series.label("status") + series.label("stage");
      for (Sample sample : samples) {
        sample.totals.merge(shown.name(), value, shown.combine());
        if (!kind.isEmpty()) {
          sample.totals.merge(kind, value, Double::sum);
        }
      }
      return;
    }
    // Leaves out files that a scan found: their age says when they were written, not how fast.
    String stage = series.label("found_by").equals("event") ? "total" : series.label("stage");
    if (!stage.isEmpty()) {
      ((Latency) metric)
          .takeRecentMicros()
          .ifPresent(
              taken ->
                  samples.forEach(
                      sample ->
                          sample
                              .micros
                              .computeIfAbsent(stage, key -> new ArrayList<>())
                              .add(taken)));
    }
  }

  /** By the page's names. Each status and stage has a total of its own too. */
  Map<String, Double> totals() {
    return totals;
  }

  double total(String name) {
    return totals.getOrDefault(name, 0.0);
  }

  /** The durations of a stage, or of all as {@code total}, in microseconds. */
  List<Histogram> micros(String stage) {
    return micros.getOrDefault(stage, List.of());
  }
}
