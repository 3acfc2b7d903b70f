package io.kelpline.engine.merge;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * Bloom filters of the keys in files that were read, so that a small merge opens only the files
 * that have its keys, even if they are as unordered as UUIDs. All tables of a process share one
 * budget.
 */
final class KeyFilters {
  // A merge asks each filter for all of its keys, so a wrong yes must be very rare.
  private static final int BYTES_A_KEY = 4;
  private static final long MOST_KEYS = 1 << 22;

  private record Name(String file, List<StructField> keys) {}

  private static final long MOST_BYTES = Runtime.getRuntime().maxMemory() / 12;
  private static final AtomicLong BYTES = new AtomicLong();

  // None is evicted for room: merges go through the files in turn, so the oldest is needed next.
  private static final Cache<Name, BloomFilter> FILTERS =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .expireAfterAccess(Duration.ofDays(1))
          .<Name, BloomFilter>removalListener(
              gone -> BYTES.addAndGet(-weight(requireNonNull(gone.getValue()))))
          .build();

  private final List<StructField> keys;

  KeyFilters(KeyColumns columns) {
    keys = columns.keys();
  }

  static BloomFilter ofSize(long bytes) {
    // It rounds up to a power of two.
    return new BlockSplitBloomFilter((int) Math.min(bytes, 32 << 20), 32 << 20);
  }

  private static long weight(BloomFilter filter) {
    return filter.getBitsetSize() + 256L;
  }

  /** Whether a file has no filter, and there is room for one. */
  boolean wants(KeyFile file) {
    FILTERS.cleanUp();
    return file.rows() > 0
        && file.rows() <= MOST_KEYS
        && BYTES.get() < MOST_BYTES
        && of(file) == null;
  }

  @Nullable BloomFilter of(KeyFile file) {
    return FILTERS.getIfPresent(new Name(file.name(), keys));
  }

  void put(KeyFile file, LongStream hashes) {
    BloomFilter filter = ofSize(file.rows() * BYTES_A_KEY);
    hashes.forEach(filter::insertHash);
    BYTES.addAndGet(weight(filter));
    FILTERS.put(new Name(file.name(), keys), filter);
  }

  void forget(String file) {
    FILTERS.invalidate(new Name(file, keys));
  }
}
