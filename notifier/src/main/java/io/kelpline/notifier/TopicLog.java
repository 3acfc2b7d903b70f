package io.kelpline.notifier;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The topic, as one who only reads it sees it. */
public interface TopicLog {
  /** Reads from given offsets, in no consumer group. For one thread. */
  interface Reader extends AutoCloseable {
    /**
     * Returns as soon as there are any.
     *
     * @throws IOException also if the topic no longer has the offsets
     */
    List<Message> poll(Duration patience) throws IOException;

    @Override
    void close();
  }

  String name();

  Topic.Extent extent() throws IOException;

  /** With the next offset of each partition. */
  Reader readFrom(Map<Integer, Long> offsets) throws IOException;
}
