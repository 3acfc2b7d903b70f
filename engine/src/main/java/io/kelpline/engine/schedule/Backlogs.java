package io.kelpline.engine.schedule;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Ints;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * The pipelines of a process that are working a scan off, and so share the memory for its files.
 */
public final class Backlogs {
  private static final int FILES_FOR_ALL = 60_000;

  private final Multiset<Share> scans = ConcurrentHashMultiset.create();

  /** One pipeline's room for the files that scans and requests have found. */
  public final class Share {
    private final int ownLimit;
    private final Semaphore room;

    Share(int filesPerCommit) {
      ownLimit = Ints.saturatedCast(2L * filesPerCommit);
      room = new Semaphore(ownLimit);
    }

    /** Until {@link #scanEnded} or {@link #leave}. A pipeline's scans may overlap. */
    public void scanBegun() {
      scans.add(this);
    }

    public void scanEnded() {
      scans.remove(this);
    }

    public void leave() {
      scans.setCount(this, 0);
    }

    /** How many pipelines share the memory now. At least 1. */
    public int sharers() {
      return Math.max(1, scans.elementSet().size());
    }

    /** How many files it may have waiting. One alone has only its own limit. */
    int mostFiles() {
      int sharers = sharers();
      return sharers == 1
          ? Integer.MAX_VALUE
          : Math.max(Scheduler.MOST_IN_A_ROUND, FILES_FOR_ALL / sharers);
    }

    /** Takes {@link #room} for so many files, or gives up after a moment. */
    boolean takesSoon(int files) throws InterruptedException {
      if (ownLimit - room.availablePermits() >= mostFiles()) {
        Thread.sleep(Handover.MILLIS_BETWEEN_LOOKS);
        return false;
      }
      return room.tryAcquire(files, Handover.MILLIS_BETWEEN_LOOKS, TimeUnit.MILLISECONDS);
    }

    Semaphore room() {
      return room;
    }
  }
}
