package io.kelpline.filer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.kelpline.core.Outages;
import io.kelpline.core.store.StoreEvent;
import io.kelpline.filer.wire.Wire;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One watch of one filer's log. The filer replays from the time that it is given, so changes are
 * covered from the moment its clock was read, whenever the call reaches it.
 *
 * <p>The live stream always starts at the present, and the past comes on a second one. From
 * SeaweedFS 4.43, a stream that starts in the past waits for every filer to flush its log, and on a
 * busy cluster may never catch up.
 *
 * <p>SeaweedFS 4.18 has no heartbeat, and a stalled stream looks like a quiet one. So a silent
 * stream is replaced, and a replay brings whatever it held back.
 */
final class ChangeLogReader {
  private static final Logger LOG = LoggerFactory.getLogger(ChangeLogReader.class);

  /** A log file is named for the minute it starts in, and skipped if that is before the cursor. */
  private static final long REWIND_NS = Duration.ofMinutes(2).toNanos();

  /** A new live stream also brings what was on its way through the old one. */
  private static final long OVERLAP_NS = Duration.ofSeconds(2).toNanos();

  private static final long NONE = Long.MAX_VALUE;

  private final Filer filer;
  private final Changes changes;
  private final Consumer<StoreEvent> listener;
  private final Duration patience;
  private final int liveId = ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE - 1);
  private final int replayId = liveId + 1;
  private final BlockingQueue<EventStream.Arrival> inbox = new LinkedBlockingQueue<>();
  private final RecentEvents recent;
  private final PeerProbe peers;
  private final long startNs;

  private EventStream live;
  private @Nullable EventStream replay;
  private int epoch;
  private long liveOpenedNs;
  private long liveOpenedNanos;
  private long cursorNs;

  /** Where the next replay starts, once the one under way has ended. */
  private long owedFromNs;

  private long caughtUpNanos = System.nanoTime();
  private long caughtUpCursorNs;

  /**
   * Subscribes. Call {@link #run} next.
   *
   * @param patience how long the live stream may be silent
   * @param recent what the listener has had, also from earlier watches
   */
  ChangeLogReader(
      Filer filer,
      Changes changes,
      Optional<Instant> since,
      Duration patience,
      PeerProbe peers,
      RecentEvents recent,
      Consumer<StoreEvent> listener)
      throws IOException {
    this.filer = filer;
    this.changes = changes;
    this.listener = listener;
    this.patience = patience;
    this.peers = peers;
    this.recent = recent;
    long nowNs = filer.clock();
    // A cursor from a filer whose clock ran ahead must not hide what happens now.
    startNs = since.map(at -> Math.max(0, Math.min(nanos(at), nowNs) - REWIND_NS)).orElse(nowNs);
    owedFromNs = since.isPresent() ? startNs : NONE;
    caughtUpCursorNs = nowNs;
    live = openLive(nowNs);
  }

  /** Never returns normally. */
  void run() throws IOException, InterruptedException {
    try {
      listener.accept(new StoreEvent.Subscribed(instant(liveOpenedNs)));
      while (true) {
        startReplayIfOwed();
        EventStream.Arrival next = inbox.poll();
        if (next == null) {
          caughtUp();
          next = inbox.poll(patience.toNanos() / 12, NANOSECONDS);
        }
        if (next != null) {
          receive(next);
        }
        if (inbox.isEmpty()) {
          replaceSilentStreams();
        }
        if (peers.findsBlind(live, filerNowNs())) {
          long blindFromNs = liveOpenedNs;
          renewLive();
          lost(blindFromNs, "another filer may have joined");
        }
      }
    } finally {
      live.close();
      peers.close();
      endReplay();
    }
  }

  private void receive(EventStream.Arrival arrival) throws IOException {
    EventStream stream = arrival.stream();
    if (arrival instanceof EventStream.Message message) {
      // The first stream is not rewound, so nothing on it is from before the watch.
      long earliestNs = stream.query().getClientEpoch() == 1 ? Long.MIN_VALUE : startNs;
      report(message.event(), earliestNs);
      for (Wire.Event more : message.event().getRestOfBatchList()) {
        report(more, earliestNs);
      }
      stream.taken();
    } else if (arrival instanceof EventStream.End end && stream.equals(live)) {
      throw end.status().isOk()
          ? new IOException("the filer at %s ended its event stream".formatted(filer.address()))
          : filer.failure(end.status());
    } else if (arrival instanceof EventStream.End end && stream.equals(replay)) {
      endReplay();
      if (!end.status().isOk()) {
        lost(stream.query().getAfterNs(), Outages.describe(filer.failure(end.status())));
      }
    }
  }

  private void report(Wire.Event event, long earliestNs) throws IOException {
    // A heartbeat has no change, and its time is no point to resume from.
    if (event.hasChange()) {
      cursorNs = Math.max(cursorNs, event.getAtNs());
      if (event.getAtNs() >= earliestNs && !recent.contains(event)) {
        changes.report(event, listener);
        // Only now, since a report that fails must come again.
        recent.add(event);
      }
    }
  }

  /** A filer skips, without a word, what has left its memory before a slow reader got to it. */
  private void caughtUp() {
    if (System.nanoTime() - caughtUpNanos > patience.multipliedBy(2).toNanos()) {
      lost(caughtUpCursorNs, "they came faster than they could be announced");
    }
    caughtUpNanos = System.nanoTime();
    caughtUpCursorNs = Math.max(cursorNs, liveOpenedNs);
  }

  private void replaceSilentStreams() throws IOException {
    if (live.silence().compareTo(patience) >= 0) {
      renewLive();
    }
    // A healthy replay can be held for two minutes.
    if (replay != null && replay.silence().compareTo(patience.multipliedBy(6)) >= 0) {
      long fromNs = replay.query().getAfterNs();
      endReplay();
      lost(fromNs, "their replay has stalled");
    }
  }

  private void renewLive() throws IOException {
    // Throws if the silence was the filer's, and not the stream's.
    long nowNs = filer.clock();
    long heardNs = Math.min(Math.max(cursorNs, liveOpenedNs), nowNs);
    owedFromNs = Math.min(owedFromNs, Math.max(0, heardNs - REWIND_NS));
    live.close();
    live = openLive(nowNs);
  }

  private EventStream openLive(long nowNs) {
    long afterNs = epoch == 0 ? nowNs : nowNs - OVERLAP_NS;
    liveOpenedNs = nowNs;
    liveOpenedNanos = System.nanoTime();
    peers.reset();
    return new EventStream(filer, query(liveId, afterNs).build(), inbox::add);
  }

  private void startReplayIfOwed() {
    if (replay == null && owedFromNs != NONE) {
      Wire.EventQuery past = query(replayId, owedFromNs).setUntilNs(liveOpenedNs).build();
      replay = new EventStream(filer, past, inbox::add);
      owedFromNs = NONE;
    }
  }

  private void endReplay() {
    if (replay != null) {
      replay.close();
      replay = null;
    }
  }

  private Wire.EventQuery.Builder query(int clientId, long afterNs) {
    return Wire.EventQuery.newBuilder()
        .setClientName("kelpline")
        .setClientId(clientId)
        .setClientEpoch(++epoch)
        .setPathPrefix(changes.pathPrefix())
        .setAfterNs(afterNs)
        .setTakesBatches(true)
        .setTakesHeartbeats(true);
  }

  private void lost(long fromNs, String reason) {
    LOG.info("Events of the filer at {} may be missing: {}.", filer.address(), reason);
    listener.accept(new StoreEvent.Lost(instant(fromNs), instant(filerNowNs())));
  }

  private long filerNowNs() {
    return liveOpenedNs + (System.nanoTime() - liveOpenedNanos);
  }

  private static Instant instant(long ns) {
    return Instant.ofEpochSecond(0, ns);
  }

  private static long nanos(Instant at) {
    return FilerEntry.instant(at.getEpochSecond()).getEpochSecond() * 1_000_000_000 + at.getNano();
  }
}
