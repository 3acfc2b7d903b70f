package io.kelpline.engine.reconcile;

import io.kelpline.checkpoint.Change;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.commit.Settings;
import io.kelpline.engine.identity.Deliveries;
import io.kelpline.engine.identity.RecordRules;
import io.kelpline.engine.read.Presence;
import io.kelpline.engine.schedule.JobFolders;
import io.kelpline.notifier.Completion;
import io.kelpline.notifier.MarkerPaths;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One comparison of the store with the ledger. It offers only what the ledger lacks. */
final class Scan implements Walk.Visitor {
  private static final Duration BETWEEN_SAVED_POSITIONS = Duration.ofMinutes(5);
  private static final int EXPIRIES_PER_COMMIT = 5_000;

  private final FileStore store;
  private final Committer committer;
  private final LedgerView ledger;
  private final Completion completion;
  private final Findings findings;
  private final Cleaner cleaner;
  private final JobFolders jobFolders;
  private final Instant startedAt = Instant.now();
  private final ListedPaths listed;
  private final ScanProgress progress;
  private Instant positionSavedAt = startedAt;

  Scan(
      FileStore store,
      Committer committer,
      Completion completion,
      Findings findings,
      Cleaner cleaner,
      JobFolders jobFolders,
      ScanProgress progress) {
    this.store = store;
    this.committer = committer;
    this.ledger = committer.ledger();
    this.completion = completion;
    this.findings = findings;
    this.cleaner = cleaner;
    this.jobFolders = jobFolders;
    this.progress = progress;
    listed = new ListedPaths(ledger);
  }

  @Override
  public void entering(String folder) {
    findings.handOverIfOld();
    committer.note(Settings.SCAN_POSITION, folder);
    if (positionSavedAt.plus(BETWEEN_SAVED_POSITIONS).isBefore(Instant.now())) {
      committer.commitToLedger(List::of);
      positionSavedAt = Instant.now();
    }
  }

  @Override
  public void file(StoredFile file) throws IOException {
    FileRecord latest = listed.add(file).orElse(null);
    if (latest != null && RecordRules.settles(latest, file.version())) {
      cleaner.stillThere(file, latest);
    } else {
      progress.found.increment();
      completion.offer(file);
    }
    findings.handOverIfOld();
  }

  @Override
  public void marked(String folder) {
    jobFolders.sawMarkerIn(folder);
  }

  @Override
  public void unlistable(String folder, IOException cause) {
    progress.noteUnlistable(folder, cause);
  }

  /**
   * After the walk: offers what the ledger has and the store may not, and forgets what is long
   * gone.
   *
   * @return false if the source is empty, from which nothing follows
   */
  boolean findDeletions(Duration retention) throws IOException {
    if (Presence.isEmpty(store)) {
      return false;
    }
    List<FileRecord> expired = new ArrayList<>();
    listed.forEachOther(
        store.source(),
        record -> {
          Instant goneAt = record.goneAt();
          if (progress.isInUnlistableFolder(record.path())) {
            return true;
          }
          if (goneAt == null && record.times().committedAt().isBefore(startedAt)) {
            completion.offerDeletion(record.path());
          } else if (goneAt != null
              && goneAt.plus(retention).isBefore(startedAt)
              && Deliveries.at(ledger, record.path()).held().isEmpty()
              && Presence.isGone(store, record.path())) {
            expired.add(record);
          }
          if (expired.size() == EXPIRIES_PER_COMMIT) {
            forget(expired);
          }
          return true;
        });
    forget(expired);
    return true;
  }

  private void forget(List<FileRecord> expired) throws IOException {
    if (!expired.isEmpty() && !Presence.isEmpty(store)) {
      committer.commitToLedger(
          () ->
              expired.stream()
                  .filter(record -> ledger.latest(record.path()).equals(Optional.of(record)))
                  .<Change>map(record -> new Change.Forget(record.path()))
                  .toList());
      jobFolders.forgetEmpty(
          expired.stream().map(record -> MarkerPaths.folderOf(record.path())).distinct().toList());
    }
    expired.clear();
  }
}
