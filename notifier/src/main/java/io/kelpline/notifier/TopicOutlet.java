package io.kelpline.notifier;

import io.kelpline.core.Wait;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.Location;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Notices go to a topic, which also keeps the cursor. A local folder has no log to resume. */
final class TopicOutlet implements Outlet {
  private final Topic topic;
  private final boolean hasLog;
  private final Publisher publisher;
  private final CursorStore cursor;
  private volatile @Nullable Instant saved;

  TopicOutlet(Topic topic, Location source, Metrics metrics) {
    this.topic = topic;
    hasLog = !source.isLocal();
    cursor = new CursorStore(topic, source);
    publisher = new Publisher(topic, metrics);
  }

  @Override
  public void publish(Notice notice) {
    publisher.publish(notice);
  }

  @Override
  public void repeat(Notice notice) {
    publisher.repeat(notice);
  }

  @Override
  public Optional<Instant> open() throws IOException {
    topic.ensureExists();
    return hasLog ? cursor.load() : Optional.empty();
  }

  @Override
  public void flush(Optional<Instant> resumeAt) throws IOException {
    Map<Integer, Long> endOffsets = publisher.flush();
    if (hasLog && resumeAt.isPresent() && !resumeAt.get().equals(saved)) {
      cursor.save(resumeAt.get(), endOffsets);
      saved = resumeAt.get();
    }
  }

  @Override
  public List<Wait> outages() {
    return publisher.outages();
  }

  @Override
  public List<Notice> underWay() {
    return publisher.unacknowledged();
  }

  @Override
  public void close() {
    publisher.close();
  }
}
