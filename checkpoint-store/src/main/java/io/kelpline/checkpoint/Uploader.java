package io.kelpline.checkpoint;

import com.codahale.metrics.Counter;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.options.Options;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Stores snapshots of one epoch: the SST files that storage lacks, then the manifest. */
final class Uploader {
  private static final long NEGLIGIBLE_BYTES = 64 << 10;

  private final CheckpointStorage storage;
  private final int epoch;
  private final Compression compression;
  private final Counter uploadedBytes;
  private final Map<String, Manifest.Sst> known = new HashMap<>();
  private List<Manifest.Sst> newest;
  private volatile List<Manifest.Sst> inLastTwo;

  Uploader(
      CheckpointStorage storage, int epoch, Manifest restored, Options options, Metrics metrics) {
    this.storage = storage;
    this.epoch = epoch;
    compression = options.get(CheckpointOptions.COMPRESSION);
    uploadedBytes =
        metrics.counter(
            Series.named(
                "ledger_snapshot_bytes_total", "Bytes of SST files uploaded for snapshots."));
    restored.ssts().forEach(sst -> known.put(sst.localName(), sst));
    newest = restored.ssts();
    inLastTwo = newest;
  }

  void upload(LiveFiles files, Database.Progress progress) throws IOException {
    // Asked each time, so that a file that was lost from storage is put back.
    Map<String, Long> stored = Layout.sstSizes(storage);
    List<Manifest.Sst> ssts = new ArrayList<>();
    for (Path file : files.ssts()) {
      String name = file.getFileName().toString();
      Manifest.Sst sst = known.get(name);
      if (sst == null || !sst.isAmong(stored)) {
        sst = Manifest.Sst.of(file, epoch);
        storage.upload(file, sst.storedName());
        uploadedBytes.inc(sst.size());
        known.put(name, sst);
      }
      ssts.add(sst);
    }
    new Manifest(progress.position(), progress.records(), ssts, files.smallFiles())
        .write(storage, compression);
    known.values().retainAll(Set.copyOf(ssts));
    inLastTwo = Stream.concat(newest.stream(), ssts.stream()).distinct().toList();
    newest = ssts;
  }

  /**
   * Whether over a twentieth of what the newest snapshot and its fallback hold has been merged into
   * other files. Until both are replaced, storage keeps those records twice.
   */
  boolean holdsMuchBesides(Set<String> liveSsts) {
    long all = 0;
    long mergedAway = 0;
    for (Manifest.Sst sst : inLastTwo) {
      all += sst.size();
      mergedAway += liveSsts.contains(sst.localName()) ? 0 : sst.size();
    }
    return mergedAway > Math.max(all / 20, NEGLIGIBLE_BYTES);
  }
}
