package io.kelpline.notifier;

import io.kelpline.core.notice.Notice;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;

/** Where a notifier's notices go. One in the same process needs no more than {@link #publish}. */
public interface Outlet extends AutoCloseable {
  /** It may block while it has no room. */
  void publish(Notice notice);

  /** For messages, such as "topic orders". */
  default String name() {
    return "the outlet";
  }

  /** Gives where to resume the store's log, if that is known. */
  default Optional<Instant> open() throws IOException {
    return Optional.empty();
  }

  /** Waits until all so far has arrived, and then notes where to resume, if that is given. */
  default void flush(Optional<Instant> resumeAt) throws IOException {}

  /** Why notices do not get through at the moment. */
  default Optional<String> outage() {
    return Optional.empty();
  }

  @Override
  default void close() {}
}
