package io.kelpline.filer;

import io.kelpline.filer.wire.Wire;

/** Events by hash, so that a replay repeats few. A collision forgets the older one. */
final class RecentEvents {
  private static final int SLOT_BITS = 16;

  private final long[] identities = new long[1 << SLOT_BITS];

  /** False for a repeat. Times are neither unique nor ordered, so they alone cannot tell. */
  boolean add(Wire.Event event) {
    Wire.Change change = event.getChange();
    long identity = event.getAtNs();
    identity = identity * 1_000_003 + event.getFolder().hashCode();
    identity = identity * 1_000_003 + change.getBefore().getName().hashCode();
    identity = identity * 1_000_003 + change.getAfter().getName().hashCode();
    identity = identity * 1_000_003 + change.getSerializedSize();
    int slot = (int) ((identity * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - SLOT_BITS));
    boolean isNew = identities[slot] != identity;
    identities[slot] = identity;
    return isNew;
  }
}
