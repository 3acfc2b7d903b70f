package io.kelpline.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/** Names the records that are held, by path and then sequence. Callers do the locking. */
final class HeldIndex {
  private static final byte[] NOTHING = {};
  private static final byte[] END = {(byte) 0xFF};

  /** Is shown held records until it returns false. */
  interface Visitor {
    boolean visit(String path, long sequence) throws RocksDBException;
  }

  private final Rocks rocks;
  private long count;

  HeldIndex(Rocks rocks) throws RocksDBException {
    this.rocks = rocks;
    scan(
        null,
        (path, sequence) -> {
          count++;
          return true;
        });
  }

  long count() {
    return count;
  }

  void replace(@Nullable FileRecord before, @Nullable FileRecord after) throws RocksDBException {
    if (before != null && before.status() == Status.HELD) {
      rocks.delete(Rocks.Family.HELD, key(before.path(), before.sequence()));
      count--;
    }
    if (after != null && after.status() == Status.HELD) {
      rocks.put(Rocks.Family.HELD, key(after.path(), after.sequence()), NOTHING);
      count++;
    }
  }

  /** Visits them from the first or from after {@code last}. */
  void scan(@Nullable FileRecord last, Visitor visitor) throws RocksDBException {
    rocks.scan(
        Rocks.Family.HELD,
        last == null ? new byte[] {0} : key(last.path(), last.sequence() + 1),
        END,
        (key, value) -> {
          int length = key.length - 1 - Long.BYTES;
          String path = new String(shifted(key, length, -1), UTF_8);
          return visitor.visit(path, ByteBuffer.wrap(key).getLong(length + 1));
        });
  }

  // A path may hold any character. With its bytes raised by one, 0 ends it and sorts first.
  private static byte[] key(String path, long sequence) {
    byte[] utf8 = path.getBytes(UTF_8);
    return ByteBuffer.allocate(utf8.length + 1 + Long.BYTES)
        .put(shifted(utf8, utf8.length, 1))
        .put((byte) 0)
        .putLong(sequence)
        .array();
  }

  private static byte[] shifted(byte[] bytes, int length, int by) {
    byte[] shifted = new byte[length];
    for (int i = 0; i < length; i++) {
      shifted[i] = (byte) (bytes[i] + by);
    }
    return shifted;
  }
}
