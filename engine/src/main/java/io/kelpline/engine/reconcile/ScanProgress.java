package io.kelpline.engine.reconcile;

import java.util.concurrent.atomic.LongAdder;

/** How far the latest scan has come. */
public final class ScanProgress {

  final LongAdder found = new LongAdder();
  volatile boolean listingDone;
  volatile boolean over;

  /** How many of the listed files the ledger lacked. */
  public long found() {
    return found.sum();
  }

  public boolean isOver() {
    return over;
  }

  public boolean listingDone() {
    return listingDone;
  }
}
