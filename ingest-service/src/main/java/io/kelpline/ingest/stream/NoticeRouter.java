package io.kelpline.ingest.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.codahale.metrics.Counter;
import com.google.common.util.concurrent.RateLimiter;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.notice.MalformedNoticeException;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.notice.NoticeJson;
import io.kelpline.notifier.Message;
import io.kelpline.notifier.Topic;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands each of the topic's messages to the pipelines whose folder it is about, and knows how far
 * the topic has been read. It never blocks.
 */
public final class NoticeRouter {
  static final Series IGNORED =
      Series.named("notices_ignored_total", "Messages that were not acted on.");
  private static final Logger LOG = LoggerFactory.getLogger(NoticeRouter.class);
  private static final int ROOM_FOR_ALL = 100_000;
  private static final int LEAST_ROOM = 1_000;

  private final boolean pushesBack;
  private final Consumer<Notice> observer;
  private final List<Subscription> subscriptions = new CopyOnWriteArrayList<>();
  private final Counter malformed;
  private final Counter foreign;
  private final RateLimiter warnings = RateLimiter.create(1);
  private volatile TopicPosition read;
  private volatile Map<Integer, Long> latest = Map.of();

  /**
   * Prepares for the first message.
   *
   * @param pushesBack whether a pipeline without room stops the reader, which suits only a lone one
   * @param observer hears of every gap, and of each notice that is for no pipeline
   */
  public NoticeRouter(
      TopicPosition start, boolean pushesBack, Consumer<Notice> observer, Metrics metrics) {
    this.read = start;
    this.pushesBack = pushesBack;
    this.observer = observer;
    malformed = metrics.counter(IGNORED.with("reason", "malformed"));
    foreign = metrics.counter(IGNORED.with("reason", "outside_source"));
  }

  public void add(Subscription subscription) {
    subscriptions.add(subscription);
  }

  public void remove(Subscription subscription) {
    subscriptions.remove(subscription);
  }

  /** Where a pipeline's next start may go on: at its oldest notice that is not yet committed. */
  public TopicPosition positionOf(Subscription subscription) {
    // A message is open before it counts as read, so none is missed between these two looks.
    return subscription.open().oldest(read);
  }

  /** How many notices wait for a pipeline. */
  public long backlogOf(Subscription subscription) {
    return subscription.open().count() + unread();
  }

  /** How many notices are unread because of the one pipeline that there is. */
  public long unread() {
    return pushesBack ? read.distanceTo(latest) : 0;
  }

  /** Where a query goes on. */
  TopicPosition read() {
    return read;
  }

  void noteEnd(Topic.Extent extent) {
    latest = extent.latest();
  }

  /** Moves to the nearest position that the topic still has. */
  synchronized void restart(Topic.Extent extent) {
    TopicPosition possible = read.within(extent);
    if (!possible.equals(read)) {
      LOG.warn("Kafka has lost notices. A scan will find their files.");
      subscriptions.forEach(Subscription::lost);
      read = possible;
    }
  }

  /** Takes as many messages as there is room for, from the first on, and says how many. */
  synchronized int take(List<Message> messages) {
    Map<Integer, Long> next = new HashMap<>(read.next());
    int taken = 0;
    for (Message message : messages) {
      // Spark sends a message again when it runs a task again.
      if (message.offset() >= next.getOrDefault(message.partition(), 0L)) {
        if (!route(message)) {
          break;
        }
        next.put(message.partition(), message.offset() + 1);
      }
      taken++;
    }
    read = new TopicPosition(read.topicId(), next);
    return taken;
  }

  private boolean route(Message message) {
    Notice notice;
    try {
      notice = NoticeJson.read(message.value());
    } catch (MalformedNoticeException e) {
      skip(message, e);
      return true;
    }
    List<Subscription> takers =
        UTF_8.newEncoder().canEncode(notice.path())
            ? subscriptions.stream().filter(each -> each.covers(notice)).toList()
            : List.of();
    for (Subscription taker : takers) {
      if (!taker.take(notice, message, read.topicId(), roomForEach())) {
        if (pushesBack) {
          return false;
        }
        taker.leaveToScan(notice);
      }
    }
    if (notice instanceof Notice.Gap) {
      observer.accept(notice);
    } else if (takers.isEmpty()) {
      foreign.inc();
      observer.accept(notice);
    }
    return true;
  }

  /** Fixed shares, so that what stuck pipelines hold is never taken from the others. */
  private int roomForEach() {
    return pushesBack
        ? Integer.MAX_VALUE
        : Math.max(LEAST_ROOM, ROOM_FOR_ALL / Math.max(1, subscriptions.size()));
  }

  private void skip(Message message, MalformedNoticeException flaw) {
    malformed.inc();
    if (warnings.tryAcquire()) {
      LOG.warn(
          "Skipping the message at offset {} of partition {}: {}.",
          message.offset(),
          message.partition(),
          flaw.getMessage());
    }
  }
}
