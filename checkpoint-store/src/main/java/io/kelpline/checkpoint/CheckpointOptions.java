package io.kelpline.checkpoint;

import io.kelpline.core.options.Option;
import java.time.Duration;
import java.util.List;

/** The options of the ledger and its checkpoint. */
public final class CheckpointOptions {
  static final Option<Compression> COMPRESSION =
      Option.choice(
          "checkpointCompression",
          Compression.class,
          Compression.ZSTD,
          "How the ledger and its journal are compressed. It can be changed at any start.");
  static final Option<Integer> SNAPSHOT_BATCHES =
      Option.count(
          "checkpointSnapshotBatches",
          200,
          "The most batches between snapshots of the ledger. A start replays those since the last.");
  static final Option<Duration> GRACE_PERIOD =
      Option.duration(
          "checkpointGracePeriod",
          null,
          "How long a replaced snapshot is kept for commands that are still copying it. Unset, a second for each 10 MB of the ledger, and at most 10m.");
  static final Option<Long> CACHE_SIZE =
      Option.bytes(
          "ledgerCacheSize",
          "128m",
          "Native memory for the ledger's filters, indexes and data. Allow 4 bytes a file or more. The pipelines of a process that give the same size share it.");

  public static final List<Option<?>> ALL =
      List.of(COMPRESSION, SNAPSHOT_BATCHES, GRACE_PERIOD, CACHE_SIZE);

  private CheckpointOptions() {}
}
