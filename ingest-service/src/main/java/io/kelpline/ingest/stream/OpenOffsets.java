package io.kelpline.ingest.stream;

import io.kelpline.engine.schedule.Receipt;
import io.kelpline.notifier.Message;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** The messages that one pipeline has taken and not yet committed. */
final class OpenOffsets {
  private final Map<Integer, NavigableSet<Long>> byPartition = new HashMap<>();

  /** The message is open until the receipt is ended. */
  synchronized Receipt add(Message message) {
    long offset = message.offset();
    Set<Long> offsets = byPartition.computeIfAbsent(message.partition(), p -> new TreeSet<>());
    offsets.add(offset);
    return settled -> end(offsets, offset);
  }

  private synchronized void end(Set<Long> offsets, long offset) {
    offsets.remove(offset);
  }

  synchronized int count() {
    return byPartition.values().stream().mapToInt(Set::size).sum();
  }

  /** The reader's position, moved back to the oldest open message of each partition. */
  synchronized TopicPosition oldest(TopicPosition read) {
    Map<Integer, Long> oldest = new HashMap<>(read.next());
    byPartition.forEach(
        (partition, offsets) -> {
          if (!offsets.isEmpty()) {
            oldest.put(partition, offsets.first());
          }
        });
    return new TopicPosition(read.topicId(), oldest);
  }

  synchronized void forgetAll() {
    byPartition.clear();
  }
}
