package io.kelpline.filer;

import io.kelpline.core.store.StoreEvent;
import io.kelpline.filer.wire.Wire;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/**
 * One watch of one filer's log. The filer replays from the time that it is given, so changes are
 * covered from the moment its clock was read, whenever the call reaches it.
 *
 * <p>SeaweedFS 4.18 has no heartbeat, and a stalled stream looks like a quiet one. So a silent
 * stream is replaced, and the replay brings whatever it held back.
 */
final class ChangeLogReader {
  /** A log file is named for the minute it starts in, and skipped if that is before the cursor. */
  private static final long REWIND_NS = Duration.ofMinutes(2).toNanos();

  /** A stream opened on a lone filer never shows one that joins later, however busy it is. */
  private static final long LONGEST_STREAM_NS = Duration.ofMinutes(10).toNanos();

  private static final int REMEMBERED_EVENTS = 1 << 16;

  private final Filer filer;
  private final Changes changes;
  private final Consumer<StoreEvent> listener;
  private final int clientId = ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE);

  /** Recent events by hash, so that a replay repeats few. A collision forgets the older one. */
  private final long[] seen = new long[REMEMBERED_EVENTS];

  private int epoch;
  private long startNs;
  private long cursorNs;

  ChangeLogReader(Filer filer, Changes changes, Consumer<StoreEvent> listener) {
    this.filer = filer;
    this.changes = changes;
    this.listener = listener;
  }

  void run(Optional<Instant> since) throws IOException, InterruptedException {
    long nowNs = filer.clock();
    // A cursor from a filer whose clock ran ahead must not hide what happens now.
    startNs = since.map(at -> Math.max(0, Math.min(nanos(at), nowNs) - REWIND_NS)).orElse(nowNs);
    cursorNs = startNs;
    try (EventStream stream = open(startNs)) {
      listener.accept(new StoreEvent.Subscribed(Instant.ofEpochSecond(0, nowNs)));
      follow(stream);
    }
    while (true) {
      // Throws if the silence was the filer's, and not the stream's.
      long clockNs = filer.clock();
      try (EventStream stream = open(Math.max(0, Math.min(cursorNs, clockNs) - REWIND_NS))) {
        follow(stream);
      }
    }
  }

  private EventStream open(long afterNs) {
    return new EventStream(
        filer,
        Wire.EventQuery.newBuilder()
            .setClientName("kelpline")
            .setClientId(clientId)
            .setClientEpoch(++epoch)
            .setPathPrefix(changes.pathPrefix())
            .setAfterNs(afterNs)
            .setTakesBatches(true)
            .setTakesHeartbeats(true)
            .build());
  }

  /** Returns when the stream should be replaced. */
  private void follow(EventStream stream) throws IOException, InterruptedException {
    long openedAt = System.nanoTime();
    long replayUntilNs = cursorNs;
    // Not before it has got past the replay, or a slow listener would never see anything new.
    while (System.nanoTime() - openedAt < LONGEST_STREAM_NS || cursorNs == replayUntilNs) {
      Wire.Event event = stream.next(filer.timeout());
      if (event == null) {
        return;
      }
      handle(event);
      for (Wire.Event more : event.getRestOfBatchList()) {
        handle(more);
      }
    }
  }

  private void handle(Wire.Event event) throws IOException {
    // A heartbeat, whose time is no point to resume from.
    if (!event.hasChange()) {
      return;
    }
    cursorNs = Math.max(cursorNs, event.getAtNs());
    // Times are neither unique nor ordered, so only an event's identity makes it a repeat.
    Wire.Change change = event.getChange();
    long identity = event.getAtNs();
    identity = identity * 1_000_003 + event.getFolder().hashCode();
    identity = identity * 1_000_003 + change.getBefore().getName().hashCode();
    identity = identity * 1_000_003 + change.getAfter().getName().hashCode();
    identity = identity * 1_000_003 + change.getSerializedSize();
    int slot = (int) ((identity * 0x9E3779B97F4A7C15L) >>> 48);
    boolean isRepeat = epoch > 1 && (seen[slot] == identity || event.getAtNs() < startNs);
    seen[slot] = identity;
    if (!isRepeat) {
      changes.report(event, listener);
    }
  }

  private static long nanos(Instant at) {
    return FilerEntry.instant(at.getEpochSecond()).getEpochSecond() * 1_000_000_000 + at.getNano();
  }
}
