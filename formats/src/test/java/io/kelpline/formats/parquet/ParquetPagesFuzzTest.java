package io.kelpline.formats.parquet;

import static org.apache.parquet.column.ParquetProperties.WriterVersion.PARQUET_2_0;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import io.kelpline.formats.Format;
import io.kelpline.formats.FuzzedFile;
import io.kelpline.formats.Table;
import io.kelpline.testkit.fuzz.Caps;
import io.kelpline.testkit.fuzz.FuzzInput;
import io.kelpline.testkit.fuzz.FuzzTarget;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;

/**
 * Any levels, dictionaries and values, under sound headers and a sound footer. They fail their
 * file, or give the rows that parquet-mr does.
 */
class ParquetPagesFuzzTest extends FuzzTarget {
  private static final Caps CAPS = Caps.ofMegabytes(64);
  private static final int SEED_ROWS = 11;
  private static final List<String> TYPES =
      List.of("boolean", "int32", "int64", "float", "double", "binary", "fixed_len_byte_array(3)");
  private static final List<String> SHAPES =
      List.of(
          "required T a;",
          "optional T a;",
          "repeated T a;",
          "optional group a (LIST) { repeated group list { optional T element; } }",
          "optional group a { optional T b; required T c; }",
          "repeated group a { optional T b; repeated T c; }");
  private static final List<UnaryOperator<ExampleParquetWriter.Builder>> SEED_WRITERS =
      List.of(
          writer -> writer,
          writer -> writer.withDictionaryEncoding(false).withByteStreamSplitEncoding(true),
          writer -> writer.withDictionaryEncoding(false).withWriterVersion(PARQUET_2_0));
  private static final List<PageType> PAGE_TYPES =
      List.of(PageType.DATA_PAGE, PageType.DATA_PAGE_V2, PageType.DICTIONARY_PAGE);
  private static final List<Encoding> ENCODINGS = List.of(Encoding.values());

  /** Under the small one, rows are put together one at a time. */
  private static final List<String> RECORD_SIZES = List.of("64k", "400");

  /** The two numbers are the lengths of the levels, or in version 1 choose their encodings. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Page(
      int column, PageType type, Encoding encoding, int count, int one, int other, byte[] body) {
    static Page take(FuzzInput in) {
      return new Page(
          in.octet(),
          in.oneOf(PAGE_TYPES),
          in.oneOf(ENCODINGS),
          in.octet(),
          in.octet(),
          in.octet(),
          in.take(in.octet()));
    }

    static Page of(int column, PageHeader header, byte[] body) {
      DataPageHeader old = header.data_page_header;
      DataPageHeaderV2 page = header.data_page_header_v2;
      if (old != null) {
        return new Page(column, header.type, old.encoding, old.num_values, 0, 0, body);
      } else if (page == null) {
        int count = header.dictionary_page_header.num_values;
        return new Page(column, header.type, Encoding.PLAIN, count, 0, 0, body);
      }
      int one = page.repetition_levels_byte_length;
      int other = page.definition_levels_byte_length;
      return new Page(column, header.type, page.encoding, page.num_values, one, other, body);
    }

    byte[] toInput() {
      int kind = PAGE_TYPES.indexOf(type);
      return FuzzInput.seed(
          body, column, kind, ENCODINGS.indexOf(encoding), count, one, other, body.length);
    }

    /**
     * For parquet-mr it is padded, which shows a value that was made up of bytes that the page does
     * not have. An empty page is left out, as parquet-mr would take a value from it.
     */
    void write(boolean isForStock, ByteArrayOutputStream out) throws IOException {
      if (isForStock && count == 0 && type != PageType.DICTIONARY_PAGE) {
        return;
      }
      byte[] all =
          isForStock && encoding != Encoding.BYTE_STREAM_SPLIT
              ? Bytes.concat(body, new byte[] {-1, -1, -1, -1})
              : body;
      var header = new PageHeader(type, all.length, all.length);
      switch (type) {
        case DATA_PAGE ->
            header.setData_page_header(
                new DataPageHeader(count, encoding, levels(other), levels(one)));
        case DATA_PAGE_V2 ->
            header.setData_page_header_v2(new DataPageHeaderV2(count, 0, 0, encoding, other, one));
        default -> header.setDictionary_page_header(new DictionaryPageHeader(count, encoding));
      }
      Util.writePageHeader(header, out);
      out.write(all);
    }

    private static Encoding levels(int choice) {
      return choice % 2 == 0 ? Encoding.RLE : Encoding.BIT_PACKED;
    }
  }

  private record Schema(MessageType message, List<SchemaElement> elements, List<Table> tables) {
    static Schema of(String fields) {
      MessageType message = ParquetFiles.schema(fields);
      var footer = new ParquetMetadata(new FileMetaData(message, Map.of(), ""), List.of());
      return new Schema(
          message,
          new ParquetMetadataConverter().toParquetMetadata(1, footer).schema,
          RECORD_SIZES.stream()
              .map(size -> new Table(Format.PARQUET, "maxRecordSize", size))
              .toList());
    }
  }

  private final Map<String, Schema> schemas = new HashMap<>();

  @Override
  protected List<byte[]> seeds() throws IOException {
    List<byte[]> seeds = new ArrayList<>();
    for (int type = 0; type < TYPES.size(); type++) {
      for (int writer = 0; writer < SEED_WRITERS.size(); writer++) {
        int shape = (type + 2 * writer) % SHAPES.size();
        String fields = SHAPES.get(shape).replace(" T ", " " + TYPES.get(type) + " ");
        byte[] file =
            ParquetFiles.write(SEED_WRITERS.get(writer), fields, SEED_ROWS, SampleRows::fill);
        seeds.add(FuzzInput.seed(pagesOf(file), shape, type, seeds.size() % 2, SEED_ROWS));
      }
    }
    return seeds;
  }

  private static byte[] pagesOf(byte[] file) throws IOException {
    var input = new ByteArrayOutputStream();
    try (ParquetFileReader reader = StockRows.open(file)) {
      int column = 0;
      for (ColumnChunkMetaData chunk : reader.getRowGroups().get(0).getColumns()) {
        var in =
            new ByteArrayInputStream(
                file, (int) chunk.getStartingPos(), (int) chunk.getTotalSize());
        while (in.available() > 0) {
          PageHeader header = Util.readPageHeader(in);
          input.write(
              Page.of(column, header, in.readNBytes(header.compressed_page_size)).toInput());
        }
        column++;
      }
    }
    return input.toByteArray();
  }

  @Override
  protected int mutants() {
    return 500;
  }

  @Override
  protected Outcome check(FuzzInput input) throws Exception {
    String fields = input.oneOf(SHAPES).replace(" T ", " " + input.oneOf(TYPES) + " ");
    Schema schema = schemas.computeIfAbsent(fields, Schema::of);
    Table table = input.oneOf(schema.tables());
    int count = input.octet();
    List<Page> pages = new ArrayList<>();
    while (input.hasMore()) {
      pages.add(Page.take(input));
    }
    return FuzzedFile.read(
        () -> table,
        "a.parquet",
        file(schema, count, pages, /* isForStock= */ false),
        CAPS,
        (settled, file, rows) -> {
          Optional<List<String>> stock =
              StockRows.of(file(schema, count, pages, /* isForStock= */ true), footer -> true);
          stock.ifPresent(theirs -> assertThat(rows).as(fields).isEqualTo(theirs));
          return stock.isPresent() ? Outcome.ACCEPTED : Outcome.UNCHECKED;
        });
  }

  private static byte[] file(Schema schema, int rows, List<Page> pages, boolean isForStock)
      throws IOException {
    var out = new ByteArrayOutputStream();
    List<ColumnDescriptor> columns = schema.message().getColumns();
    List<ColumnChunk> chunks = new ArrayList<>();
    for (ColumnDescriptor column : columns) {
      int start = out.size();
      int places = 0;
      for (Page page : pages) {
        if (page.column() % columns.size() == chunks.size()) {
          page.write(isForStock, out);
          places += page.type() == PageType.DICTIONARY_PAGE ? 0 : page.count();
        }
      }
      var chunk =
          new ColumnMetaData(
              schema.elements().get(schema.elements().size() - 1).type,
              List.of(),
              List.of(column.getPath()),
              CompressionCodec.UNCOMPRESSED,
              places,
              out.size() - start,
              out.size() - start,
              ParquetFiles.MAGIC.length + start);
      chunks.add(new ColumnChunk(0).setMeta_data(chunk));
    }
    return ParquetFiles.of(out.toByteArray(), schema.elements(), new RowGroup(chunks, 0, rows));
  }
}
