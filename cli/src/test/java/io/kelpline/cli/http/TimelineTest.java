package io.kelpline.cli.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import io.kelpline.core.metrics.Latency;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class TimelineTest {
  private final Metrics metrics = new Metrics();
  private final Timelines timelines = new Timelines(metrics);
  private Instant now = Instant.EPOCH;

  @Test
  void aPointHasTheRatesAndQuantilesOfTheLastTenSeconds() {
    Latency read = metrics.latency(Series.named("stage_latency_seconds", "").with("stage", "read"));
    step(6);
    metrics.counter(Series.named("files_total", "").with("status", "loaded")).inc(70);
    metrics.counter(Series.named("files_total", "").with("status", "failed")).inc(30);
    for (int millis = 1; millis <= 100; millis++) {
      read.record(Duration.ofMillis(millis));
    }

    JsonNode busy = step(5);
    JsonNode idle = step(1);

    assertThat(busy.get("files").asDouble()).isEqualTo(10);
    assertThat(busy.at("/p50/read").asDouble()).isBetween(0.050, 0.0505);
    assertThat(busy.at("/p99/read").asDouble()).isBetween(0.099, 0.09999);
    assertThat(idle.get("files").asDouble()).isZero();
    assertThat(idle.get("p99")).isEmpty();
    assertThat(timelines.json(Metrics.LONE).at("/totals/failed").asInt()).isEqualTo(30);
  }

  @Test
  void itKeepsTenMinutesAndTheLastLatencyForGood() {
    load(Metrics.LONE, 1, Duration.ofSeconds(4));

    step(1_000);

    JsonNode json = timelines.json(Metrics.LONE);
    assertThat(json.get("points")).hasSize(300);
    assertThat(json.at("/last_timed/p99/total").asDouble()).isBetween(4.0, 4.04);
    assertThat(json.at("/last_timed/at").asLong()).isEqualTo(Timeline.STEP.toMillis());
  }

  @Test
  void eachPipelineHasItsOwnAndTheProcessHasTheirSum() {
    step(6);
    load("fast", 100, Duration.ofMillis(10));
    load("slow", 20, Duration.ofSeconds(4));

    JsonNode all = step(2);
    JsonNode fast = Iterables.getLast(timelines.json("fast").get("points"));

    assertThat(all.get("files").asDouble()).isEqualTo(12);
    assertThat(all.at("/p50/total").asDouble()).isBetween(0.01, 0.0101);
    assertThat(all.at("/p99/total").asDouble()).isBetween(4.0, 4.04);
    assertThat(fast.at("/p99/total").asDouble()).isBetween(0.01, 0.0101);
    assertThat(timelines.json("fast").at("/totals/loaded").asInt()).isEqualTo(100);
    assertThat(timelines.json(Metrics.LONE).at("/totals/loaded").asInt()).isEqualTo(120);
    assertThat(timelines.json(Metrics.LONE).at("/totals/oldest_waiting").asDouble()).isEqualTo(4);
  }

  @Test
  void aDroppedPipelineLeavesNoHistoryAndNoNegativeRate() {
    load("gone", 100, Duration.ZERO);
    load("kept", 1, Duration.ZERO);
    step(6);

    metrics.drop("gone");

    assertThat(step(1).get("files").asDouble()).isZero();
    assertThat(timelines.json("gone").get("points")).isEmpty();
  }

  private void load(String pipeline, int files, Duration each) {
    Metrics own = metrics.ofPipeline(pipeline);
    own.counter(Series.named("files_total", "").with("status", "loaded")).inc(files);
    own.gauge(Series.named("longest_total_wait_seconds", ""), () -> each.toMillis() / 1e3);
    for (int i = 0; i < files; i++) {
      own.latency(Series.named("latency_seconds", "").with("found_by", "event")).record(each);
    }
  }

  private JsonNode step(int times) {
    for (int i = 0; i < times; i++) {
      now = now.plus(Timeline.STEP);
      timelines.sample(now);
    }
    return Iterables.getLast(timelines.json(Metrics.LONE).get("points"));
  }
}
