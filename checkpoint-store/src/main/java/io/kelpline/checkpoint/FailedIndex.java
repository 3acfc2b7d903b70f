package io.kelpline.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * Names the paths whose latest record {@linkplain FileRecord#awaitsRetry awaits a retry}: failed
 * before skipped, and then newest first. Callers do the locking.
 */
final class FailedIndex {
  private static final List<Status> ORDER = List.of(Status.FAILED, Status.SKIPPED);
  private static final int BEFORE_THE_PATH = 1 + Long.BYTES;
  private static final byte[] NOTHING = {};

  private final Rocks rocks;
  private final long[] counts = new long[ORDER.size()];

  FailedIndex(Rocks rocks) throws RocksDBException {
    this.rocks = rocks;
    scan(
        (key, value) -> {
          counts[key[0]]++;
          return true;
        });
  }

  /** For a path's latest record. */
  void replace(@Nullable FileRecord before, @Nullable FileRecord after) throws RocksDBException {
    if (before != null && before.awaitsRetry()) {
      rocks.delete(Rocks.Family.FAILED, key(before));
      counts[ORDER.indexOf(before.status())]--;
    }
    if (after != null && after.awaitsRetry()) {
      rocks.put(Rocks.Family.FAILED, key(after), NOTHING);
      counts[ORDER.indexOf(after.status())]++;
    }
  }

  long count(Status status) {
    return counts[ORDER.indexOf(status)];
  }

  List<String> first(int most) throws RocksDBException {
    List<String> paths = new ArrayList<>();
    scan(
        (key, value) ->
            paths.size() < most
                && paths.add(
                    new String(key, BEFORE_THE_PATH, key.length - BEFORE_THE_PATH, UTF_8)));
    return paths;
  }

  private void scan(Rocks.Visitor visitor) throws RocksDBException {
    rocks.scan(Rocks.Family.FAILED, new byte[] {0}, new byte[] {(byte) ORDER.size()}, visitor);
  }

  private static byte[] key(FileRecord record) {
    byte[] path = record.path().getBytes(UTF_8);
    return ByteBuffer.allocate(BEFORE_THE_PATH + path.length)
        .put((byte) ORDER.indexOf(record.status()))
        .putLong(Long.MAX_VALUE - record.times().committedAt().toEpochMilli())
        .put(path)
        .array();
  }
}
