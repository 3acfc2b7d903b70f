package io.kelpline.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.codahale.metrics.Counter;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.notice.MalformedNoticeException;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.notice.NoticeJson;
import io.kelpline.core.store.Location;
import io.kelpline.ingest.batch.Ingestor;
import io.kelpline.ingest.reconcile.Reconciler;
import io.kelpline.ingest.spec.IngestOptions;
import io.kelpline.ingest.spec.PipelineSpec;
import io.kelpline.ingest.state.Committer;
import io.kelpline.ingest.state.Settings;
import io.kelpline.ingest.stream.NoticeStream;
import io.kelpline.ingest.stream.TopicPosition;
import io.kelpline.notifier.PathFilter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands each batch of the topic's messages to those who act on them. */
final class Dispatcher implements NoticeStream.Handler {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

  private static final int BACKFILL_FILES = 1_000;

  private final Location source;
  private final PathFilter filter;
  private final Duration minCommitInterval;
  private final Ingestor ingestor;
  private final Reconciler reconciler;
  private final Committer committer;
  private final boolean removesRows;
  private final Counter malformed;
  private final Counter foreign;
  private final PutOff putOff;
  private final Lock busy = new ReentrantLock(/* fair= */ true);
  private volatile Map<Integer, Long> offsetsAtStart;
  private volatile boolean stopping;
  private volatile @Nullable Instant oldestWaiting;

  private long nextBatchNanos = System.nanoTime();

  /**
   * Prepares for the first batch.
   *
   * @param offsetsAtStart the topic's end before the first scan, which so covers any gap before it
   */
  Dispatcher(
      PipelineSpec spec,
      Ingestor ingestor,
      Reconciler reconciler,
      Committer committer,
      PutOff putOff,
      Map<Integer, Long> offsetsAtStart,
      Metrics metrics) {
    this.source = spec.source();
    this.filter = spec.filter();
    this.minCommitInterval = spec.options().get(IngestOptions.MIN_COMMIT_INTERVAL);
    this.removesRows = spec.options().get(IngestOptions.ON_DELETE) == IngestOptions.OnDelete.REMOVE;
    this.ingestor = ingestor;
    this.reconciler = reconciler;
    this.committer = committer;
    this.offsetsAtStart = offsetsAtStart;
    Series ignored = Series.named("notices_ignored_total", "Messages that were not acted on.");
    malformed = metrics.counter(ignored.with("reason", "malformed"));
    foreign = metrics.counter(ignored.with("reason", "outside_source"));
    this.putOff = putOff;
    metrics.gauge(
        Series.named(
            "oldest_waiting_seconds",
            "How long ago the oldest file that is being read, or is unavailable, was announced."),
        () ->
            Stream.concat(Stream.ofNullable(oldestWaiting), putOff.announcedAt())
                .mapToDouble(at -> Duration.between(at, Instant.now()).toMillis() / 1000.0)
                .max()
                .orElse(0));
  }

  @Override
  public void process(List<NoticeStream.Message> batch) {
    long began = System.nanoTime();
    List<Notice.File> files = new ArrayList<>();
    List<String> deleted = new ArrayList<>();
    sort(batch, files, deleted);
    oldestWaiting =
        files.stream().map(Notice.File::publishedAt).min(Comparator.naturalOrder()).orElse(null);
    busy.lock();
    try {
      if (stopping) {
        throw new CancellationException("Stopping");
      }
      letLiveFilesGoFirst(files);
      Ingestor.Result result = ingestor.ingest(files, deleted);
      if (result.commits() > 0) {
        nextBatchNanos = began + minCommitInterval.toNanos();
      }
      putOff.add(result.unavailable());
    } finally {
      busy.unlock();
      oldestWaiting = null;
    }
    if (removesRows && deleted.stream().anyMatch(this::isStillThere)) {
      // The source was empty, so the rows were left. The reconciler keeps an eye on it.
      reconciler.request();
    }
  }

  /**
   * In a commit of their own, unless the batch is small or is to choose the table's format or
   * columns.
   */
  private void letLiveFilesGoFirst(List<Notice.File> files) {
    if (files.size() < BACKFILL_FILES
        || committer.ledger().setting(Settings.FORMAT).isEmpty()
        || Settings.awaitsFirstBatch(committer.ledger())) {
      return;
    }
    List<Notice.File> live =
        files.stream().filter(file -> file.foundBy() == Notice.FoundBy.EVENT).toList();
    if (files.size() - live.size() >= BACKFILL_FILES) {
      var unused = ingestor.ingest(live, List.of());
    }
  }

  private boolean isStillThere(String path) {
    return committer.ledger().latest(path).filter(record -> record.goneAt() == null).isPresent();
  }

  private void sort(
      List<NoticeStream.Message> batch, List<Notice.File> files, List<String> deleted) {
    boolean warned = false;
    for (NoticeStream.Message message : batch) {
      Notice notice;
      try {
        notice = NoticeJson.read(message.value());
      } catch (MalformedNoticeException e) {
        malformed.inc();
        if (!warned) {
          warned = true;
          LOG.warn(
              "Skipping the message at offset {} of partition {}: {}.",
              message.offset(),
              message.partition(),
              e.getMessage());
        }
        continue;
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
      } else if (notice instanceof Notice.File file) {
        if (filter.accepts(file.file())) {
          files.add(file);
          if (file.foundBy() == Notice.FoundBy.EVENT) {
            reconciler.sawActivity(file.path());
          }
        }
      } else {
        deleted.add(notice.path());
      }
    }
  }

  private boolean overlaps(String folder) {
    String prefix = folder.endsWith("/") ? folder : folder + "/";
    return source.prefix().startsWith(prefix) || prefix.startsWith(source.prefix());
  }

  @Override
  public void processed(TopicPosition position) throws InterruptedException {
    committer.note(Settings.TOPIC_POSITION, position.stored());
    TimeUnit.NANOSECONDS.sleep(nextBatchNanos - System.nanoTime());
  }

  @Override
  public void lost() {
    LOG.warn("Kafka has lost notices. A scan will find their files.");
    // A new topic counts from 0 again.
    offsetsAtStart = Map.of();
    reconciler.request();
  }

  /** Lets the batch in progress end, for a while at most, and starts no other. */
  void finishBatch(Duration patience) throws InterruptedException {
    stopping = true;
    if (busy.tryLock(patience.toMillis(), TimeUnit.MILLISECONDS)) {
      busy.unlock();
    }
  }
}
