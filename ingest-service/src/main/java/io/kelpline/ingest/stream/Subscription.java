package io.kelpline.ingest.stream;

import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.pending.PendingFile;
import io.kelpline.engine.Engine;
import io.kelpline.engine.Intake;
import io.kelpline.engine.schedule.Receipt;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.notifier.Message;
import io.kelpline.notifier.Topic;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One pipeline's part of the topic. It never blocks. Whatever it does not get, because it came too
 * late or had no room, was published before one of the pipeline's scans began.
 */
public final class Subscription {
  private final Intake intake;
  private final OpenOffsets open = new OpenOffsets();
  private volatile Topic.@Nullable Extent beforeFirstScan;

  /** The first scan begins after the topic had this extent, and so covers any gap within it. */
  public Subscription(
      PipelineSpec spec, Engine engine, Topic.Extent beforeFirstScan, Metrics metrics) {
    this.beforeFirstScan = beforeFirstScan;
    intake =
        new Intake(spec, engine, metrics.counter(NoticeRouter.IGNORED.with("reason", "no_room")));
  }

  public Stream<PendingFile> pending() {
    return intake.pending();
  }

  boolean covers(Notice notice) {
    return intake.covers(notice);
  }

  /**
   * Acts on a notice that it {@link #covers}, unless it has no room for it.
   *
   * @param room how many of its notices may be open
   */
  boolean take(Notice notice, Message message, String topicId, int room) {
    if (notice instanceof Notice.Gap) {
      if (!isBeforeFirstScan(message, topicId)) {
        intake.askForScan();
      }
      return true;
    }
    if (!intake.wants(notice)) {
      return true;
    }
    // A scan's finds come back over the topic, and must leave room for new files.
    if (open.count() >= (Intake.isFromAScan(notice) ? room / 2 : room)) {
      return false;
    }
    Receipt receipt = open.add(message);
    boolean taken = intake.offer(notice, receipt);
    if (!taken) {
      receipt.ended(false);
    }
    return taken;
  }

  private boolean isBeforeFirstScan(Message message, String topicId) {
    Topic.Extent extent = beforeFirstScan;
    return extent != null
        && extent.topicId().equals(topicId)
        && message.offset() < extent.latest().getOrDefault(message.partition(), 0L);
  }

  void leaveToScan(Notice notice) {
    intake.leaveToScan(notice);
  }

  /** Kafka has lost notices, and its offsets may count from 0 again. */
  void lost() {
    beforeFirstScan = null;
    open.forgetAll();
    intake.askForScan();
  }

  OpenOffsets open() {
    return open;
  }
}
