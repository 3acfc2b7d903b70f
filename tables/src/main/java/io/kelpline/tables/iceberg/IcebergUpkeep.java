package io.kelpline.tables.iceberg;

import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableUpkeep;
import io.kelpline.tables.versioned.Compaction;
import io.kelpline.tables.versioned.OptimisticSink;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.stream.Collectors;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.RewriteManifests;

/** Merges manifests and data files, and sweeps. It locks only to commit. */
final class IcebergUpkeep implements TableUpkeep {

  // Each adds a manifest, which every reader opens.
  private static final int COMMITS_BETWEEN_ROUNDS = 50;
  // Taking a file out writes its manifest again, so new files stay in a small one.
  private static final int FILES_IN_A_SMALL_MANIFEST = 256;
  private static final int FILES_IN_A_FULL_MANIFEST = 4096;
  private static final int FEWEST_MANIFESTS = 16;

  private final IcebergSink table;
  private final SnapshotExpiry expiry;
  private final Lock commitLock;
  private final Compaction compaction;
  private long versionAtLastRound;

  IcebergUpkeep(IcebergSink table, SnapshotExpiry expiry, Lock commitLock, Compaction compaction) {
    this.table = table;
    this.expiry = expiry;
    this.commitLock = commitLock;
    this.compaction = compaction;
  }

  @Override
  public void noticeOtherWriters() throws IOException {
    IcebergState known = table.tip();
    if (known.store().hasMovedOn(known.metadata()) && table.tip().isSameVersionAs(known)) {
      var unused = table.refreshBeside(commitLock);
    }
  }

  /** A short run goes by the rounds of earlier ones. */
  @Override
  public boolean isDue() {
    IcebergState tip = table.tip();
    long since = tip.number() - COMMITS_BETWEEN_ROUNDS;
    return since >= versionAtLastRound
        && Position.history(tip.metadata()).stream()
            .takeWhile(snapshot -> snapshot.sequenceNumber() > since)
            .noneMatch(snapshot -> Position.summary(snapshot).containsKey(IcebergCommit.UPKEEP));
  }

  /** Manifests first, so that the small data files are then all in one. */
  @Override
  public void compact() throws IOException {
    versionAtLastRound = table.tip().number();
    mergeManifests();
    if (!table.tip().layout().given().tracksRows()) {
      compaction.run();
    }
    tidy(IcebergState::withNothingRead);
  }

  private void mergeManifests() throws IOException {
    IcebergState base = table.tip();
    Map<List<Integer>, List<ManifestFile>> tiers =
        base.dataManifests().stream()
            .filter(manifest -> liveFiles(manifest) < FILES_IN_A_FULL_MANIFEST)
            .collect(
                Collectors.groupingBy(
                    manifest ->
                        List.of(
                            manifest.partitionSpecId(),
                            liveFiles(manifest) < FILES_IN_A_SMALL_MANIFEST ? 0 : 1)));
    Map<String, Object> crowded = new HashMap<>();
    tiers.forEach(
        (tier, manifests) -> {
          if (manifests.size() >= FEWEST_MANIFESTS) {
            manifests.forEach(manifest -> crowded.put(manifest.path(), tier));
          }
        });
    if (crowded.isEmpty()) {
      return;
    }
    var draft = new Draft(base.metadata(), base.store().files());
    RewriteManifests merge =
        draft
            .table()
            .rewriteManifests()
            .scanManifestsWith(Draft.THIS_THREAD)
            .rewriteIf(manifest -> crowded.containsKey(manifest.path()))
            .clusterBy(file -> crowded.getOrDefault(file.manifestLocation(), ""));
    var unused = Failures.unwrapped(merge::apply);
    tidy(tip -> new IcebergCommit(tip, expiry, Instant.now(), draft).of(merge, Optional.empty()));
  }

  private static long liveFiles(ManifestFile manifest) {
    // Only format version 1 may leave the counts out.
    return (long) Objects.requireNonNullElse(manifest.addedFilesCount(), FILES_IN_A_FULL_MANIFEST)
        + Objects.requireNonNullElse(manifest.existingFilesCount(), 0);
  }

  private void tidy(OptimisticSink.Chore<IcebergState> chore) throws IOException {
    commitLock.lock();
    try {
      table.tidy(chore);
    } finally {
      commitLock.unlock();
    }
  }

  private IcebergState settled() throws IOException {
    commitLock.lock();
    try {
      return (IcebergState) table.refresh();
    } finally {
      commitLock.unlock();
    }
  }

  @Override
  public void sweep(Instant now, Instant inFlightSince) throws IOException {
    table.unlessRewriting(
        () -> {
          // Whatever was written before inFlightSince is in this version, or will never be in any.
          IcebergState tip = settled();
          if (!SnapshotExpiry.isAllowed(tip.metadata())) {
            return;
          }
          if (expiry.wouldFreeFiles(tip.metadata(), now)) {
            tidy(
                base ->
                    new IcebergCommit(base, expiry, now)
                        .of(TableChange.none(base), Optional.empty()));
          }
          new Sweep(table.tip().withNothingRead().metadata(), tip.store().files())
              .run(now, inFlightSince);
        });
  }
}
