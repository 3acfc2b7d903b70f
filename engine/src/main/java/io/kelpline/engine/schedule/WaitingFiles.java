package io.kelpline.engine.schedule;

import com.google.common.collect.Comparators;
import io.kelpline.core.notice.Notice;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The files that the scheduler has been told of, and that have not landed. For any thread. */
public final class WaitingFiles {
  private record Waiting(Instant since, long bytes) {}

  private final Map<Claim, Waiting> all = new ConcurrentHashMap<>();

  void add(Claim claim, Notice.File notice) {
    all.merge(
        claim,
        new Waiting(notice.publishedAt(), notice.file().size()),
        (first, next) -> new Waiting(Comparators.min(first.since, next.since), next.bytes));
  }

  void remove(Claim claim) {
    all.remove(claim);
  }

  /** When the oldest was announced. */
  public Optional<Instant> oldest() {
    return all.values().stream().map(Waiting::since).min(Comparator.naturalOrder());
  }

  public int count() {
    return all.size();
  }

  public long bytes() {
    return all.values().stream().mapToLong(Waiting::bytes).sum();
  }
}
