package io.kelpline.tables.parquet;

import io.kelpline.checkpoint.RowSet;
import io.kelpline.columns.ShreddedRows;
import io.kelpline.core.store.Location;
import io.kelpline.formats.OwnColumns;
import io.kelpline.tables.Compression;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.storage.IoCount;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads and writes a table's Parquet files in one layout, and counts it. For one thread. */
public final class DataFiles {
  private static final Logger LOG = LoggerFactory.getLogger(DataFiles.class);
  private static final long ROW_GROUP_BYTES = 32L << 20;
  // For files that are open in numbers, or that a query's tasks share out by row group.
  private static final long SMALL_ROW_GROUP_BYTES = 4L << 20;

  private final Location table;
  private final Configuration hadoop;
  private final TableLayout layout;
  private final StructType fileSchema;
  private final Compression compression;
  private IoCount io = IoCount.NONE;

  public DataFiles(
      Location table, Configuration hadoop, TableLayout layout, Compression compression) {
    this.table = table;
    this.hadoop = hadoop;
    this.layout = layout;
    fileSchema = layout.fileSchema();
    this.compression = compression;
  }

  public TableLayout layout() {
    return layout;
  }

  public synchronized IoCount io() {
    return io;
  }

  private synchronized void count(IoCount more) {
    io = io.plus(more);
  }

  /** Deletes files that no commit has named. Upkeep gets any that cannot be deleted now. */
  public void discard(List<DataFile> files) {
    for (DataFile file : files) {
      try {
        file.in(table).getFileSystem(hadoop).delete(file.in(table), false);
      } catch (IOException e) {
        LOG.debug("Left {} for upkeep", file.path(), e);
      }
    }
  }

  ParquetReader<InternalRow> read(DataFile file, StructType columns) throws IOException {
    return SparkParquet.reader(HadoopInputFile.fromPath(file.in(table), hadoop), columns);
  }

  ColumnBatches batches(DataFile file, StructType columns) throws IOException {
    if (columns.equals(fileSchema)) {
      count(IoCount.read(file.size()));
    }
    return ColumnBatches.open(HadoopInputFile.fromPath(file.in(table), hadoop), columns);
  }

  StoredPages pages(DataFile file) throws IOException {
    count(IoCount.read(file.size()));
    return new StoredPages(
        HadoopInputFile.fromPath(file.in(table), hadoop),
        ParquetShape.of(fileSchema),
        PageCompressor.nameOf(compression));
  }

  /** The parts of a file that may hold any of these rows. */
  ParquetReader<InternalRow> readAround(DataFile file, Set<RowSet> wanted) throws IOException {
    count(IoCount.read(file.size()));
    FilterPredicate filter =
        FilterApi.and(
            isAmong(OwnColumns.FILE_PATH, wanted.stream().map(RowSet::path)),
            isAmong(OwnColumns.FILE_VERSION, wanted.stream().map(RowSet::version)));
    return SparkParquet.reader(
        HadoopInputFile.fromPath(file.in(table), hadoop), fileSchema, FilterCompat.get(filter));
  }

  private FilterPredicate isAmong(String column, Stream<String> values) {
    return FilterApi.in(
        FilterApi.binaryColumn(layout.physicalName(column)),
        values.map(Binary::fromString).collect(Collectors.toSet()));
  }

  Open create(Map<String, String> partition) throws IOException {
    return new Open(partition);
  }

  /** A file that is being written. Its rows are in the file schema. */
  final class Open {
    private final DataFile draft;
    private final NewFile out;
    private final ParquetFile writer;
    private long rows;

    private Open(Map<String, String> partition) throws IOException {
      String name = DataFile.OWN_PREFIX + UUID.randomUUID() + ".parquet";
      draft = new DataFile(layout.partitions().folderOf(partition) + name, partition, 0, "");
      Path path = draft.in(table);
      out = new NewFile(path.getFileSystem(hadoop), path);
      writer =
          new ParquetFile(
              out,
              ParquetShape.of(fileSchema),
              compression,
              partition.isEmpty() && layout.keepsRows() ? ROW_GROUP_BYTES : SMALL_ROW_GROUP_BYTES);
    }

    void write(InternalRow row) throws IOException {
      writer.write(row);
      rows++;
    }

    void write(ShreddedRows more) throws IOException {
      writer.write(more);
      rows += more.count();
    }

    ParquetFile.CopiedGroup beginCopiedGroup() throws IOException {
      return writer.beginCopiedGroup();
    }

    long rows() {
      return rows;
    }

    long size() {
      return writer.size();
    }

    /** Another thread may do this. If it fails, the file is abandoned. */
    DataFile finish() throws IOException {
      try {
        return describe(writer.finish());
      } catch (Throwable failure) {
        abandon();
        throw failure;
      }
    }

    private DataFile describe(ParquetMetadata footer) throws IOException {
      long size = out.size();
      count(IoCount.written(size));
      String stats =
          layout.needsExactBounds()
              ? ColumnStats.exact(footer, fileSchema)
              : ColumnStats.of(footer, fileSchema);
      return new DataFile(draft.path(), draft.partition(), size, stats);
    }

    void abandon() {
      try {
        writer.abandon();
      } catch (IOException | RuntimeException e) {
        LOG.debug("Could not close {}", draft.path(), e);
      }
      discard(List.of(draft));
    }
  }
}
