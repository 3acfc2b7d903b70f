package io.kelpline.filer;

import com.google.common.collect.Comparators;
import io.kelpline.filer.wire.Wire;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Notices that a stream has gone blind: one that was opened on a lone filer never shows a filer
 * that joins later, however busy it is.
 *
 * <p>A filer keeps its lone subscribers apart from the others, and refuses a duplicate of either
 * kind. So the stream's own query is sent again, and if the filer takes it, it has peers now.
 */
final class PeerProbe implements AutoCloseable {
  static final String REFUSED_ALONE = "duplicated local subscription";
  static final String REFUSED_WITH_PEERS = "duplicated subscription";

  private static final Duration LONGEST_INTERVAL = Duration.ofMinutes(10);

  private final Filer filer;
  private final Duration usualInterval;
  private Duration interval;
  private long askedAtNanos;
  private boolean showsPeers;
  private @Nullable EventStream duplicate;
  private CompletableFuture<EventStream.Arrival> answer = new CompletableFuture<>();

  PeerProbe(Filer filer, Duration interval) {
    this.filer = filer;
    this.usualInterval = interval;
    this.interval = interval;
  }

  /** Starts afresh, for a new stream. */
  void reset() {
    close();
    showsPeers = false;
    askedAtNanos = System.nanoTime();
  }

  /** Call it regularly. It never waits. */
  boolean findsBlind(EventStream stream, long filerNowNs) {
    Duration sinceAsked = Duration.ofNanos(System.nanoTime() - askedAtNanos);
    if (duplicate == null) {
      if (!showsPeers && sinceAsked.compareTo(interval) >= 0) {
        answer = new CompletableFuture<>();
        askedAtNanos = System.nanoTime();
        Wire.EventQuery again = stream.query().toBuilder().setAfterNs(filerNowNs).build();
        duplicate = new EventStream(filer, again, answer::complete);
      }
      return false;
    }
    // SeaweedFS 4.18 says nothing on a stream that it has taken.
    if (!answer.isDone() && sinceAsked.compareTo(filer.timeout().dividedBy(6)) < 0) {
      return false;
    }
    String refusal =
        answer.getNow(null) instanceof EventStream.End end
            ? String.valueOf(end.status().getDescription())
            : "";
    close();
    showsPeers = refusal.contains(REFUSED_WITH_PEERS);
    boolean refused = showsPeers || refusal.contains(REFUSED_ALONE);
    // Where duplicates are never refused, as behind a balancer, each probe would cost a scan.
    interval =
        refused ? usualInterval : Comparators.min(interval.multipliedBy(2), LONGEST_INTERVAL);
    return !refused;
  }

  @Override
  public void close() {
    if (duplicate != null) {
      duplicate.close();
      duplicate = null;
    }
  }
}
