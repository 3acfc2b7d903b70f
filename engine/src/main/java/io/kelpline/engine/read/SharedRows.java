package io.kelpline.engine.read;

import com.google.common.math.IntMath;
import com.google.common.math.LongMath;
import java.io.Closeable;
import java.io.IOException;
import java.math.RoundingMode;
import java.util.BitSet;

/**
 * Intersects two multisets of row hashes in bounded memory: both wait on disk, and each pass counts
 * the hashes of one range.
 */
final class SharedRows implements Closeable {
  // With room to spare in 4 million slots, which take 48 MB.
  private static final int HASHES_A_PASS = 2_500_000;

  /** Sees a new row that an earlier one matches, and whether it is the first with its hash. */
  interface Visitor {
    void shared(long index, long tag, boolean isFirst);
  }

  private final LongSpool earlier = new LongSpool();
  private final LongSpool fresh = new LongSpool();
  private final int hashesAPass;

  SharedRows() {
    this(HASHES_A_PASS);
  }

  SharedRows(int hashesAPass) {
    this.hashesAPass = hashesAPass;
  }

  /** Hashes must be evenly spread, but for equal rows. */
  void addEarlier(long hash) throws IOException {
    earlier.add(hash);
  }

  void addFresh(long hash, long tag) throws IOException {
    fresh.add(hash);
    fresh.add(tag);
  }

  long freshRows() {
    return fresh.size() / 2;
  }

  /** Each earlier row matches at most one new row, the first that is left. */
  void forEachShared(Visitor visitor) throws IOException {
    long passes = LongMath.divide(earlier.size(), hashesAPass, RoundingMode.UP);
    for (int pass = 0; pass < passes; pass++) {
      var counts = new Counts((int) (earlier.size() / passes));
      LongSpool.Cursor hashes = earlier.new Cursor();
      for (long i = 0; i < earlier.size(); i++) {
        long hash = hashes.next();
        if (passOf(hash, passes) == pass) {
          counts.add(hash);
        }
      }
      LongSpool.Cursor rows = fresh.new Cursor();
      for (long i = 0; i < freshRows(); i++) {
        long hash = rows.next();
        long tag = rows.next();
        if (passOf(hash, passes) == pass && counts.take(hash)) {
          visitor.shared(i, tag, counts.mark(hash));
        }
      }
    }
  }

  private static long passOf(long hash, long passes) {
    return ((hash >>> 32) * passes) >>> 32;
  }

  @Override
  public void close() throws IOException {
    try (earlier) {
      fresh.close();
    }
  }

  /** Open addressing. A slot's count is one too high, so that 0 means that it is free. */
  private static final class Counts {
    private final long[] hashes;
    private final int[] counts;
    private final BitSet marked = new BitSet();

    Counts(int expected) {
      hashes = new long[IntMath.ceilingPowerOfTwo(expected + expected / 2 + 256)];
      counts = new int[hashes.length];
    }

    void add(long hash) {
      int slot = slotOf(hash);
      hashes[slot] = hash;
      counts[slot] = IntMath.saturatedAdd(Math.max(1, counts[slot]), 1);
    }

    boolean take(long hash) {
      int slot = slotOf(hash);
      if (counts[slot] <= 1) {
        return false;
      }
      counts[slot]--;
      return true;
    }

    /** False if it was marked before. */
    boolean mark(long hash) {
      int slot = slotOf(hash);
      boolean isNew = !marked.get(slot);
      marked.set(slot);
      return isNew;
    }

    private int slotOf(long hash) {
      int slot = (int) hash & (hashes.length - 1);
      while (counts[slot] != 0 && hashes[slot] != hash) {
        slot = (slot + 1) & (hashes.length - 1);
      }
      return slot;
    }
  }
}
