package io.kelpline.tables.parquet;

import io.kelpline.tables.Compression;
import java.io.IOException;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * Writes one Parquet file. Parquet's own writer has no place for a {@link FlatColumn}, and with it
 * writing is more than half of the work of loading.
 */
final class ParquetFile {
  private static final int MOST_ROWS_UNCHECKED = 1000;

  private final ParquetShape shape;
  private final ParquetProperties properties;
  private final PageCompressor compressor;
  private final ParquetFileWriter file;
  private final long groupBytes;
  private @Nullable RowGroup group;
  private long size;
  private boolean released;

  ParquetFile(OutputFile out, ParquetShape shape, Compression compression, long groupBytes)
      throws IOException {
    this.shape = shape;
    this.groupBytes = groupBytes;
    properties = properties(shape.rest(), groupBytes);
    // The name is new, and overwriting saves a store from checking.
    file =
        new ParquetFileWriter(
            out, shape.whole(), ParquetFileWriter.Mode.OVERWRITE, groupBytes, 0, null, properties);
    file.start();
    compressor = new PageCompressor(compression);
  }

  private static ParquetProperties properties(MessageType rest, long groupBytes) {
    // Parquet does not count its dictionaries, which take several times their size on the heap.
    long dictionaryBytes = groupBytes / 8 / Math.max(1, rest.getColumns().size());
    ParquetProperties.Builder builder =
        ParquetProperties.builder()
            .withPageSize(FlatColumn.PAGE_BYTES)
            .withDictionaryPageSize((int) Math.max(1 << 10, Math.min(1 << 20, dictionaryBytes)))
            // Parquet first looks at sizes after 100 rows, which may be megabytes each.
            .withMinRowCountForPageSizeCheck(2)
            .withMaxRowCountForPageSizeCheck(MOST_ROWS_UNCHECKED)
            .withSizeStatisticsEnabled(false);
    for (ColumnDescriptor column : rest.getColumns()) {
      PrimitiveType type = column.getPrimitiveType();
      if (type.getPrimitiveTypeName() == PrimitiveTypeName.BINARY
          && type.getLogicalTypeAnnotation() == null) {
        // Its bounds would be whole files' contents, kept until this file ends.
        builder.withStatisticsEnabled(ColumnPath.get(column.getPath()).toDotString(), false);
      }
    }
    return builder.build();
  }

  void write(InternalRow row) throws IOException {
    if (group == null) {
      group = new RowGroup(/* isCopied= */ false);
    }
    group.write(row);
    if (group.isFull()) {
      endGroup();
    }
  }

  /** A row group whose flat columns come as pages. Its rows then give only the other columns. */
  interface CopiedGroup {
    PageWriter pagesOf(PrimitiveType column);

    /** A page's content that need not be compressed again. */
    BytesInput known(byte[] content, BytesInput compressed);
  }

  CopiedGroup beginCopiedGroup() throws IOException {
    endGroup();
    group = new RowGroup(/* isCopied= */ true);
    return group;
  }

  /** Of the row group in progress, it counts the pages that had ended at the last check. */
  long size() {
    return group == null ? size : size + group.pageBytes;
  }

  ParquetMetadata finish() throws IOException {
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
    private final FlatColumn[] flat;
    private final ColumnWriteStore rest;
    private @Nullable RecordConsumer restRecords;
    private ParquetShape.@Nullable RestWriter restWriter;
    private long count;
    private long nextCheck;
    private long pageBytes;

    RowGroup(boolean isCopied) {
      nextCheck = isCopied ? Long.MAX_VALUE : 0;
      pages =
          new ColumnChunkPageWriteStore(
              compressor,
              shape.whole(),
              properties.getAllocator(),
              properties.getColumnIndexTruncateLength(),
              properties.getPageWriteChecksumEnabled());
      flat =
          isCopied
              ? new FlatColumn[0]
              : shape.flatPositions().stream().map(this::flatColumn).toArray(FlatColumn[]::new);
      MessageType others = shape.rest();
      rest = properties.newColumnWriteStore(others, pages, pages);
      if (others.getFieldCount() > 0) {
        restRecords = new ColumnIOFactory(false).getColumnIO(others).getRecordWriter(rest);
        restWriter = shape.restWriter(restRecords);
      }
    }

    private FlatColumn flatColumn(int position) {
      PrimitiveType column = shape.whole().getType(position).asPrimitiveType();
      return new FlatColumn(position, shape.typeAt(position), column, pagesOf(column));
    }

    @Override
    public PageWriter pagesOf(PrimitiveType column) {
      return pages.getPageWriter(
          shape.whole().getColumnDescription(new String[] {column.getName()}));
    }

    @Override
    public BytesInput known(byte[] content, BytesInput compressed) {
      return compressor.known(content, compressed);
    }

    void write(InternalRow row) throws IOException {
      for (FlatColumn column : flat) {
        column.write(row);
      }
      if (restWriter != null) {
        restWriter.write(row);
      }
      count++;
    }

    long bufferedBytes() {
      long bytes = rest.getBufferedSize();
      for (FlatColumn column : flat) {
        bytes += column.bufferedBytes();
      }
      return bytes;
    }

    boolean isFull() {
      if (count < nextCheck) {
        return false;
      }
      long rowsThatFit = rowsThatFit();
      if (rowsThatFit <= 0) {
        // In a wide table, dictionaries on trial would fill every group before its first pages end.
        Arrays.stream(flat).forEach(FlatColumn::dropDictionaryUnlessItPays);
        rowsThatFit = rowsThatFit();
      }
      pageBytes =
          rest.getBufferedSize() + Arrays.stream(flat).mapToLong(FlatColumn::pageBytes).sum();
      nextCheck = count + Math.min(rowsThatFit / 2, Math.min(count, MOST_ROWS_UNCHECKED));
      return rowsThatFit <= 0;
    }

    private long rowsThatFit() {
      long bytes = bufferedBytes();
      return (groupBytes - bytes) / (bytes / count + 1);
    }

    void finish() throws IOException {
      for (FlatColumn column : flat) {
        column.finish();
      }
      if (restRecords != null && restWriter != null) {
        restRecords.flush();
        restWriter.release();
        restWriter = null;
      }
      rest.flush();
      file.startBlock(count);
      pages.flushToFileWriter(file);
      file.endBlock();
    }
  }
}
