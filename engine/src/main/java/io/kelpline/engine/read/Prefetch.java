package io.kelpline.engine.read;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kelpline.core.store.FileStore;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Fetches a task's next few small files while it parses one, to hide a remote store's delay. */
final class Prefetch {
  private static final int MOST_FILES = 16;
  private static final long MOST_BYTES = 16L << 20;
  private static final ExecutorService FETCHERS =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("kelpline-fetch-%d").build());

  private final FileStore store;
  private final List<Piece> pieces;
  private final Deque<Future<StoredBytes>> ahead = new ArrayDeque<>();
  private int taken;
  private long bytesAhead;

  Prefetch(FileStore store, List<Piece> pieces) {
    this.store = store;
    this.pieces = pieces;
  }

  /** The bytes of each piece in turn. */
  StoredBytes next() throws IOException {
    if (store.source().isLocal() || pieces.size() == 1) {
      return bytes(pieces.get(taken++));
    }
    while (taken + ahead.size() < pieces.size()
        && ahead.size() < MOST_FILES
        && bytesAhead < MOST_BYTES) {
      Piece piece = pieces.get(taken + ahead.size());
      bytesAhead += piece.bytes();
      ahead.add(FETCHERS.submit(() -> bytes(piece)));
    }
    bytesAhead -= pieces.get(taken++).bytes();
    try {
      return ahead.remove().get();
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      Throwables.throwIfInstanceOf(cause, IOException.class);
      Throwables.throwIfUnchecked(cause);
      throw new IllegalStateException(cause);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Stopped while fetching a file");
    }
  }

  private StoredBytes bytes(Piece piece) throws IOException {
    Load load = piece.load();
    return piece.isSmall()
        ? StoredBytes.fetched(store, load.file(), load.pin())
        : StoredBytes.streamed(store, load.file(), load.pin());
  }
}
