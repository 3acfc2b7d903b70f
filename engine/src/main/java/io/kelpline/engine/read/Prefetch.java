package io.kelpline.engine.read;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Hands out a task's pieces, each once. From a remote store it fetches several at a time and gives
 * them as they arrive, so that one which is slow to come holds up no other. For one thread at a
 * time.
 */
final class Prefetch implements AutoCloseable {
  private static final int MOST_FILES = 16;
  private static final long MOST_BYTES = 16L << 20;
  private static final ExecutorService FETCHERS =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("kelpline-fetch-%d").build());

  /**
   * A piece to read now.
   *
   * @param content its bytes, or what fetching them threw; null if they were not fetched ahead
   */
  record Next(int piece, @Nullable Future<byte[]> content) {}

  private final TaskResources resources;
  private final List<Piece> pieces;
  private final Duration patience;
  private final CompletionService<byte[]> arrivals = new ExecutorCompletionService<>(FETCHERS);
  private final IdentityHashMap<Future<byte[]>, Integer> ahead = new IdentityHashMap<>();
  private int started;
  private long bytesAhead;

  Prefetch(TaskResources resources, List<Piece> pieces, Duration patience) {
    this.resources = resources;
    this.pieces = pieces;
    this.patience = patience;
  }

  /** Null at the end, or if nothing has arrived within the patience. */
  @Nullable Next next() throws InterruptedException {
    while (started < pieces.size() && ahead.size() < MOST_FILES && bytesAhead < MOST_BYTES) {
      int index = started++;
      Piece piece = pieces.get(index);
      if (resources.spec().source().isLocal() || pieces.size() == 1 || !piece.isFetchedWhole()) {
        return new Next(index, null);
      }
      bytesAhead += piece.load().file().size();
      ahead.put(arrivals.submit(() -> StoredBytes.fetch(resources, piece.load())), index);
    }
    Future<byte[]> arrived =
        ahead.isEmpty() ? null : arrivals.poll(patience.toNanos(), TimeUnit.NANOSECONDS);
    if (arrived == null) {
      return null;
    }
    int index = requireNonNull(ahead.remove(arrived));
    bytesAhead -= pieces.get(index).load().file().size();
    return new Next(index, arrived);
  }

  /** What became of a piece that was never handed out. */
  Progress leftOver(int piece) {
    return ahead.values().stream().anyMatch(index -> index == piece)
        ? new Progress.Stalled()
        : new Progress.NotTried();
  }

  @Override
  public void close() {
    ahead.keySet().forEach(fetch -> fetch.cancel(true));
  }
}
