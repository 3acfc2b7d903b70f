package io.kelpline.cli.find;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.Outages;
import io.kelpline.core.Terminal;
import io.kelpline.core.store.Entry;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.notifier.PathFilter;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Looks in the store for matches that the history lacks, for a few seconds at most. */
public final class StoreSearch {
  private static final int MOST_FILES = 50;
  private static final int MOST_ENTRIES = 100_000;
  private static final Duration FOR_LISTING = Duration.ofSeconds(2);
  private static final Duration FOR_AN_ANSWER = Duration.ofSeconds(4);

  // Few, since nothing ends a thread that waits for a mount that hangs.
  private static final Executor THREADS =
      new ThreadPoolExecutor(
          0,
          8,
          10,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          new ThreadFactoryBuilder().setNameFormat("kelpline-search").setDaemon(true).build());

  /**
   * What the store has.
   *
   * @param caveat a sentence on why there may be more
   */
  public record Result(List<Unrecorded> files, Optional<String> caveat, boolean answered) {}

  private final PipelineSpec spec;
  private final PathFilter filter;
  private final FileStore store;
  private final LedgerView ledger;
  private final Sought sought;
  private final List<Unrecorded> found = new ArrayList<>();
  private final long deadlineNanos = System.nanoTime() + FOR_LISTING.toNanos();
  private int entries;

  private StoreSearch(PipelineSpec spec, FileStore store, LedgerView ledger, Sought sought) {
    this.spec = spec;
    this.filter = spec.filter();
    this.store = store;
    this.ledger = ledger;
    this.sought = sought;
  }

  public static Result of(Sought sought, PipelineSpec spec, FileStore store, LedgerView ledger) {
    var search = new FutureTask<>(new StoreSearch(spec, store, ledger, sought)::run);
    try {
      THREADS.execute(search);
      return search.get(FOR_AN_ANSWER.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      return unanswered(Outages.describe(e.getCause()));
    } catch (TimeoutException | RejectedExecutionException e) {
      return unanswered("it does not answer");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Stopped while asking the store");
    } finally {
      search.cancel(true);
    }
  }

  private static Result unanswered(String cause) {
    return new Result(
        List.of(),
        Optional.of("The store could not be searched: %s.".formatted(cause)),
        /* answered= */ false);
  }

  private Result run() throws IOException {
    for (String path : sought.paths()) {
      if (lookAt(path)) {
        return new Result(found, Optional.empty(), /* answered= */ true);
      }
    }
    Optional<String> caveat = walk();
    return new Result(found, caveat, /* answered= */ true);
  }

  /** Says whether that path is the answer, so that nothing need be listed. */
  private boolean lookAt(String path) throws IOException {
    Optional<StoredFile> file = store.stat(path);
    if (file.isPresent()) {
      note(file.get());
      return true;
    }
    Optional<FileStore.NoFile> other = store.insteadOfFile(path);
    other.ifPresent(kind -> found.add(Unrecorded.of(path, kind)));
    return other.isPresent();
  }

  private Optional<String> walk() throws IOException {
    Optional<String> caveat = Optional.empty();
    Deque<String> folders = new ArrayDeque<>(List.of(store.source().path()));
    while (!folders.isEmpty()) {
      try {
        if (!list(folders.remove(), folders)) {
          return Optional.of(
              "Of the store, only the first %s were looked at. A whole path is always found."
                  .formatted(Terminal.count(entries, "name")));
        }
      } catch (IOException e) {
        store.check();
        caveat = Optional.of("A folder was not searched: %s.".formatted(Outages.describe(e)));
      }
    }
    return caveat;
  }

  /** False if a limit was reached first. */
  private boolean list(String folder, Deque<String> subfolders) throws IOException {
    try (FileStore.Listing listing = store.list(folder)) {
      for (Entry entry = listing.next(); entry != null; entry = listing.next()) {
        if (entries == MOST_ENTRIES
            || found.size() == MOST_FILES
            || System.nanoTime() - deadlineNanos > 0) {
          return false;
        }
        entries++;
        if (!(entry instanceof StoredFile file)) {
          if (!isKelplines(entry.path())) {
            subfolders.add(entry.path());
          }
        } else if (sought.matches(file.path())) {
          note(file);
        }
      }
    }
    return true;
  }

  private boolean isKelplines(String folder) {
    return filter
        .refusal(folder + "/any")
        .filter(refusal -> refusal.rule() == PathFilter.Rule.OWN_FOLDER)
        .isPresent();
  }

  private void note(StoredFile file) {
    if (ledger.latest(file.path()).filter(latest -> file.hasVersion(latest.version())).isEmpty()) {
      found.add(Unrecorded.of(file, spec, filter));
    }
  }
}
