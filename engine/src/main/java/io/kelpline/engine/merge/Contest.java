package io.kelpline.engine.merge;

import io.kelpline.tables.parquet.LiveRows;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Finds the winner of each key that new files have, and so the rows that lose. Hashes only choose
 * the rows that are looked at; keys are then compared whole.
 */
final class Contest implements AutoCloseable {
  private static final long MOST_BYTES_IN_MEMORY = 32L << 20;
  // With more new keys, every filter of a file would have one of them by chance.
  private static final int MOST_KEYS_FOR_FILTERS = 10_000;
  private static final int FILTER_BYTES_A_KEY = 2;
  // A filter of few keys is asked for every row of the table, and should never say yes by chance.
  private static final int SPARSE_BYTES_A_KEY = 32;
  private static final int LEAST_FILTER_BYTES = 16 << 10;

  private final KeyColumns columns;
  private final KeyFilters filters;
  private final List<KeyFile> incoming;
  private final List<KeyFile> earlier;
  private final List<BitSet> losers;
  private final boolean isSmall;
  private final BloomFilter arriving;
  private final BloomFilter contested;
  private final Entries arrivals;
  private final Entries rivals;
  private boolean isAnyContested;

  Contest(KeyColumns columns, List<KeyFile> incoming, List<KeyFile> earlier) {
    this(columns, incoming, earlier, MOST_BYTES_IN_MEMORY);
  }

  Contest(KeyColumns columns, List<KeyFile> incoming, List<KeyFile> earlier, long mostBytes) {
    this.columns = columns;
    this.incoming = incoming;
    this.earlier = earlier;
    filters = new KeyFilters(columns);
    losers = Stream.generate(BitSet::new).limit((long) incoming.size() + earlier.size()).toList();
    long rows = incoming.stream().mapToLong(KeyFile::rows).sum();
    isSmall = rows <= MOST_KEYS_FOR_FILTERS;
    long bytes =
        Math.max(LEAST_FILTER_BYTES, rows * (isSmall ? SPARSE_BYTES_A_KEY : FILTER_BYTES_A_KEY));
    arriving = KeyFilters.ofSize(bytes);
    contested = KeyFilters.ofSize(bytes);
    arrivals = new Entries(columns, mostBytes / 2);
    rivals = new Entries(columns, mostBytes / 2);
  }

  /**
   * Decides every key.
   *
   * @param deleted sees the entry of each new row that deletes its key. Such a row loses too
   */
  void decide(LiveRows.Visitor deleted) throws IOException {
    long[] fewHashes = noteArrivals();
    for (int i = 0; i < earlier.size(); i++) {
      enterRivals(earlier.get(i), incoming.size() + i, fewHashes);
    }
    if (!isAnyContested) {
      return;
    }
    for (int i = 0; i < incoming.size(); i++) {
      enterArrivals(incoming.get(i), i);
    }
    for (int bucket = 0; bucket < Entries.BUCKETS; bucket++) {
      decide(bucket, deleted);
    }
  }

  BitSet losersOfIncoming(int file) {
    return losers.get(file);
  }

  BitSet losersOfEarlier(int file) {
    return losers.get(incoming.size() + file);
  }

  /** Gives the new keys' hashes, if they are few. */
  private long[] noteArrivals() throws IOException {
    LongStream.Builder few = LongStream.builder();
    for (KeyFile file : incoming) {
      file.reader()
          .forEach(
              (row, position) -> {
                long hash = columns.hashOf(row);
                if (arriving.findHash(hash) || columns.deletes(row)) {
                  contest(hash);
                }
                arriving.insertHash(hash);
                if (isSmall) {
                  few.add(hash);
                }
              });
    }
    return few.build().toArray();
  }

  private void contest(long hash) {
    contested.insertHash(hash);
    isAnyContested = true;
  }

  private void enterRivals(KeyFile file, int number, long[] fewHashes) throws IOException {
    BloomFilter known = isSmall ? filters.of(file) : null;
    if (known != null && Arrays.stream(fewHashes).noneMatch(known::findHash)) {
      return;
    }
    boolean learns = isSmall && filters.wants(file);
    LongStream.Builder hashes = LongStream.builder();
    var hasRival = new AtomicBoolean();
    file.reader()
        .forEach(
            (row, position) -> {
              long hash = columns.hashOf(row);
              if (learns) {
                hashes.add(hash);
              }
              if (arriving.findHash(hash)) {
                hasRival.set(true);
                contest(hash);
                rivals.add(hash, columns.entry(row, number, position));
              }
            });
    // A file with a rival is about to be replaced.
    if (learns && !hasRival.get()) {
      filters.put(file, hashes.build());
    }
  }

  private void enterArrivals(KeyFile file, int number) throws IOException {
    file.reader()
        .forEach(
            (row, position) -> {
              long hash = columns.hashOf(row);
              if (contested.findHash(hash)) {
                arrivals.add(hash, columns.entry(row, number, position));
              }
            });
  }

  private void decide(int bucket, LiveRows.Visitor deleted) throws IOException {
    Map<UnsafeRow, UnsafeRow> winners = new HashMap<>();
    // New rows first: an earlier row whose key is not among theirs came in by its hash alone.
    arrivals.forEachIn(bucket, entry -> compete((UnsafeRow) entry, winners));
    rivals.forEachIn(bucket, entry -> compete((UnsafeRow) entry, winners));
    for (UnsafeRow winner : winners.values()) {
      if (isIncoming(winner) && columns.entryDeletes(winner)) {
        lose(winner);
        deleted.visit(winner);
      }
    }
  }

  private void compete(UnsafeRow entry, Map<UnsafeRow, UnsafeRow> winners) {
    UnsafeRow key = columns.keyOf(entry);
    UnsafeRow best = winners.get(key);
    if (best == null) {
      if (isIncoming(entry)) {
        winners.put(key.copy(), entry.copy());
      }
    } else if (beats(entry, best)) {
      lose(best);
      // The map keeps the copy that it has as its key.
      winners.put(key, entry.copy());
    } else {
      lose(entry);
    }
  }

  /** Where the file is the same too, the new rows are what it has grown by, or come again. */
  private boolean beats(UnsafeRow one, UnsafeRow other) {
    int order = columns.compareFiles(one, other);
    if (order != 0) {
      return order > 0;
    }
    return isIncoming(one) != isIncoming(other)
        ? isIncoming(one)
        : columns.positionOf(one) > columns.positionOf(other);
  }

  private boolean isIncoming(UnsafeRow entry) {
    return columns.fileOf(entry) < incoming.size();
  }

  private void lose(UnsafeRow entry) {
    losers.get(columns.fileOf(entry)).set(columns.rowOf(entry));
  }

  @Override
  public void close() {
    arrivals.close();
    rivals.close();
  }
}
