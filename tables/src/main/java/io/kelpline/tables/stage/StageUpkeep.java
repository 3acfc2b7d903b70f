package io.kelpline.tables.stage;

import io.kelpline.tables.TableUpkeep;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.Lock;

/** Keeps a stage as small as the query's progress allows. */
final class StageUpkeep implements TableUpkeep {
  private static final int COMMITS_BETWEEN_PRUNINGS = 20;
  // For a store whose clock is behind.
  private static final Duration MARGIN = Duration.ofHours(1);

  private final StageSink stage;
  private final StageFolder folder;
  private final Lock commitLock;
  private long prunedAt;

  StageUpkeep(StageSink stage, StageFolder folder, Lock commitLock) {
    this.stage = stage;
    this.folder = folder;
    this.commitLock = commitLock;
  }

  @Override
  public void noticeOtherWriters() throws IOException {
    // A commit notices them itself.
    if (commitLock.tryLock()) {
      try {
        var unused = stage.refresh();
      } finally {
        commitLock.unlock();
      }
    }
  }

  @Override
  public boolean isDue() {
    return !stage.queue().released().isEmpty()
        || stage.current().number() - prunedAt >= COMMITS_BETWEEN_PRUNINGS;
  }

  @Override
  public void compact() throws IOException {
    prunedAt = stage.current().number();
    stage.prune();
  }

  /** Finds the parts of tasks that died. */
  @Override
  public void sweep(Instant now, Instant inFlightSince) throws IOException {
    folder.deleteDraftsOlderThan(now.minus(MARGIN));
    List<String> old = folder.partsOlderThan(inFlightSince.minus(MARGIN));
    // After the listing, so that none of them is a successor's.
    commitLock.lock();
    try {
      var unused = stage.refresh();
    } finally {
      commitLock.unlock();
    }
    stage.deleteUnlessQueued(old);
  }
}
