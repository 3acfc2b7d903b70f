package io.kelpline.engine.reconcile;

import io.kelpline.core.notice.Notice;
import io.kelpline.core.pending.PendingFile;
import io.kelpline.engine.identity.Occasion;
import io.kelpline.engine.schedule.Handover;
import io.kelpline.engine.schedule.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Gathers a scan's notices, hands them to the scheduler a round at a time, and then publishes them.
 */
final class Findings implements Consumer<Notice> {
  private static final long MOST_GATHERING_NANOS = Duration.ofMillis(200).toNanos();

  private final Scheduler scheduler;
  private final Handover handover;
  private final Announcer announcer;
  private final Runnable onHandover;
  private final List<Notice> gathered = Collections.synchronizedList(new ArrayList<>());
  private boolean gathers = true;
  private int roundSize;
  private long firstNanos;

  Findings(Scheduler scheduler, Handover handover, Announcer announcer, Runnable onHandover) {
    this.scheduler = scheduler;
    this.handover = handover;
    this.announcer = announcer;
    this.onHandover = onHandover;
  }

  @Override
  public void accept(Notice notice) {
    if (gathered.isEmpty()) {
      firstNanos = System.nanoTime();
      roundSize = scheduler.roundSize();
    }
    gathered.add(notice);
    if (gathered.size() >= roundSize) {
      handOver();
    } else if (!gathers) {
      handOverUnlessFirstBatch();
    }
  }

  /**
   * For files that come to rest one by one, which may be as far apart as the quiet period is long.
   */
  void stopGathering() {
    gathers = false;
    handOverUnlessFirstBatch();
  }

  /** So that the few files that a long scan finds do not wait for its end. */
  void handOverIfOld() {
    if (!gathered.isEmpty() && System.nanoTime() - firstNanos > MOST_GATHERING_NANOS) {
      handOverUnlessFirstBatch();
      firstNanos = System.nanoTime();
    }
  }

  /** A new table's files stay together, since they choose its format and columns. */
  void handOverUnlessFirstBatch() {
    if (!scheduler.awaitsFirstBatch()) {
      handOver();
    }
  }

  /** For any thread. */
  Stream<PendingFile> pending() {
    return PendingFile.among(List.copyOf(gathered).stream(), PendingFile.Awaited.TURN);
  }

  void handOver() {
    handover.submit(gathered, Occasion.ANNOUNCED);
    onHandover.run();
    gathered.forEach(announcer::publish);
    gathered.clear();
  }
}
