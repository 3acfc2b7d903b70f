package io.kelpline.tables.stage;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * The entries whose rows a query may still ask for, and how far it has come. An entry is offered to
 * a batch, done when that has ended, and released when Spark will not run that batch again.
 */
public final class StageQueue {
  private static final int FILES_OF_A_SMALL_ENTRY = 100;
  private static final long BYTES_OF_A_SMALL_ENTRY = 1L << 20;
  private static final int SMALL_ENTRIES_WITHOUT_PAUSE = 8;
  private static final long PAUSE_FOR_EACH_SMALL_ENTRY = Duration.ofMillis(25).toNanos();

  /** Some of a source's files. */
  public record Amount(long files, long bytes) {
    public static final Amount NONE = new Amount(0, 0);
    public static final Amount UNLIMITED = new Amount(Long.MAX_VALUE, Long.MAX_VALUE);

    Amount plus(StageEntry entry) {
      return new Amount(files + entry.files().size(), bytes + entry.bytes());
    }
  }

  private final NavigableMap<Long, StageEntry> kept = new TreeMap<>();
  private Amount batch = Amount.UNLIMITED;
  private boolean paces;
  // The newest version whose rows are no longer here.
  private long floor;
  private long offered;
  private long done;
  private long released;
  private Amount unoffered = Amount.NONE;
  private int smallUnoffered;
  private long addedNanos;

  /** From now on, no more is read ahead of the query than about one batch. */
  public synchronized void limitTo(Amount oneBatch) {
    batch = oneBatch;
    paces = true;
  }

  /** Follows the entries back from a tip. One that a fenced driver wrote is on no such chain. */
  void catchUp(StageEntry tip, StageFolder folder) throws IOException {
    List<StageEntry> found = new ArrayList<>();
    long version = tip.lastWithRows();
    while (lacks(version)) {
      Optional<StageEntry> entry = folder.read(version);
      if (entry.isEmpty()) {
        forgetThrough(version);
        break;
      }
      found.add(entry.get());
      version = entry.get().previous();
    }
    Lists.reverse(found).forEach(this::add);
  }

  private synchronized boolean lacks(long version) {
    return version > floor && !kept.containsKey(version);
  }

  synchronized void add(StageEntry entry) {
    if (entry.hasRows() && kept.put(entry.version(), entry) == null && entry.version() > offered) {
      count(entry);
      addedNanos = System.nanoTime();
      notifyAll();
    }
  }

  private void count(StageEntry entry) {
    unoffered = unoffered.plus(entry);
    if (entry.files().size() < FILES_OF_A_SMALL_ENTRY && entry.bytes() < BYTES_OF_A_SMALL_ENTRY) {
      smallUnoffered++;
    }
  }

  /**
   * The more small entries wait, the longer the next gathers files. So a query with an hourly
   * trigger finds hundreds of them, and not one for each file.
   */
  synchronized void awaitRoom() throws InterruptedException {
    while (paces) {
      int surplus = smallUnoffered - SMALL_ENTRIES_WITHOUT_PAUSE;
      long pause = addedNanos + surplus * PAUSE_FOR_EACH_SMALL_ENTRY - System.nanoTime();
      if (hasFullBatch()) {
        wait();
      } else if (surplus > 0 && pause > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, pause);
      } else {
        return;
      }
    }
  }

  /** Whether the query takes batch after batch, and not all in one. */
  public synchronized boolean isLimited() {
    return paces;
  }

  public synchronized boolean hasFullBatch() {
    return unoffered.files >= batch.files || unoffered.bytes >= batch.bytes;
  }

  public synchronized boolean hasAnyToOffer() {
    return unoffered.files > 0;
  }

  /** Returns early when an entry is added, and perhaps without cause. */
  @SuppressWarnings("WaitNotInLoop") // The caller has the loop.
  public synchronized void awaitEntry(Duration most) throws InterruptedException {
    TimeUnit.NANOSECONDS.timedWait(this, most.toNanos());
  }

  /** Whether all rows after a version are still here. */
  public synchronized boolean reachesBackTo(long version) {
    return version >= floor;
  }

  /** The query's batches have ended up to a version. */
  public synchronized void doneThrough(long version) {
    done = version;
    offeredThrough(version);
  }

  /** The end of the next batch, which has one entry at least if any waits. */
  public synchronized long offer() {
    long end = offered;
    Amount taken = Amount.NONE;
    for (StageEntry entry : kept.tailMap(offered, false).values()) {
      taken = taken.plus(entry);
      if (end > offered && (taken.files > batch.files || taken.bytes > batch.bytes)) {
        break;
      }
      end = entry.version();
    }
    offeredThrough(end);
    return end;
  }

  private void offeredThrough(long version) {
    if (version != offered) {
      offered = version;
      unoffered = Amount.NONE;
      smallUnoffered = 0;
      kept.tailMap(version, false).values().forEach(this::count);
      notifyAll();
    }
  }

  public synchronized List<StageEntry> between(long start, long end) {
    return List.copyOf(kept.subMap(start, false, end, true).values());
  }

  public synchronized Amount after(long version) {
    Amount all = Amount.NONE;
    for (StageEntry entry : kept.tailMap(version, false).values()) {
      all = all.plus(entry);
    }
    return all;
  }

  /** The newest version that has rows, or 0. */
  public synchronized long newest() {
    return kept.isEmpty() ? floor : kept.lastKey();
  }

  synchronized boolean isDoneThrough(long version) {
    return version <= done || kept.subMap(done, false, version, true).isEmpty();
  }

  public synchronized void release(long version) {
    released = Math.max(released, version);
  }

  synchronized List<StageEntry> released() {
    return List.copyOf(kept.headMap(released, true).values());
  }

  synchronized void forgetThrough(long version) {
    floor = Math.max(floor, version);
    kept.headMap(version, true).clear();
  }

  synchronized boolean has(long version) {
    return kept.containsKey(version);
  }

  synchronized Set<String> parts() {
    return kept.values().stream()
        .flatMap(entry -> entry.parts().stream())
        .map(StageEntry.Part::name)
        .collect(Collectors.toSet());
  }
}
