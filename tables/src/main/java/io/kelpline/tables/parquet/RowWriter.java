package io.kelpline.tables.parquet;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.kelpline.columns.ShreddedRows;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.Partitions;
import io.kelpline.tables.RowKeys;
import io.kelpline.tables.TableLayout;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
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

  private final DataFiles files;
  private final Partitions partitions;

  private final int[] filePositions;
  // Null without partitions.
  private final @Nullable WaitingRows waiting;
  private final Map<List<@Nullable Object>, Map<String, String>> spellings = new HashMap<>();
  private final Map<Map<String, String>, DataFiles.Open> open = new LinkedHashMap<>();

  private final long mostRows;
  private final long mostBytes;
  private final FinishedFiles written;
  private DataFiles.@Nullable Open current;
  private Map<String, String> currentPartition = Map.of();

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
    written = new FinishedFiles(files);
    TableLayout layout = files.layout();
    partitions = layout.partitions();
    waiting = partitions.fields().isEmpty() ? null : new WaitingRows(layout.fileSchema());
    filePositions = layout.filePositions();

    boolean hasKeys = layout.keys().isPresent();
    mostRows = hasKeys ? RowKeys.ROWS_IN_A_FILE : Long.MAX_VALUE;
    mostBytes = hasKeys ? FILE_BYTES_WITH_KEYS : fileBytes;
  }

  /** Takes Catalyst values by position in the table's schema. */
  public void write(@Nullable Object[] row) throws IOException {
    if (waiting == null) {
      write(Map.of(), new GenericInternalRow(row));
      return;
    }
    @Nullable Object[] stored = new Object[filePositions.length];
    Arrays.setAll(stored, i -> row[filePositions[i]]);
    @Nullable Object[] values = partitions.valuesOf(row);
    Map<String, String> partition =
        spellings.computeIfAbsent(Arrays.asList(values), known -> partitions.spelled(values));
    waiting.add(new GenericInternalRow(stored), partition);
    makeRoom(waiting);
  }

  /** Whether a table's rows can come in columns: no rule needs a look at each whole row. */
  public static boolean takesColumns(TableLayout layout) {
    StructField[] fields = layout.schema().fields();
    var stored =
        new StructType(
            IntStream.of(layout.filePositions())
                .mapToObj(i -> fields[i])
                .toArray(StructField[]::new));
    return layout.keys().isEmpty()
        && Stream.of(fields).allMatch(StructField::nullable)
        && DataType.equalsStructurally(layout.fileSchema(), stored.asNullable(), false);
  }

  /**
   * Only if it {@link #takesColumns}. It keeps nothing of them.
   *
   * @param rows in the file schema
   * @param partitionOfEach empty if the table has none
   */
  public void write(ShreddedRows rows, List<Map<String, String>> partitionOfEach)
      throws IOException {
    if (waiting == null) {
      writeNow(Map.of(), rows);
    } else {
      waiting.add(rows, partitionOfEach);
      makeRoom(waiting);
    }
  }

  private void writeNow(Map<String, String> partition, ShreddedRows rows) throws IOException {
    DataFiles.Open file = fileFor(partition);
    file.write(rows);
    finishIfFull(partition, file);
  }

  @SuppressWarnings("ReferenceEquality") // It only spares the rows of a run their look-up.
  void write(Map<String, String> partition, InternalRow stored) throws IOException {
    if (current == null || partition != currentPartition) {
      current = fileFor(partition);
      currentPartition = partition;
    }
    DataFiles.Open file = current;
    file.write(stored);
    finishIfFull(partition, file);
  }

  private void finishIfFull(Map<String, String> partition, DataFiles.Open file) throws IOException {
    if (file.size() > mostBytes || file.rows() >= mostRows) {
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
  private void makeRoom(WaitingRows waiting) throws IOException {
    if (!waiting.isFull()) {
      return;
    }
    if (Sets.union(open.keySet(), waiting.inMemory()).size() > MOST_OPEN_FILES) {
      // Sorted input is done with these.
      for (var idle : List.copyOf(Sets.difference(open.keySet(), waiting.inMemory()))) {
        finish(idle);
      }
    }
    for (Map<String, String> partition : waiting.inMemory()) {
      if (!waiting.onDisk().contains(partition)
          && (open.containsKey(partition) || open.size() < MOST_OPEN_FILES)) {
        waiting.replay(partition, rows -> writeNow(partition, rows));
      } else {
        waiting.copyToDisk(partition);
      }
    }
    waiting.clearMemory();
    spellings.clear();
  }

  private void finish(Map<String, String> partition) throws IOException {
    current = null;
    DataFiles.Open file = requireNonNull(open.remove(partition));
    if (open.isEmpty()
        && (waiting == null || waiting.inMemory().size() + waiting.onDisk().size() < 2)) {
      written.add(file);
    } else {
      written.addBeside(file);
    }
  }

  /** Later rows go into other files. */
  public void endFiles() throws IOException {
    Set<Map<String, String>> all = new LinkedHashSet<>(open.keySet());
    if (waiting != null) {
      all.addAll(waiting.all());
    }
    for (Map<String, String> partition : all) {
      if (waiting != null) {
        waiting.replay(partition, rows -> writeNow(partition, rows));
      }
      if (open.containsKey(partition)) {
        finish(partition);
      }
    }
    forgetWaiting();
  }

  private void forgetWaiting() {
    if (waiting != null) {
      waiting.close();
    }
  }

  /** The files, durable and now the caller's. */
  public List<DataFile> finish() throws IOException {
    endFiles();
    return written.take();
  }

  @Override
  public void close() {
    open.values().forEach(DataFiles.Open::abandon);
    open.clear();
    current = null;
    forgetWaiting();
    written.close();
  }
}
