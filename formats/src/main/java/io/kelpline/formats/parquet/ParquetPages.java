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
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.apache.parquet.CorruptDeltaByteArrays;
import org.apache.parquet.VersionParser.ParsedVersion;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/** The pages of one column chunk, checked and unpacked one at a time. */
final class ParquetPages {
  /** Small numbers, such as a page's levels. */
  interface Numbers {
    void read(int[] into, int count) throws IOException;
  }

  private static final Numbers ZEROS = (into, count) -> {};

  private final InputStream in;
  private final ColumnDescriptor column;
  private final ColumnMetaData chunk;
  private final Limits limits;
  private final BlockMemory memory;
  private final ParquetEncodings encodings;
  private long heldForPage;
  private final PageValues values;
  private long places;
  private Numbers repetitions = ZEROS;
  private Numbers definitions = ZEROS;

  ParquetPages(
      InputStream in,
      ColumnDescriptor column,
      ColumnMetaData chunk,
      @Nullable ParsedVersion writer,
      Limits limits,
      BlockMemory memory) {
    this.in = in;
    this.column = column;
    this.chunk = chunk;
    this.limits = limits;
    this.memory = memory;
    encodings = new ParquetEncodings(this::holdPart, limits);
    values =
        new PageValues(
            column,
            writer != null
                && CorruptDeltaByteArrays.requiresSequentialReads(
                    writer, Encoding.DELTA_BYTE_ARRAY));
  }

  /** Those of the current page. */
  PageValues values() {
    return values;
  }

  /** A column without levels of one kind leaves that array as it is. */
  void readLevels(int[] intoRepetitions, int[] intoDefinitions, int count) throws IOException {
    repetitions.read(intoRepetitions, count);
    definitions.read(intoDefinitions, count);
  }

  /** Goes on to the next page that has any places, and gives their number; 0 at the end. */
  int nextPage() throws IOException {
    while (places < chunk.num_values) {
      PageHeader header = nextHeader();
      release(heldForPage);
      byte[] body = body(header);
      int count = 0;
      if (header.type == PageType.DICTIONARY_PAGE) {
        readDictionary(header, body);
      } else if (header.type == PageType.DATA_PAGE) {
        count = version1(header, body);
      } else if (header.type == PageType.DATA_PAGE_V2) {
        count = version2(header, body);
      }
      if (count < 0) {
        throw new IOException("a page has an impossible size");
      } else if (count > 0) {
        places += count;
        return count;
      }
    }
    return 0;
  }

  private PageHeader nextHeader() throws IOException {
    try {
      return Util.readPageHeader(in);
    } catch (IOException e) {
      throw ParquetFooter.inPlainWords(e);
    }
  }

  private void readDictionary(PageHeader header, byte[] body) throws IOException {
    DictionaryPageHeader page = header.dictionary_page_header;
    if (places > 0 || values.hasDictionary()) {
      throw new IOException("a dictionary is not its column's first page");
    } else if (!(encoding(page.encoding) == Encoding.PLAIN
            || encoding(page.encoding).usesDictionary())
        || column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.BOOLEAN) {
      throw new IOException("a dictionary has an impossible encoding");
    }
    ByteBuffer entries = unpack(body, 0, header.uncompressed_page_size);
    // The count sizes an array, and only booleans, which have no dictionary, take under a byte.
    if (page.num_values > entries.remaining()) {
      throw new IOException("a dictionary has an impossible size");
    }
    hold((long) page.num_values * Integer.BYTES);
    values.takeDictionary(entries, page.num_values);
    // A dictionary stays while the pages come and go.
    heldForPage = 0;
  }

  private int version1(PageHeader header, byte[] body) throws IOException {
    DataPageHeader page = header.data_page_header;
    ByteBuffer content = unpack(body, 0, header.uncompressed_page_size).slice();
    int count = page.num_values;
    repetitions =
        takeLevels(content, ValuesType.REPETITION_LEVEL, page.repetition_level_encoding, count);
    definitions =
        takeLevels(content, ValuesType.DEFINITION_LEVEL, page.definition_level_encoding, count);
    beginValues(encoding(page.encoding), content, count);
    return count;
  }

  private int version2(PageHeader header, byte[] body) throws IOException {
    DataPageHeaderV2 page = header.data_page_header_v2;
    int middle = page.repetition_levels_byte_length;
    int end = middle + page.definition_levels_byte_length;
    ByteBuffer content =
        page.is_compressed
            ? unpack(body, end, header.uncompressed_page_size - end)
            : ByteBuffer.wrap(body, end, body.length - end);
    repetitions = runs(ByteBuffer.wrap(body, 0, middle), column.getMaxRepetitionLevel());
    definitions = runs(ByteBuffer.wrap(body, middle, end - middle), column.getMaxDefinitionLevel());
    beginValues(encoding(page.encoding), content, page.num_values);
    return page.num_values;
  }

  private static Numbers runs(ByteBuffer levels, int highest) throws IOException {
    return highest == 0 ? ZEROS : new Runs(levels, BytesUtils.getWidthFromMaxInt(highest));
  }

  /** Moves the page on to what follows them. */
  private Numbers takeLevels(ByteBuffer page, ValuesType kind, Enum<?> written, int count)
      throws IOException {
    int highest =
        kind == ValuesType.REPETITION_LEVEL
            ? column.getMaxRepetitionLevel()
            : column.getMaxDefinitionLevel();
    if (highest == 0) {
      return ZEROS;
    } else if (written.name().equals("RLE")) {
      return Runs.afterLength(page, BytesUtils.getWidthFromMaxInt(highest));
    } else if (!written.name().equals("BIT_PACKED")) {
      throw new IOException("a page's levels have an impossible encoding");
    }
    // The oldest writers' levels do not state their length.
    ValuesReader packed = encoding(written).getValuesReader(column, kind);
    packed.initFromPage(count, ByteBufferInputStream.wrap(page.slice()));
    page.position(
        page.position()
            + Math.toIntExact(((long) count * BytesUtils.getWidthFromMaxInt(highest) + 7) / 8));
    return (into, wanted) -> {
      for (int i = 0; i < wanted; i++) {
        into[i] = packed.readInteger();
      }
    };
  }

  private void beginValues(Encoding encoding, ByteBuffer content, int count) throws IOException {
    encodings.reserveValues(encoding, content, count);
    values.beginPage(encoding, content, count);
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
