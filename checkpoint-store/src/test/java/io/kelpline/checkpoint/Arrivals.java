package io.kelpline.checkpoint;

import io.kelpline.core.store.Fingerprint;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;

/** Batches of new files with 100-character names that hold a UUID, as varied as real ones. */
final class Arrivals {
  private final Random random = new Random(1);
  private final long filesPerFolder;
  private Instant now = Samples.NOON;
  private long files;
  private long batches;

  Arrivals(long filesPerFolder) {
    this.filesPerFolder = filesPerFolder;
  }

  List<FileRecord> batch(int size) {
    Instant admitted = now.plusMillis(800 + random.nextInt(200));
    Instant read = admitted.plusMillis(20 + random.nextInt(200));
    now = read.plusMillis(10 + random.nextInt(50));
    batches++;
    List<FileRecord> batch = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      UUID id =
          new UUID(
              (random.nextLong() & ~0xF000L) | 0x4000, (random.nextLong() >>> 2) | Long.MIN_VALUE);
      String folder = String.valueOf(1_000_000 + files++ / filesPerFolder);
      String path =
          "/buckets/landing/clickstream/region=eu/hour=" + folder + "/events-" + id + ".json";
      Instant published = admitted.minusMillis(random.nextInt(1000));
      Times times =
          new Times(published.minusMillis(random.nextInt(20)), published, admitted, read, now);
      String version = Fingerprint.of(random.nextLong());
      Content content =
          new Content(random.nextLong(), null, true, List.of(new RowSet(path, version)));
      batch.add(
          new FileRecord(
              path,
              0,
              version,
              Fingerprint.of(random.nextLong()),
              500 + random.nextInt(7500),
              Status.LOADED,
              1 + random.nextInt(60),
              0,
              null,
              times,
              batches,
              content,
              null));
    }
    return batch;
  }
}
