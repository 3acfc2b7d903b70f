package io.kelpline.engine.schedule;

import com.google.common.collect.Comparators;
import io.kelpline.core.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Files that the store would not give although it is up, as when one volume server is down. They
 * wait here, so that they hold up no other. The scheduler's thread changes it; any may look.
 */
final class RetryQueue {
  private static final Duration FIRST_DELAY = Duration.ofMillis(100);
  private static final Duration LONGEST_DELAY = Duration.ofSeconds(10);

  /**
   * A claim's rest.
   *
   * @param refusedForNanos from the store's first error to the one that began it; negative without
   *     one
   */
  private record Due(long nanos, Claim claim, long refusedForNanos) {}

  private record Refusal(long nanos, Instant at) {}

  private final int capacity;
  // From a claim's first putting off to its end, also while it is tried again. "" if only slow.
  private final Map<Claim, String> reasons = new LinkedHashMap<>();
  private final Map<Claim, Refusal> firstRefusals = new HashMap<>();
  private final Map<Claim, Due> resting = new HashMap<>();
  private final Queue<Due> byTime = new PriorityQueue<>((a, b) -> Long.signum(a.nanos - b.nanos));

  RetryQueue(int capacity) {
    this.capacity = capacity;
  }

  /**
   * Takes a claim, unless it is full.
   *
   * @param reason the store's error; null if it only kept the file waiting
   */
  synchronized boolean add(Claim claim, @Nullable String reason) {
    if (reasons.size() >= capacity && !reasons.containsKey(claim)) {
      return false;
    }
    reasons.put(claim, reason != null ? reason : reasons.getOrDefault(claim, ""));
    long delay =
        Math.min(
            LONGEST_DELAY.toNanos(), FIRST_DELAY.toNanos() << Math.min(claim.timesPutOff(), 10));
    long now = System.nanoTime();
    var due =
        reason == null
            ? new Due(now, claim, -1)
            : new Due(
                now + delay,
                claim,
                now
                    - firstRefusals.computeIfAbsent(claim, first -> new Refusal(now, Instant.now()))
                        .nanos);
    resting.put(claim, due);
    byTime.add(due);
    return true;
  }

  /** Ends a claim's rest, and says whether it had one. */
  synchronized boolean wake(Claim claim) {
    return resting.remove(claim) != null;
  }

  synchronized void takeDue(Collection<Claim> into) {
    while (!byTime.isEmpty() && nanosUntilDue() <= 0) {
      Due due = byTime.remove();
      if (resting.remove(due.claim, due)) {
        into.add(due.claim);
      }
    }
  }

  synchronized long nanosUntilDue() {
    return byTime.isEmpty() ? Long.MAX_VALUE : byTime.element().nanos - System.nanoTime();
  }

  synchronized void forget(Claim claim) {
    reasons.remove(claim);
    firstRefusals.remove(claim);
  }

  /** Whether the store has just refused a file once more, that long after it first did. */
  synchronized boolean anyRefusedFor(Duration time) {
    return resting.values().stream().anyMatch(due -> due.refusedForNanos >= time.toNanos());
  }

  synchronized int size() {
    return reasons.size();
  }

  /** The store's error for each claim, or the empty text. */
  synchronized Map<Claim, String> reasons() {
    return Map.copyOf(reasons);
  }

  synchronized Optional<Wait> asWait() {
    return problem()
        .map(
            problem ->
                new Wait(
                    "a way to read every file",
                    firstRefusals.values().stream()
                        .map(Refusal::at)
                        .reduce(Instant.now(), Comparators::min),
                    "Cannot read %s.".formatted(problem)));
  }

  /** The first that the store has refused with an error, in words. */
  synchronized Optional<String> problem() {
    long others = reasons.values().stream().filter(reason -> !reason.isEmpty()).count() - 1;
    return reasons.entrySet().stream()
        .filter(entry -> !entry.getValue().isEmpty())
        .findFirst()
        .map(
            first ->
                first.getKey().path()
                    + (others > 0 ? " (and %d more)".formatted(others) : "")
                    + ": "
                    + first.getValue());
  }
}
