package io.kelpline.engine.read;

import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.unsafe.Platform;

/**
 * Content digests: XXH64 of each 256 KiB, seeded with the digest of all before it, or with 0.
 * Stored, so they must never change.
 */
final class Digests {
  private static final int BLOCK_BYTES = 256 << 10;

  private Digests() {}

  /** The digest of the whole file, and of as much of it as each predecessor had, by length. */
  static Map<Long, Long> of(Load load, InputStream content) throws IOException {
    long size = load.file().size();
    var lengths = new TreeSet<>(List.of(size));
    load.predecessors().forEach(earlier -> lengths.add(Math.min(earlier.size(), size)));
    return ofPrefixes(lengths, content);
  }

  static Map<Long, Long> ofPrefixes(NavigableSet<Long> lengths, InputStream content)
      throws IOException {
    long size = lengths.last();
    Map<Long, Long> digests = new HashMap<>(Map.of(0L, 0L));
    byte[] block = new byte[(int) Math.min(size, BLOCK_BYTES)];
    long seed = 0;
    for (long start = 0; start < size; start += BLOCK_BYTES) {
      int count = (int) Math.min(BLOCK_BYTES, size - start);
      ByteStreams.readFully(content, block, 0, count);
      for (long length : lengths.subSet(start, false, start + count, true)) {
        digests.put(length, hash(block, (int) (length - start), seed));
      }
      if (start + count < size) {
        seed = hash(block, count, seed);
      }
    }
    return digests;
  }

  private static long hash(byte[] bytes, int length, long seed) {
    return XXH64.hashUnsafeBytes(bytes, Platform.BYTE_ARRAY_OFFSET, length, seed);
  }
}
