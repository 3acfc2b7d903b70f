package io.kelpline.source;

import io.kelpline.tables.stage.StageEntry;
import io.kelpline.tables.stage.StageQueue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What a source adds to its query's progress. Spark asks after each trigger, idle ones too. */
final class SourceProgress {
  private final StageQueue queue;
  private List<StageEntry> running = List.of();
  private long done;
  private Map<String, String> ofLastBatch = Map.of();

  SourceProgress(StageQueue queue) {
    this.queue = queue;
  }

  void doneThrough(long version) {
    done = version;
  }

  void began(List<StageEntry> batch) {
    running = batch;
  }

  Map<String, String> metrics(Optional<Loader> loader) {
    if (!running.isEmpty()) {
      done = running.get(running.size() - 1).version();
      ofLastBatch = timed(running);
      running = List.of();
    }
    StageQueue.Amount staged = queue.after(done);
    StageQueue.Amount unread = loader.map(Loader::waiting).orElse(StageQueue.Amount.NONE);
    Map<String, String> metrics = new TreeMap<>(ofLastBatch);
    metrics.put("numFilesOutstanding", Long.toString(staged.files() + unread.files()));
    metrics.put("numBytesOutstanding", Long.toString(staged.bytes() + unread.bytes()));
    loader
        .flatMap(Loader::unresolved)
        .ifPresent(
            files -> {
              metrics.put("numFilesFailed", Long.toString(files.failed()));
              metrics.put("numFilesHeld", Long.toString(files.held()));
            });
    return metrics;
  }

  private static Map<String, String> timed(List<StageEntry> batch) {
    long now = System.currentTimeMillis();
    long[] millis =
        batch.stream()
            .flatMap(entry -> entry.files().stream())
            .mapToLong(file -> Math.max(0, now - file.completedAt()))
            .sorted()
            .toArray();
    return Map.of(
        "numFilesInLastBatch", Integer.toString(millis.length),
        "latencyP50Ms", Long.toString(millis[(millis.length - 1) / 2]),
        "latencyMaxMs", Long.toString(millis[millis.length - 1]));
  }
}
