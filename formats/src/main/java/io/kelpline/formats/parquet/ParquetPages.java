package io.kelpline.formats.parquet;

import com.github.luben.zstd.Zstd;
import com.google.common.io.ByteStreams;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.kelpline.formats.codec.Codec;
import io.kelpline.formats.limit.BlockMemory;
import io.kelpline.formats.limit.BrokenFileException;
import io.kelpline.formats.limit.Limits;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/** The pages of one column chunk, checked and unpacked one at a time. */
final class ParquetPages implements PageReader {
  /** What the library keeps for a text in a dictionary, beside its bytes. */
  private static final long PER_TEXT = 36;

  private final InputStream in;
  private final ColumnDescriptor column;
  private final ColumnMetaData chunk;
  private final Limits limits;
  private final BlockMemory memory;
  private final ParquetEncodings encodings;
  private long heldForPage;
  private @Nullable PageHeader pending;
  private long values;

  private boolean inDictionary;
  private @Nullable ByteBuffer plain;

  ParquetPages(
      InputStream in,
      ColumnDescriptor column,
      ColumnMetaData chunk,
      Limits limits,
      BlockMemory memory) {
    this.in = in;
    this.column = column;
    this.chunk = chunk;
    this.limits = limits;
    this.memory = memory;
    encodings = new ParquetEncodings(this::holdPart, limits);
  }

  /** Whether the last page given holds numbers of the dictionary's entries. */
  boolean isInDictionary() {
    return inDictionary;
  }

  /** The values of the last page given, if they are plain. The page's own bytes stay unread. */
  @Nullable ByteBuffer plainValues() {
    return plain;
  }

  @Override
  public long getTotalValueCount() {
    return chunk.num_values;
  }

  @Override
  public @Nullable DictionaryPage readDictionaryPage() {
    try {
      PageHeader header = Util.readPageHeader(in);
      if (header.type != PageType.DICTIONARY_PAGE) {
        pending = header;
        return null;
      }
      DictionaryPageHeader page = header.dictionary_page_header;
      // The count sizes an array, and only booleans, which have no dictionary, take under a byte.
      if (page.num_values > Math.max(1, header.uncompressed_page_size)) {
        throw new IOException("a dictionary has an impossible size");
      }
      ByteBuffer entries = unpack(body(header), 0, header.uncompressed_page_size);
      boolean texts = column.getPrimitiveType().getPrimitiveTypeName().javaType == Binary.class;
      hold(page.num_values * (texts ? PER_TEXT : Long.BYTES));
      if (page.num_values <= ParquetColumn.MOST_REMEMBERED) {
        hold(entries.remaining());
      }
      // A dictionary stays while the pages come and go.
      heldForPage = 0;
      return new DictionaryPage(BytesInput.from(entries), page.num_values, encoding(page.encoding));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public @Nullable DataPage readPage() {
    try {
      while (values < chunk.num_values) {
        PageHeader header = pending != null ? pending : Util.readPageHeader(in);
        pending = null;
        release(heldForPage);
        byte[] body = body(header);
        DataPage page =
            header.type == PageType.DATA_PAGE
                ? version1(header, body)
                : header.type == PageType.DATA_PAGE_V2 ? version2(header, body) : null;
        if (page != null && page.getValueCount() != 0) {
          values += page.getValueCount();
          return page;
        }
      }
      return null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private DataPage version1(PageHeader header, byte[] body) throws IOException {
    DataPageHeader page = header.data_page_header;
    int size = header.uncompressed_page_size;
    ByteBuffer content = unpack(body, 0, size);
    ByteBuffer values = content.slice().order(ByteOrder.LITTLE_ENDIAN);
    int count = page.num_values;
    Encoding repetitions =
        skipLevels(values, column.getMaxRepetitionLevel(), page.repetition_level_encoding, count);
    Encoding definitions =
        skipLevels(values, column.getMaxDefinitionLevel(), page.definition_level_encoding, count);
    beginValues(encoding(page.encoding), values, count);
    return new DataPageV1(
        BytesInput.from(content),
        count,
        size,
        null,
        repetitions,
        definitions,
        encoding(page.encoding));
  }

  private DataPage version2(PageHeader header, byte[] body) throws IOException {
    DataPageHeaderV2 page = header.data_page_header_v2;
    int repetitions = page.repetition_levels_byte_length;
    int levels = repetitions + page.definition_levels_byte_length;
    ByteBuffer values =
        page.is_compressed
            ? unpack(body, levels, header.uncompressed_page_size - levels)
            : ByteBuffer.wrap(body, levels, body.length - levels);
    int count = page.num_values;
    encodings.reserveLevels(
        ByteBuffer.wrap(body, 0, repetitions), column.getMaxRepetitionLevel(), count);
    encodings.reserveLevels(
        ByteBuffer.wrap(body, repetitions, levels - repetitions),
        column.getMaxDefinitionLevel(),
        count);
    beginValues(encoding(page.encoding), values.slice().order(ByteOrder.LITTLE_ENDIAN), count);
    return DataPageV2.uncompressed(
        page.num_rows,
        page.num_nulls,
        page.num_values,
        BytesInput.from(body, 0, repetitions),
        BytesInput.from(body, repetitions, levels - repetitions),
        encoding(page.encoding),
        BytesInput.from(values),
        null);
  }

  /** Returns the encoding in which the library is to read the levels. */
  private Encoding skipLevels(ByteBuffer page, int highest, Enum<?> written, int count)
      throws IOException {
    if (highest == 0) {
      return Encoding.RLE;
    }
    int length;
    switch (written.name()) {
      case "RLE" -> {
        length = page.getInt();
        encodings.reserveLevels(page.slice(page.position(), length), highest, count);
      }
      // The oldest writers' levels do not state their length.
      case "BIT_PACKED" ->
          length = Math.toIntExact(((long) count * BytesUtils.getWidthFromMaxInt(highest) + 7) / 8);
      default -> throw new IOException("a page's levels have an impossible encoding");
    }
    page.position(page.position() + length);
    return encoding(written);
  }

  private void beginValues(Encoding encoding, ByteBuffer values, int count) throws IOException {
    encodings.reserveValues(encoding, values, count);
    inDictionary = encoding.usesDictionary();
    plain = encoding == Encoding.PLAIN ? values : null;
  }

  private void hold(long bytes) {
    memory.take(bytes);
    heldForPage += bytes;
  }

  private void holdPart(long bytes) {
    hold(limits.checkBlock("a page", bytes));
  }

  private void release(long bytes) {
    memory.release(bytes);
    heldForPage -= bytes;
  }

  private byte[] allocate(int size) {
    holdPart(size);
    return new byte[size];
  }

  private static Encoding encoding(Enum<?> written) {
    return Encoding.valueOf(written.name());
  }

  private byte[] body(PageHeader header) throws IOException {
    if (header.compressed_page_size > chunk.total_compressed_size) {
      throw new EOFException();
    }
    byte[] body = allocate(header.compressed_page_size);
    ByteStreams.readFully(in, body);
    if (header.isSetCrc()) {
      CRC32 crc = new CRC32();
      crc.update(body);
      if ((int) crc.getValue() != header.crc) {
        throw new IOException("a page fails its checksum");
      }
    }
    return body;
  }

  private ByteBuffer unpack(byte[] body, int from, int size) throws IOException {
    int length = body.length - from;
    if (chunk.codec == CompressionCodec.UNCOMPRESSED || size == 0) {
      return ByteBuffer.wrap(body, from, length);
    }
    byte[] page = allocate(size);
    long unpacked =
        switch (chunk.codec) {
          // The native code trusts the length within the data, so that is checked first.
          case SNAPPY ->
              Snappy.uncompressedLength(body, from, length) == size
                  ? Snappy.uncompress(body, from, length, page, 0)
                  : -1;
          case ZSTD -> Zstd.decompressByteArray(page, 0, size, body, from, length);
          case LZ4_RAW -> new Lz4Decompressor().decompress(body, from, length, page, 0, size);
          case GZIP -> stream(Codec.GZIP, body, from, page);
          case LZO -> stream(Codec.HADOOP_LZO, body, from, page);
          // Hadoop's framing starts with the page's size; early Arrow wrote this codec without it.
          case LZ4 ->
              length >= 8
                      && ByteBuffer.wrap(body).getInt(from) > 0
                      && ByteBuffer.wrap(body).getInt(from) <= size
                  ? stream(Codec.HADOOP_LZ4, body, from, page)
                  : new Lz4Decompressor().decompress(body, from, length, page, 0, size);
          default ->
              throw new BrokenFileException(
                  "its pages are compressed with %s, which cannot be read. Write them with zstd, Snappy, gzip or LZ4.",
                  chunk.codec);
        };
    if (unpacked != size) {
      throw new IOException("a page unpacks to the wrong size");
    }
    if (from == 0) {
      // Levels that stand before the packed bytes would keep them in memory.
      release(body.length);
    }
    return ByteBuffer.wrap(page);
  }

  private static int stream(Codec codec, byte[] body, int from, byte[] page) throws IOException {
    try (InputStream content =
        codec.open(new ByteArrayInputStream(body, from, body.length - from))) {
      int count = content.readNBytes(page, 0, page.length);
      return content.read() < 0 ? count : -1;
    }
  }
}
