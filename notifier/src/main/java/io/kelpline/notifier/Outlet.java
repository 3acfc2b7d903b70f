package io.kelpline.notifier;

import io.kelpline.core.Wait;
import io.kelpline.core.notice.Notice;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Where a notifier's notices go. One in the same process needs no more than {@link #publish}. */
public interface Outlet extends AutoCloseable {
  /** It may block while it has no room. */
  void publish(Notice notice);

  /** For a notice of an event from before the cursor, which has most likely been published. */
  default void repeat(Notice notice) {
    publish(notice);
  }

  /** Gives where to resume the store's log, if that is known. */
  default Optional<Instant> open() throws IOException {
    return Optional.empty();
  }

  /** Waits until all so far has arrived, and then notes where to resume, if that is given. */
  default void flush(Optional<Instant> resumeAt) throws IOException {}

  /** Why notices do not get through at the moment. */
  default List<Wait> outages() {
    return List.of();
  }

  /** The notices that have not arrived yet, without repeats. */
  default List<Notice> underWay() {
    return List.of();
  }

  @Override
  default void close() {}
}
