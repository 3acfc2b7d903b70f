package io.kelpline.tables.parquet;

import com.google.common.collect.Sets;
import com.google.common.primitives.ImmutableIntArray;
import io.kelpline.columns.Leaf;
import io.kelpline.columns.PackedRows;
import io.kelpline.columns.RowBatch;
import io.kelpline.columns.ShreddedRows;
import io.kelpline.columns.SortedRows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Rows that wait by partition, so that many partitions in turn do not mean a file for each row. */
final class WaitingRows implements AutoCloseable {

  private static final long MOST_BYTES = 24L << 20;

  /** Takes rows that are valid until the next. */
  interface Sink {
    void accept(ShreddedRows rows) throws IOException;
  }

  /** A partition's rows in memory, as groups of about a batch each. */
  private static final class Groups {
    final List<Integer> numbers = new ArrayList<>();
    int last;
    int rowsInLast = RowBatch.MOST_ROWS;
    long bytesInLast;
  }

  // Rows that came one at a time, and are not in the leaves yet.
  private final RowBatch single;
  private final List<Map<String, String>> partitionsOfSingle = new ArrayList<>();
  private final List<Leaf> leaves;
  private final Map<Map<String, String>, Groups> groups = new HashMap<>();
  private final Spill<Map<String, String>> spill = new Spill<>();
  private ImmutableIntArray.Builder groupOfEachRow = ImmutableIntArray.builder();
  private int groupCount;
  private @Nullable SortedRows sorted;
  private long bytes;

  WaitingRows(StructType fileSchema) {
    single = new RowBatch(fileSchema);
    leaves = single.shredded().copy().leaves();
  }

  void add(InternalRow row, Map<String, String> partition) {
    single.add(row);
    partitionsOfSingle.add(partition);
    if (single.isFull()) {
      flush();
    }
  }

  void add(ShreddedRows rows, List<Map<String, String>> partitions) {
    flush();
    append(rows, partitions);
  }

  private void flush() {
    if (single.rows() > 0) {
      append(single.shredded(), partitionsOfSingle);
      single.clear();
      partitionsOfSingle.clear();
    }
  }

  private void append(ShreddedRows rows, List<Map<String, String>> partitions) {
    long added = 0;
    for (int i = 0; i < leaves.size(); i++) {
      Leaf more = rows.leaves().get(i);
      leaves.get(i).append(more);
      // Later rows may have another value, and then each place gets its own.
      added += more.weight() + (more.isConstant() ? (long) rows.count() * more.values().size() : 0);
    }
    bytes += added;
    for (Map<String, String> partition : partitions) {
      Groups its = groups.computeIfAbsent(partition, first -> new Groups());
      if (its.rowsInLast == RowBatch.MOST_ROWS || its.bytesInLast >= RowBatch.MOST_WEIGHT) {
        its.last = groupCount++;
        its.numbers.add(its.last);
        its.rowsInLast = 0;
        its.bytesInLast = 0;
      }
      its.rowsInLast++;
      its.bytesInLast += added / rows.count();
      groupOfEachRow.add(its.last);
    }
  }

  boolean isFull() {
    return bytes > MOST_BYTES;
  }

  Set<Map<String, String>> inMemory() {
    flush();
    return groups.keySet();
  }

  Set<Map<String, String>> onDisk() {
    return spill.partitions();
  }

  Set<Map<String, String>> all() {
    return Sets.union(onDisk(), inMemory());
  }

  /**
   * Gives the rows of one of {@link #all}, in order. No more may be added until {@link
   * #clearMemory}.
   */
  void replay(Map<String, String> partition, Sink sink) throws IOException {
    spill.replay(partition, packed -> sink.accept(PackedRows.unpack(packed)));
    fromMemory(partition, sink);
  }

  /** It too is followed by {@link #clearMemory}. */
  void copyToDisk(Map<String, String> partition) throws IOException {
    fromMemory(partition, rows -> spill.add(partition, PackedRows.pack(rows)));
  }

  private void fromMemory(Map<String, String> partition, Sink sink) throws IOException {
    Groups its = groups.get(partition);
    if (its == null) {
      return;
    }
    if (sorted == null) {
      sorted = new SortedRows(leaves, groupOfEachRow.build().toArray(), groupCount);
    }
    for (int group : its.numbers) {
      sink.accept(sorted.get(group));
    }
  }

  void clearMemory() {
    single.clear();
    partitionsOfSingle.clear();
    leaves.forEach(Leaf::clear);
    groups.clear();
    groupOfEachRow = ImmutableIntArray.builder();
    groupCount = 0;
    sorted = null;
    bytes = 0;
  }

  @Override
  public void close() {
    clearMemory();
    spill.close();
  }
}
