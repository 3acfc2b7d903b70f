package io.kelpline.engine.reconcile;

import com.google.common.collect.EvictingQueue;
import java.time.Duration;
import java.util.Collections;

/**
 * How long listing the source takes. A scan that sat through an outage says nothing about that, and
 * the next is needed most just then. So the quickest of the last few counts.
 */
final class ScanCost {
  private static final int SCANS = 3;

  private final EvictingQueue<Duration> last = EvictingQueue.create(SCANS);

  ScanCost() {
    last.addAll(Collections.nCopies(SCANS, Duration.ZERO));
  }

  Duration after(Duration listing) {
    last.add(listing);
    return Collections.min(last);
  }
}
