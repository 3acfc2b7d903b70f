package io.kelpline.tables.parquet;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.kelpline.columns.ShreddedRows;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.Partitions;
import io.kelpline.tables.RowKeys;
import io.kelpline.tables.RowSize;
import io.kelpline.tables.TableLayout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * Turns rows into data files, by partition and size. Closing it before {@link #finish} deletes what
 * it wrote.
 */
public final class RowWriter implements AutoCloseable {
  /**
   * About the size of data files that hold the rows of many files, any of which may be replaced.
   */
  public static final long SHARED_FILE_BYTES = 4L << 20;

  private static final long FILE_BYTES = 128L << 20;
  private static final long FILE_BYTES_WITH_KEYS = 8L << 20;
  private static final int MOST_OPEN_FILES = 16;
  private static final long MOST_WAITING_BYTES = 32L << 20;

  private final DataFiles files;
  private final Partitions partitions;
  private final boolean isPartitioned;
  private final int[] filePositions;
  // Rows wait by partition, so that many partitions in turn do not mean a file for each row.
  private final Map<Map<String, String>, List<InternalRow>> waiting = new HashMap<>();
  private final Map<List<@Nullable Object>, Map<String, String>> spellings = new HashMap<>();
  private final Map<Map<String, String>, DataFiles.Open> open = new LinkedHashMap<>();
  private final Spill<Map<String, String>> spill;
  private final long mostRows;
  private final long mostBytes;
  private final List<DataFile> written = new ArrayList<>();
  private DataFiles.@Nullable Open current;
  private Map<String, String> currentPartition = Map.of();
  private long waitingBytes;

  /** For rows of many files. See {@link #SHARED_FILE_BYTES}. */
  public static RowWriter shared(DataFiles files) {
    // Pages that have not ended are not counted.
    return new RowWriter(files, 3 * SHARED_FILE_BYTES / 4);
  }

  public RowWriter(DataFiles files) {
    this(files, FILE_BYTES);
  }

  private RowWriter(DataFiles files, long fileBytes) {
    this.files = files;
    TableLayout layout = files.layout();
    partitions = layout.partitions();
    isPartitioned = !partitions.fields().isEmpty();
    filePositions = layout.filePositions();
    spill = new Spill<>(layout::fileSchema);
    boolean hasKeys = layout.keys().isPresent();
    mostRows = hasKeys ? RowKeys.ROWS_IN_A_FILE : Long.MAX_VALUE;
    mostBytes = hasKeys ? FILE_BYTES_WITH_KEYS : fileBytes;
  }

  /** Takes Catalyst values by position in the table's schema, and may keep the array. */
  public void write(@Nullable Object[] row) throws IOException {
    if (!isPartitioned) {
      write(Map.of(), new GenericInternalRow(row));
      return;
    }
    @Nullable Object[] stored = new Object[filePositions.length];
    Arrays.setAll(stored, i -> row[filePositions[i]]);
    @Nullable Object[] values = partitions.valuesOf(row);
    Map<String, String> partition =
        spellings.computeIfAbsent(Arrays.asList(values), known -> partitions.spelled(values));
    waiting
        .computeIfAbsent(partition, first -> new ArrayList<>())
        .add(new GenericInternalRow(stored));
    waitingBytes += RowSize.of(row);
    if (waitingBytes > MOST_WAITING_BYTES) {
      makeRoom();
    }
  }

  /** Whether a table's rows can come in columns: no rule or partition needs a look at each. */
  public static boolean takesColumns(TableLayout layout) {
    return layout.partitions().fields().isEmpty()
        && layout.keys().isEmpty()
        && Stream.of(layout.schema().fields()).allMatch(StructField::nullable)
        && DataType.equalsStructurally(layout.fileSchema(), layout.schema().asNullable(), false);
  }

  /** Only if it {@link #takesColumns}. It keeps nothing of them. */
  public void write(ShreddedRows rows) throws IOException {
    DataFiles.Open file = fileFor(Map.of());
    file.write(rows);
    if (file.size() > mostBytes) {
      finish(Map.of());
    }
  }

  @SuppressWarnings("ReferenceEquality") // It only spares the rows of a run their look-up.
  void write(Map<String, String> partition, InternalRow stored) throws IOException {
    if (current == null || partition != currentPartition) {
      current = fileFor(partition);
      currentPartition = partition;
    }
    DataFiles.Open file = current;
    file.write(stored);
    if (file.size() > mostBytes || file.rows() == mostRows) {
      finish(partition);
    }
  }

  DataFiles.Open fileFor(Map<String, String> partition) throws IOException {
    DataFiles.Open file = open.get(partition);
    if (file == null) {
      if (open.size() == MOST_OPEN_FILES) {
        finish(open.keySet().iterator().next());
      }
      file = files.create(partition);
      open.put(partition, file);
    }
    return file;
  }

  /**
   * Partitions beyond those with an open file wait on disk, or each turn would give them a file.
   */
  private void makeRoom() throws IOException {
    if (Sets.union(open.keySet(), waiting.keySet()).size() > MOST_OPEN_FILES) {
      // Sorted input is done with these.
      for (var idle : List.copyOf(Sets.difference(open.keySet(), waiting.keySet()))) {
        finish(idle);
      }
    }
    for (var group : waiting.entrySet()) {
      Map<String, String> partition = group.getKey();
      if (open.containsKey(partition) || (open.size() < MOST_OPEN_FILES && !spill.has(partition))) {
        for (InternalRow row : group.getValue()) {
          write(partition, row);
        }
      } else {
        spill.add(partition, group.getValue());
      }
    }
    waiting.clear();
    spellings.clear();
    waitingBytes = 0;
  }

  private void finish(Map<String, String> partition) throws IOException {
    current = null;
    written.add(requireNonNull(open.get(partition)).finish());
    open.remove(partition);
  }

  /** Later rows go into other files. */
  public void endFiles() throws IOException {
    Set<Map<String, String>> all = new LinkedHashSet<>(open.keySet());
    all.addAll(spill.partitions());
    all.addAll(waiting.keySet());
    for (Map<String, String> partition : all) {
      spill.replay(partition, row -> write(partition, row));
      for (InternalRow row : waiting.getOrDefault(partition, List.of())) {
        write(partition, row);
      }
      if (open.containsKey(partition)) {
        finish(partition);
      }
    }
    waiting.clear();
    spill.close();
  }

  /** The files, durable and now the caller's. */
  public List<DataFile> finish() throws IOException {
    endFiles();
    List<DataFile> finished = List.copyOf(written);
    written.clear();
    return finished;
  }

  @Override
  public void close() {
    open.values().forEach(DataFiles.Open::abandon);
    open.clear();
    current = null;
    spill.close();
    files.discard(written);
    written.clear();
  }
}
