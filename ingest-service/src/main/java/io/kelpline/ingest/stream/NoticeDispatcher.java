package io.kelpline.ingest.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.codahale.metrics.Counter;
import com.google.common.util.concurrent.RateLimiter;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.notice.MalformedNoticeException;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.notice.NoticeJson;
import io.kelpline.core.store.Location;
import io.kelpline.engine.Engine;
import io.kelpline.engine.reconcile.Reconciler;
import io.kelpline.engine.schedule.Receipt;
import io.kelpline.engine.schedule.Scheduler;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.notifier.PathFilter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands each of the topic's messages to those who act on it. It never blocks. */
public final class NoticeDispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(NoticeDispatcher.class);

  private final Location source;
  private final PathFilter filter;
  private final Scheduler scheduler;
  private final Reconciler reconciler;
  private final OffsetTracker offsets;
  private final Counter malformed;
  private final Counter foreign;
  private final RateLimiter warnings = RateLimiter.create(1);
  private volatile Map<Integer, Long> offsetsAtStart;

  /**
   * Prepares for the first message.
   *
   * @param offsetsAtStart the topic's end before the first scan, which so covers any gap before it
   */
  public NoticeDispatcher(
      PipelineSpec spec,
      Engine engine,
      OffsetTracker offsets,
      Map<Integer, Long> offsetsAtStart,
      Metrics metrics) {
    this.source = spec.source();
    this.filter = spec.filter();
    this.scheduler = engine.scheduler();
    this.reconciler = engine.reconciler();
    this.offsets = offsets;
    this.offsetsAtStart = offsetsAtStart;
    Series ignored = Series.named("notices_ignored_total", "Messages that were not acted on.");
    malformed = metrics.counter(ignored.with("reason", "malformed"));
    foreign = metrics.counter(ignored.with("reason", "outside_source"));
  }

  /** Takes as many messages as there is room for, from the first on, and says how many. */
  int take(List<Message> messages) {
    if (!reconciler.letsNewFilesIn()) {
      return 0;
    }
    int taken = 0;
    for (Message message : messages) {
      if (offsets.isNew(message)) {
        Optional<Notice> notice = forScheduler(message);
        if (!offsets.take(message, receipt -> offer(notice, receipt))) {
          break;
        }
      }
      taken++;
    }
    return taken;
  }

  private boolean offer(Optional<Notice> notice, Receipt receipt) {
    if (notice.isEmpty()) {
      receipt.ended(true);
      return true;
    }
    return scheduler.offer(notice.get(), receipt);
  }

  /** Deals with any message that is not about one of this pipeline's files. */
  private Optional<Notice> forScheduler(Message message) {
    Notice notice;
    try {
      notice = NoticeJson.read(message.value());
    } catch (MalformedNoticeException e) {
      malformed.inc();
      if (warnings.tryAcquire()) {
        LOG.warn(
            "Skipping the message at offset {} of partition {}: {}.",
            message.offset(),
            message.partition(),
            e.getMessage());
      }
      return Optional.empty();
    }
    if (!source.isSameKindAs(notice.store())) {
      foreign.inc();
    } else if (notice instanceof Notice.Gap gap) {
      if (overlaps(gap.path())
          && message.offset() >= offsetsAtStart.getOrDefault(message.partition(), 0L)) {
        reconciler.request();
      }
    } else if (!source.contains(notice.path()) || !UTF_8.newEncoder().canEncode(notice.path())) {
      foreign.inc();
    } else if (!(notice instanceof Notice.File file)) {
      return Optional.of(notice);
    } else if (filter.accepts(file.file())) {
      if (file.foundBy() == Notice.FoundBy.EVENT) {
        reconciler.sawActivity(file.path());
      }
      return Optional.of(notice);
    }
    return Optional.empty();
  }

  private boolean overlaps(String folder) {
    String prefix = folder.endsWith("/") ? folder : folder + "/";
    return source.prefix().startsWith(prefix) || prefix.startsWith(source.prefix());
  }

  /** Notices were lost: the topic was made again, or its offsets have expired. */
  void lost() {
    LOG.warn("Kafka has lost notices. A scan will find their files.");
    // A new topic counts from 0 again.
    offsetsAtStart = Map.of();
    reconciler.request();
  }
}
