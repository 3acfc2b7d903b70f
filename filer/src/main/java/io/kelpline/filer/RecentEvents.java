package io.kelpline.filer;

import io.kelpline.filer.wire.Wire;

/**
 * The last 196,608 events at least, by hash, so that a replay repeats none of them. Times are
 * neither unique nor ordered, so they alone cannot tell. For one thread at a time.
 */
final class RecentEvents {
  private static final int SLOT_BITS = 18;
  private static final int SLOTS = 1 << SLOT_BITS;
  static final int REMEMBERED = SLOTS / 4 * 3;

  // Two hash sets of primitives, with 0 for a free slot. Boxed, they would take six times as much.
  private long[] newer = new long[SLOTS];
  private long[] older = new long[1];
  private int inNewer;

  boolean contains(Wire.Event event) {
    long identity = identityOf(event);
    return newer[slotOf(identity, newer)] != 0 || older[slotOf(identity, older)] != 0;
  }

  void add(Wire.Event event) {
    if (inNewer == REMEMBERED) {
      older = newer;
      newer = new long[SLOTS];
      inNewer = 0;
    }
    long identity = identityOf(event);
    newer[slotOf(identity, newer)] = identity;
    inNewer++;
  }

  /** Where it is, or else the free slot that it would take. */
  private static int slotOf(long identity, long[] set) {
    int mask = set.length - 1;
    int slot = (int) (identity >>> (Long.SIZE - SLOT_BITS)) & mask;
    while (set[slot] != 0 && set[slot] != identity) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private static long identityOf(Wire.Event event) {
    Wire.Change change = event.getChange();
    long identity = event.getAtNs();
    identity = identity * 1_000_003 + event.getFolder().hashCode();
    identity = identity * 1_000_003 + change.getBefore().getName().hashCode();
    identity = identity * 1_000_003 + change.getAfter().getName().hashCode();
    identity = identity * 1_000_003 + change.getSerializedSize();
    return (identity * 0x9E3779B97F4A7C15L) | 1;
  }
}
