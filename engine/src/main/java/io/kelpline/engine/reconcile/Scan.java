package io.kelpline.engine.reconcile;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import io.kelpline.checkpoint.Change;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.commit.Settings;
import io.kelpline.ingest.batch.Deletions;
import io.kelpline.ingest.batch.Known;
import io.kelpline.notifier.Completion;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** One comparison of the store with the ledger. It offers only what the ledger lacks. */
final class Scan implements Walk.Visitor {
  private static final Duration BETWEEN_SAVED_POSITIONS = Duration.ofMinutes(5);
  private static final int EXPIRIES_PER_COMMIT = 5_000;
  // About 110 MB. Past that, a scan may take a deleted file for a listed one, and the next finds
  // it.
  private static final long MOST_REMEMBERED = 20_000_000;

  private final FileStore store;
  private final Committer committer;
  private final LedgerView ledger;
  private final Completion completion;
  private final Cleaner cleaner;
  private final Instant startedAt = Instant.now();
  private final String salt = UUID.randomUUID().toString();
  private final BloomFilter<CharSequence> listed;
  private final ScanProgress progress;
  private Instant positionSavedAt = startedAt;

  Scan(
      FileStore store,
      Committer committer,
      Completion completion,
      Cleaner cleaner,
      ScanProgress progress) {
    this.store = store;
    this.committer = committer;
    this.ledger = committer.ledger();
    this.completion = completion;
    this.cleaner = cleaner;
    this.progress = progress;
    long expected = Math.min(MOST_REMEMBERED, ledger.approximateRecords() * 5 / 4 + 10_000);
    listed = BloomFilter.create(Funnels.unencodedCharsFunnel(), expected, 1e-9);
  }

  @Override
  public void entering(String folder) throws IOException {
    committer.note(Settings.SCAN_POSITION, folder);
    if (positionSavedAt.plus(BETWEEN_SAVED_POSITIONS).isBefore(Instant.now())) {
      committer.commit(List.of());
      positionSavedAt = Instant.now();
    }
  }

  @Override
  public void file(StoredFile file) throws IOException {

    FileRecord latest = ledger.latest(file.path()).orElse(null);
    if (latest != null) {
      listed.put(salt + file.path());
    }
    if (latest != null && Known.settles(latest, file.version())) {
      cleaner.stillThere(file, latest);
    } else {
      progress.found.increment();
      completion.offer(file);
    }
  }

  /**
   * After the walk: offers what the ledger has and the store may not, and forgets what is long
   * gone.
   *
   * @return false if the source is empty, from which nothing follows
   */
  boolean findDeletions(Duration retention) throws IOException {
    if (Deletions.isEmpty(store)) {
      return false;
    }
    List<FileRecord> expired = new ArrayList<>();
    try (var records = ledger.latestUnder(store.source().prefix(), "")) {
      while (records.hasNext()) {
        FileRecord record = records.next();
        Instant goneAt = record.goneAt();
        if (listed.mightContain(salt + record.path())) {
          continue;
        }
        if (goneAt == null && record.times().committedAt().isBefore(startedAt)) {
          completion.offerDeletion(record.path());
        } else if (goneAt != null
            && goneAt.plus(retention).isBefore(startedAt)
            && Known.isGone(store, record.path())) {
          expired.add(record);
        }
        if (expired.size() == EXPIRIES_PER_COMMIT) {
          forget(expired);
        }
      }
    }
    forget(expired);
    return true;
  }

  private void forget(List<FileRecord> expired) throws IOException {
    if (expired.isEmpty() || Deletions.isEmpty(store)) {
      expired.clear();
      return;
    }
    committer.inTurn(
        () -> {
          committer.commit(
              expired.stream()
                  .filter(record -> ledger.latest(record.path()).equals(Optional.of(record)))
                  .<Change>map(record -> new Change.Forget(record.path()))
                  .toList());
          return true;
        });
    expired.clear();
  }
}
