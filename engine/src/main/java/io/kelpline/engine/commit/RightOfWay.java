package io.kelpline.engine.commit;

import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.checkpoint.DamagedCheckpointException;
import io.kelpline.core.Outages;
import java.io.IOException;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets a starting driver past a busy one. A fence takes longer than a commit, so a starter that has
 * lost the race leaves a note, and the driver that it names stops committing for a while.
 */
public final class RightOfWay {
  private static final Logger LOG = LoggerFactory.getLogger(RightOfWay.class);
  private static final int FORMAT = 1;
  private static final String NAME = "pipeline/give-way.json";
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(500);

  record Note(int format, int epoch) {}

  private final CheckpointStorage storage;
  private final Committer committer;
  private final Outages outages;
  private final Duration longestPause;
  private volatile long versionAtLastLook;

  public RightOfWay(
      CheckpointStorage storage, Committer committer, Outages outages, Duration longestPause) {
    this.storage = storage;
    this.committer = committer;
    this.outages = outages;
    this.longestPause = longestPause;
    versionAtLastLook = committer.table().current().number();
  }

  /** Asks the driver of an epoch to pause. */
  static void ask(CheckpointStorage storage, int epoch) throws IOException {
    StoredJson.write(storage, NAME, new Note(FORMAT, epoch));
  }

  /** Whether {@link #giveIfAsked} would look. It never blocks. */
  public boolean isLookDue() {
    return committer.table().current().number() != versionAtLastLook;
  }

  /**
   * Holds up all commits if it has been asked to, and throws once the starter has taken over. An
   * idle driver is in nobody's way, and does not look. For one thread.
   */
  public void giveIfAsked() throws InterruptedException {
    if (!isLookDue()) {
      return;
    }
    versionAtLastLook = committer.table().current().number();
    if (outages.get("look for a starting driver", this::isAsked)) {
      LOG.info("Another driver is starting on {}: pausing for it.", committer.table().location());
      pause();
      LOG.info("The other driver has not taken over: going on.");
      outages.run("look for a starting driver", () -> storage.delete(NAME));
    }
  }

  private boolean isAsked() throws IOException {
    int epoch = committer.table().current().lastRecord().epoch();
    try {
      return StoredJson.read(storage, NAME, FORMAT, Note.class)
          .filter(note -> note.epoch() == epoch)
          .isPresent();
    } catch (DamagedCheckpointException e) {
      // A starter that still waits writes it again.
      return false;
    }
  }

  private void pause() throws InterruptedException {
    committer.lock().lockInterruptibly();
    try {
      long began = System.nanoTime();
      while (System.nanoTime() - began < longestPause.toNanos()) {
        Thread.sleep(BETWEEN_LOOKS.toMillis());
        outages.run("read the table", committer.table().location(), committer.table()::refresh);
      }
    } finally {
      committer.lock().unlock();
    }
  }
}
