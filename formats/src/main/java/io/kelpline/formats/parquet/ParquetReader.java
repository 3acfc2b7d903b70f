package io.kelpline.formats.parquet;

import com.google.common.collect.Lists;
import io.kelpline.formats.FileBytes;
import io.kelpline.formats.Part;
import io.kelpline.formats.input.Parts;
import io.kelpline.formats.input.Ranges;
import io.kelpline.formats.limit.BlockMemory;
import io.kelpline.formats.limit.BrokenFileException;
import io.kelpline.formats.limit.Limits;
import io.kelpline.formats.row.BlockFileReader;
import io.kelpline.formats.row.RowBuilder;
import io.kelpline.formats.value.Scalars;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.VersionParser;
import org.apache.parquet.VersionParser.ParsedVersion;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Reads Parquet page by page, so that memory does not grow with the size of a row group. */
public final class ParquetReader extends BlockFileReader {
  private static final String MAGIC = "PAR1";
  private static final int TAIL = 8;

  /** How much of a row group is held at a time, over all its columns. */
  private static final int BUFFERED = 32 << 20;

  private static final int MIN_WINDOW = 16 << 10;

  /** About what the types and decoders of one column take. */
  private static final long PER_COLUMN = 4 << 10;

  public ParquetReader(Scalars scalars, Limits limits) {
    super("Parquet", MAGIC, scalars, limits);
  }

  @Override
  protected boolean growsByBlocks() {
    return false;
  }

  @Override
  protected List<Part> splitBlocks(FileBytes file, long targetBytes) throws IOException {
    return Parts.ofBlocks(
        groups(footer(file)).stream().map(ParquetReader::start).toList(), file.size(), targetBytes);
  }

  @Override
  protected void readBlocks(FileBytes file, Part part, RowBuilder rows) throws IOException {
    FileMetaData footer = footer(file);
    new BlockMemory("a schema", limits).take(PER_COLUMN * footer.schema.size());
    ParquetSchema schema = ParquetSchema.of(footer, limits);
    ParquetRecords records = new ParquetRecords(schema, scalars, rows);
    ParsedVersion writer = writer(footer);
    long firstRow = 0;
    for (RowGroup group : groups(footer)) {
      if (start(group) < 0 || start(group) >= file.size()) {
        throw new EOFException();
      } else if (part.contains(start(group)) && records.wantsMore()) {
        records.read(pages(file, group, schema.message(), writer), firstRow, group.num_rows);
      }
      firstRow += group.num_rows;
    }
  }

  private FileMetaData footer(FileBytes file) throws IOException {
    long end = file.size() - TAIL;
    byte[] tail = Ranges.read(file, end, file.size());
    if (!new String(tail, StandardCharsets.ISO_8859_1).endsWith(MAGIC)) {
      throw new IOException("it has no footer");
    }
    int length = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt();
    if (length > end) {
      throw new EOFException();
    }
    FileMetaData footer =
        ParquetFooter.parse(
            Ranges.read(file, end - limits.checkBlock("a footer", length), end), limits);
    if (footer.isSetEncryption_algorithm()) {
      throw new BrokenFileException(
          "it has encrypted columns, which cannot be read. Send it without encryption.");
    }
    return footer;
  }

  private static List<RowGroup> groups(FileMetaData footer) {
    return footer.row_groups.stream().filter(group -> group.num_rows != 0).toList();
  }

  /** The reader works round the known faults of some writers. */
  private static @Nullable ParsedVersion writer(FileMetaData footer) {
    try {
      return footer.isSetCreated_by() ? VersionParser.parse(footer.created_by) : null;
    } catch (VersionParser.VersionParseException | RuntimeException unknown) {
      return null;
    }
  }

  private static long start(RowGroup group) {
    return group.columns.stream().mapToLong(chunk -> start(chunk.meta_data)).min().orElseThrow();
  }

  private static long start(ColumnMetaData chunk) {
    long dictionary = chunk.dictionary_page_offset;
    return dictionary > 0 && dictionary < chunk.data_page_offset
        ? dictionary
        : chunk.data_page_offset;
  }

  private List<ParquetPages> pages(
      FileBytes file, RowGroup group, MessageType message, @Nullable ParsedVersion writer)
      throws IOException {
    List<ColumnMetaData> chunks = group.columns.stream().map(chunk -> chunk.meta_data).toList();
    List<ColumnDescriptor> columns = message.getColumns();
    if (!Lists.transform(chunks, chunk -> chunk.path_in_schema)
        .equals(Lists.transform(columns, column -> List.of(column.getPath())))) {
      throw new IOException("a row group's columns differ from the schema");
    }
    long from = start(group);
    long to =
        chunks.stream()
            .mapToLong(chunk -> start(chunk) + chunk.total_compressed_size)
            .max()
            .orElseThrow();
    byte[] whole = to - from <= BUFFERED ? Ranges.read(file, from, to) : null;
    BlockMemory memory = new BlockMemory("a row group, with a page of each column,", limits);
    List<ParquetPages> pages = new ArrayList<>();
    for (ColumnDescriptor column : columns) {
      ColumnMetaData chunk = chunks.get(pages.size());
      long start = start(chunk);
      long length = chunk.total_compressed_size;
      int window = (int) Math.max(MIN_WINDOW, (double) length / (to - from) * BUFFERED);
      memory.take(PER_COLUMN + (whole != null ? 0 : Math.min(window, length)));
      InputStream in =
          whole != null
              ? new ByteArrayInputStream(whole, (int) (start - from), (int) length)
              : Ranges.stream(file, start, start + length, window);
      pages.add(new ParquetPages(in, column, chunk, writer, limits, memory));
    }
    return pages;
  }
}
