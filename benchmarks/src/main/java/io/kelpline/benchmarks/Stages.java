package io.kelpline.benchmarks;

import io.kelpline.checkpoint.Times;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.identity.Landed;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Where Kelpline's own clock says that each file's time went. */
final class Stages implements CommitListener {
  private final Map<String, Samples> stages = new LinkedHashMap<>();

  @Override
  public synchronized void committed(List<Landed> files, Instant at) {
    for (Landed file : files) {
      Times times = file.record().times();
      add("notify", times.completedAt(), times.publishedAt());
      add("queue", times.publishedAt(), times.admittedAt());
      add("read", times.admittedAt(), times.readAt());
      add("commit", times.readAt(), at);
    }
  }

  private void add(String stage, Instant from, Instant to) {
    stages.computeIfAbsent(stage, name -> new Samples()).add(Duration.between(from, to).toNanos());
  }

  synchronized void record(Lab lab, String side, String scenario) {
    stages.forEach(
        (stage, samples) -> lab.record(side, scenario, stage + " p50 ms", samples.millis(50)));
  }
}
