package io.kelpline.engine.reconcile;

import io.kelpline.core.Outages;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;

/** How far the latest scan has come. */
public final class ScanProgress {
  private static final int MOST_FOLDERS_NAMED = 1_000;

  final LongAdder found = new LongAdder();
  private final Map<String, String> unlistable = new ConcurrentSkipListMap<>();
  volatile boolean anyFolderMayRecover;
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

  /** The first folders that could not be listed whole, each with the cause. */
  public Map<String, String> unlistable() {
    return Collections.unmodifiableMap(unlistable);
  }

  void noteUnlistable(String folder, IOException cause) {
    if (Outages.retryCanHelp(cause)) {
      anyFolderMayRecover = true;
    }
    if (unlistable.size() < MOST_FOLDERS_NAMED) {
      unlistable.put(folder, Outages.describe(cause));
    }
  }

  boolean isInUnlistableFolder(String path) {
    return !unlistable.isEmpty()
        && unlistable.keySet().stream().anyMatch(folder -> path.startsWith(folder + "/"));
  }
}
