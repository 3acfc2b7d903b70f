package io.kelpline.tables.parquet;

import static com.google.common.base.Preconditions.checkArgument;

import io.kelpline.columns.RowBatch;
import io.kelpline.columns.ShreddedRows;
import io.kelpline.tables.Compression;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** Writes one Parquet file. Parquet's own writer takes several times as long for each value. */
final class ParquetFile {

  private static final ParquetProperties PROPERTIES = ParquetProperties.builder().build();

  private final ParquetShape shape;

  private final PageCompressor compressor;
  private final ParquetFileWriter file;
  private final long groupBytes;
  private @Nullable RowGroup group;

  // Rows that came one at a time, and are in no row group yet.
  private @Nullable RowBatch single;

  private long size;
  private boolean released;

  ParquetFile(OutputFile out, ParquetShape shape, Compression compression, long groupBytes)
      throws IOException {
    this.shape = shape;
    this.groupBytes = groupBytes;

    // The name is new, and overwriting saves a store from checking.
    file =
        new ParquetFileWriter(
            out, shape.whole(), ParquetFileWriter.Mode.OVERWRITE, groupBytes, 0, null, PROPERTIES);
    file.start();
    compressor = new PageCompressor(compression);
  }

  void write(InternalRow row) throws IOException {
    if (single == null) {
      single = new RowBatch(shape.schema());
    }
    single.add(row);
    if (single.isFull()) {
      flush();
    }
  }

  void write(ShreddedRows rows) throws IOException {
    flush();
    add(rows);
  }

  private void flush() throws IOException {
    if (single != null && single.rows() > 0) {
      add(single.shredded());
      single.clear();
    }
  }

  private void add(ShreddedRows rows) throws IOException {
    if (group == null) {
      group = new RowGroup(/* isCopied= */ false);
    }
    group.add(rows);
    if (group.isFull()) {
      endGroup();
    }
  }

  /** A row group whose flat columns come as pages. Its rows then give only the other columns. */
  interface CopiedGroup {
    ColumnPages pagesOf(PrimitiveType column);

    /** A page's content that need not be compressed again. */
    BytesInput known(byte[] content, BytesInput compressed);
  }

  CopiedGroup beginCopiedGroup() throws IOException {
    flush();
    endGroup();
    group = new RowGroup(/* isCopied= */ true);
    return group;
  }

  /** Of the row group in progress, it counts the pages that have ended. */
  long size() {
    return group == null ? size : size + group.storedBytes;
  }

  ParquetMetadata finish() throws IOException {
    flush();
    endGroup();
    file.end(shape.footerEntries());
    release();
    return file.getFooter();
  }

  /** Closes it without a footer. */
  void abandon() throws IOException {
    release();
    file.close();
  }

  // Some compressors go back to a pool, from which another writer may have taken this one since.
  private void release() {
    if (!released) {
      released = true;
      compressor.release();
    }
  }

  private void endGroup() throws IOException {
    if (group != null) {
      group.finish();
      group = null;
      size = file.getPos();
    }
  }

  private final class RowGroup implements CopiedGroup {
    private final ColumnChunkPageWriteStore pages;

    private final boolean isCopied;

    // By leaf, and null for those that come as pages.
    private final @Nullable LeafColumn[] byLeaf;
    private final List<LeafColumn> columns = new ArrayList<>();
    private long count;
    private long storedBytes;

    RowGroup(boolean isCopied) {
      this.isCopied = isCopied;
      pages =
          new ColumnChunkPageWriteStore(
              compressor,
              shape.whole(),
              PROPERTIES.getAllocator(),
              PROPERTIES.getColumnIndexTruncateLength(),
              PROPERTIES.getPageWriteChecksumEnabled());

      Set<Type> copied = isCopied ? shape.flat() : Set.of();
      byLeaf = new LeafColumn[shape.columns().size()];
      for (int i = 0; i < byLeaf.length; i++) {
        ColumnDescriptor column = shape.columns().get(i);
        if (!isCopied
            || column.getPath().length > 1
            || !copied.contains(column.getPrimitiveType())) {
          var written = new LeafColumn(column, pagesOf(column));
          byLeaf[i] = written;
          columns.add(written);
        }
      }
    }

    private ColumnPages pagesOf(ColumnDescriptor column) {
      return new ColumnPages(column, pages.getPageWriter(column));
    }

    @Override
    public ColumnPages pagesOf(PrimitiveType column) {
      return pagesOf(shape.whole().getColumnDescription(new String[] {column.getName()}));
    }

    @Override
    public BytesInput known(byte[] content, BytesInput compressed) {
      return compressor.known(content, compressed);
    }

    void add(ShreddedRows rows) throws IOException {
      checkArgument(rows.leaves().size() == byLeaf.length, "Rows of another schema");
      for (int i = 0; i < byLeaf.length; i++) {
        LeafColumn column = byLeaf[i];
        if (column != null) {
          column.add(rows.leaves().get(i));
        }
      }
      count += rows.count();
      storedBytes = 0;
      for (LeafColumn column : columns) {
        storedBytes += column.storedBytes();
      }
    }

    boolean isFull() {
      if (isCopied || weight() < groupBytes) {
        return false;
      }
      // In a wide table, dictionaries on trial would fill every group before its first pages end.
      columns.forEach(LeafColumn::dropDictionaryUnlessItPays);
      return weight() >= groupBytes;
    }

    private long weight() {
      long bytes = 0;
      for (LeafColumn column : columns) {
        bytes += column.weight();
      }
      return bytes;
    }

    void finish() throws IOException {

      for (LeafColumn column : columns) {
        column.finish();
      }
      file.startBlock(count);
      pages.flushToFileWriter(file);
      file.endBlock();
    }
  }
}
