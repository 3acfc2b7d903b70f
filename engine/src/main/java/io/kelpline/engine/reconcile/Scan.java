package io.kelpline.engine.reconcile;

import io.kelpline.checkpoint.Change;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.commit.Settings;
import io.kelpline.engine.identity.Deliveries;
import io.kelpline.engine.identity.Lineage;
import io.kelpline.engine.identity.RecordRules;
import io.kelpline.engine.read.Presence;
import io.kelpline.engine.schedule.JobFolders;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.notifier.Completion;
import io.kelpline.notifier.MarkerPaths;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One comparison of the store with the ledger. It offers only what the ledger lacks. */
final class Scan implements Walk.Visitor {
  private static final Duration BETWEEN_SAVED_POSITIONS = Duration.ofMinutes(5);
  private static final int CHANGES_PER_COMMIT = 5_000;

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
  // Records as they were found, and as they are to be.
  private final Map<FileRecord, FileRecord> amendments = new HashMap<>();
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
    if (latest != null && RecordRules.covers(latest, file, store.source())) {
      keepTraceable(latest, file);
      cleaner.stillThere(file, latest);
    } else {
      progress.found.increment();
      completion.offer(file);
    }
    findings.handOverIfOld();
  }

  private void keepTraceable(FileRecord latest, StoredFile file) {
    FileRecord traceable = RecordRules.traceable(latest, file);
    if (!traceable.equals(latest)) {
      amendments.put(latest, traceable);
    }
    if (amendments.size() == CHANGES_PER_COMMIT) {
      commitAmendments();
    }
  }

  /** Also after the walk. */
  void commitAmendments() {
    if (!amendments.isEmpty()) {
      committer.commitToLedger(
          () ->
              amendments.entrySet().stream()
                  .filter(each -> isLatest(each.getKey()))
                  .<Change>map(each -> new Change.Put(each.getValue()))
                  .toList());
      amendments.clear();
    }
  }

  private boolean isLatest(FileRecord record) {
    return ledger.latest(record.path()).equals(Optional.of(record));
  }

  @Override
  public void sawBinIn(String folder) throws IOException {
    for (StoredFile putBack : cleaner.tidyFoundBin(folder)) {
      file(putBack);
    }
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
  boolean findDeletions(Options options) throws IOException {
    Duration retention = options.get(IngestOptions.LEDGER_RETENTION);
    boolean forgetsLoaded = options.isSet(IngestOptions.LEDGER_RETENTION);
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
              && (forgetsLoaded || !standsForContent(record))
              && Deliveries.at(ledger, record.path()).held().isEmpty()
              && Presence.isGone(store, record.path())) {
            expired.add(record);
          }
          if (expired.size() == CHANGES_PER_COMMIT) {
            forget(expired);
          }
          return true;
        });
    forget(expired);
    return true;
  }

  /** Then it would load a second time if it were forgotten and came back. */
  private boolean standsForContent(FileRecord latest) {
    return latest.content() != null
        || (latest.sequence() > 0 && !Lineage.holdersAt(ledger, latest.path()).isEmpty());
  }

  private void forget(List<FileRecord> expired) throws IOException {
    if (!expired.isEmpty() && !Presence.isEmpty(store)) {
      committer.commitToLedger(
          () ->
              expired.stream()
                  .filter(this::isLatest)
                  .<Change>map(record -> new Change.Forget(record.path()))
                  .toList());
      jobFolders.forgetEmpty(
          expired.stream().map(record -> MarkerPaths.folderOf(record.path())).distinct().toList());
    }
    expired.clear();
  }
}
