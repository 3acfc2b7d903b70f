package io.kelpline.cli.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.EvictingQueue;
import io.kelpline.core.options.Option;
import io.kelpline.core.pending.PendingFile;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** The last ten minutes of one page's charts, so that it is full when it opens. */
final class Timeline {
  static final Duration STEP = Duration.ofSeconds(2);
  private static final int POINTS = 300;
  static final Duration LENGTH = STEP.multipliedBy(POINTS);

  /** A point's rates and quantiles cover this many steps: one alone holds too few files. */
  private static final int WINDOW = 5;

  private static final List<String> RATES = List.of("files", "rows", "events", "published");
  private static final List<String> LEVELS =
      Stream.of(PendingFile.Stage.values()).map(Option::spelling).toList();
  private static final List<String> STAGES = List.of("total", "notify", "queue", "read", "commit");

  private record Step(Instant at, Sample sample) {}

  /** Arrays, with NaN for no value, since a process may keep hundreds of timelines. */
  private static final class Point {
    final long at;
    final float[] rates = unknown(RATES);
    final float[] levels = unknown(LEVELS);
    final float[] p50 = unknown(STAGES);
    final float[] p99 = unknown(STAGES);

    Point(Instant at) {
      this.at = at.toEpochMilli();
    }

    private static float[] unknown(List<String> names) {
      var values = new float[names.size()];
      Arrays.fill(values, Float.NaN);
      return values;
    }
  }

  private final Queue<Step> window = EvictingQueue.create(WINDOW);
  private final Queue<Point> points = EvictingQueue.create(POINTS);

  /** The last step in which a file was timed, however long ago. */
  private @Nullable Point lastTimed;

  /** From file to table, in seconds. */
  record LastLatency(Instant at, float p99) {}

  /** To be called once a step. */
  synchronized void add(Instant now, Sample sample) {
    Step before = window.peek();
    window.add(new Step(now, sample));
    var point = new Point(now);
    for (int i = 0; i < STAGES.size(); i++) {
      addQuantiles(point, i);
    }
    if (!sample.micros("total").isEmpty()) {
      lastTimed = point;
    }
    if (before == null || !now.isAfter(before.at())) {
      return;
    }
    double seconds = Duration.between(before.at(), now).toNanos() / 1e9;
    for (int i = 0; i < RATES.size(); i++) {
      // A total falls when a pipeline is dropped.
      double growth = sample.total(RATES.get(i)) - before.sample().total(RATES.get(i));
      point.rates[i] = (float) (Math.max(0, growth) / seconds);
    }
    for (int i = 0; i < LEVELS.size(); i++) {
      point.levels[i] = sample.totals().getOrDefault(LEVELS.get(i), Double.NaN).floatValue();
    }
    points.add(point);
  }

  private void addQuantiles(Point point, int stage) {
    Histogram all = null;
    for (Step step : window) {
      for (Histogram part : step.sample().micros(STAGES.get(stage))) {
        if (all == null) {
          all = new Histogram(part.getNumberOfSignificantValueDigits());
        }
        all.add(part);
      }
    }
    if (all != null) {
      point.p50[stage] = (float) (all.getValueAtPercentile(50) / 1e6);
      point.p99[stage] = (float) (all.getValueAtPercentile(99) / 1e6);
    }
  }

  synchronized Optional<LastLatency> lastLatency() {
    return Optional.ofNullable(lastTimed)
        .map(point -> new LastLatency(Instant.ofEpochMilli(point.at), point.p99[0]));
  }

  synchronized ObjectNode json() {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    ArrayNode all = json.putArray("points");
    points.forEach(point -> all.add(json(point)));
    return json.set("last_timed", lastTimed == null ? null : json(lastTimed));
  }

  private static ObjectNode json(Point point) {
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("at", point.at);
    put(json, RATES, point.rates);
    put(json, LEVELS, point.levels);
    put(json.putObject("p50"), STAGES, point.p50);
    put(json.putObject("p99"), STAGES, point.p99);
    return json;
  }

  private static void put(ObjectNode json, List<String> names, float[] values) {
    for (int i = 0; i < values.length; i++) {
      if (!Float.isNaN(values[i])) {
        json.put(names.get(i), values[i]);
      }
    }
  }
}
