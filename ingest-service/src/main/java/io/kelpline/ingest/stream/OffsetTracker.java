package io.kelpline.ingest.stream;

import io.kelpline.engine.schedule.Receipt;
import io.kelpline.notifier.Topic;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Which of the topic's messages the driver has taken, and which of those are not yet committed. */
public final class OffsetTracker {
  private String topicId;
  private final Map<Integer, Long> next = new HashMap<>();
  private Map<Integer, NavigableSet<Long>> open = new HashMap<>();

  public OffsetTracker(TopicPosition start) {
    topicId = start.topicId();
    next.putAll(start.next());
  }

  /** Spark sends a message again when it runs a task again. */
  synchronized boolean isNew(Message message) {
    return message.offset() >= next.getOrDefault(message.partition(), 0L);
  }

  /** Offers a message, which is then open until its receipt is ended. */
  synchronized boolean take(Message message, Predicate<Receipt> taker) {
    long offset = message.offset();
    NavigableSet<Long> offsets = open.computeIfAbsent(message.partition(), p -> new TreeSet<>());
    offsets.add(offset);
    if (!taker.test(settled -> end(offsets, offset))) {
      offsets.remove(offset);
      return false;
    }
    next.put(message.partition(), offset + 1);
    return true;
  }

  private synchronized void end(Set<Long> offsets, long offset) {
    offsets.remove(offset);
  }

  /** Where a query goes on. */
  synchronized TopicPosition taken() {
    return new TopicPosition(topicId, next);
  }

  /** Where the next start goes on: at the oldest notice that is not yet committed. */
  public synchronized TopicPosition done() {
    Map<Integer, Long> done = new HashMap<>(next);
    open.forEach(
        (partition, offsets) -> {
          if (!offsets.isEmpty()) {
            done.put(partition, offsets.first());
          }
        });
    return new TopicPosition(topicId, done);
  }

  /** How many messages before these offsets are not yet committed. */
  synchronized long backlog(Map<Integer, Long> latest) {
    return taken().distanceTo(latest) + open.values().stream().mapToLong(Set::size).sum();
  }

  /** Moves to the nearest position that the topic still has, and says if notices were lost. */
  synchronized boolean restart(Topic.Extent extent) {
    TopicPosition before = taken();
    TopicPosition possible = before.within(extent);
    topicId = possible.topicId();
    next.clear();
    next.putAll(possible.next());
    if (possible.equals(before)) {
      return false;
    }
    open = new HashMap<>();
    return true;
  }
}
