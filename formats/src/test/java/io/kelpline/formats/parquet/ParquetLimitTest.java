package io.kelpline.formats.parquet;

import static io.kelpline.formats.parquet.ParquetFiles.littleEndian;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import io.kelpline.formats.Format;
import io.kelpline.formats.Table;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that no writer makes, put together page by page. */
class ParquetLimitTest {
  private final Table table = new Table(Format.PARQUET, "maxRecordSize", "1m");
  private final ByteArrayOutputStream pages = new ByteArrayOutputStream();
  private FieldRepetitionType repetition = FieldRepetitionType.REQUIRED;
  private CompressionCodec codec = CompressionCodec.UNCOMPRESSED;
  private Consumer<List<SchemaElement>> schemaChange = schema -> {};

  private void addDictionaryOfOneText(int length) throws IOException {
    byte[] body = Bytes.concat(littleEndian(length), new byte[length]);
    Util.writePageHeader(
        new PageHeader(PageType.DICTIONARY_PAGE, body.length, body.length)
            .setDictionary_page_header(new DictionaryPageHeader(1, Encoding.PLAIN)),
        pages);
    pages.write(body);
  }

  private void addPage(Encoding encoding, int values, byte[]... parts) throws IOException {
    byte[] body = Bytes.concat(parts);
    addPage(new PageHeader(PageType.DATA_PAGE, body.length, body.length), encoding, values);
    pages.write(body);
  }

  private void addPage(PageHeader sizes, Encoding encoding, int values) throws IOException {
    Util.writePageHeader(
        sizes.setData_page_header(new DataPageHeader(values, encoding, Encoding.RLE, Encoding.RLE)),
        pages);
  }

  /** One row, whose columns all share the pages. */
  private byte[] file(Type type, int columns, int values) throws IOException {
    List<SchemaElement> schema = new ArrayList<>();
    schema.add(new SchemaElement("m").setNum_children(columns));
    List<ColumnChunk> chunks = new ArrayList<>();
    for (int i = 0; i < columns; i++) {
      schema.add(new SchemaElement("c" + i).setType(type).setRepetition_type(repetition));
      chunks.add(
          new ColumnChunk(0)
              .setMeta_data(
                  new ColumnMetaData(
                      type, List.of(), List.of("c" + i), codec, values, 0, pages.size(), 4)));
    }
    schemaChange.accept(schema);
    return ParquetFiles.of(pages.toByteArray(), schema, new RowGroup(chunks, 0, 1));
  }

  private static byte[] varint(long number) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    BytesUtils.writeUnsignedVarLong(number, out);
    return out.toByteArray();
  }

  private static byte[] run(int count, int value) throws IOException {
    return Bytes.concat(varint(2L * count), new byte[] {(byte) value});
  }

  private static byte[] levels(byte[]... runs) {
    byte[] all = Bytes.concat(runs);
    return Bytes.concat(littleEndian(all.length), all);
  }

  private byte[] listOfOneText(int items, int length) throws IOException {
    pages.reset();
    repetition = FieldRepetitionType.REPEATED;
    addDictionaryOfOneText(length);
    addPage(
        Encoding.RLE_DICTIONARY,
        items,
        levels(run(1, 0), run(items - 1, 1)),
        levels(run(items, 1)),
        new byte[] {1},
        run(items, 0));
    return file(Type.BYTE_ARRAY, 1, items);
  }

  @Test
  void aDictionarysEntryCountsEachTimeThatARecordUsesIt() throws IOException {
    assertThat(table.load(listOfOneText(10, 100_000))).hasSize(1);
    assertThat(table.cheapFailure(listOfOneText(15_000, 100_000)))
        .contains("record 1", "maxRecordSize");
  }

  @Test
  void emptyValuesCountToo() throws IOException {
    assertThat(table.cheapFailure(listOfOneText(1_000_000_000, 0))).contains("maxRecordSize");
  }

  @Test
  void theColumnsOfARecordCountTogether() throws IOException {
    addPage(Encoding.PLAIN, 1, littleEndian(400_000), new byte[400_000]);
    assertThat(table.load(file(Type.BYTE_ARRAY, 2, 1))).hasSize(1);
    assertThat(table.failure(file(Type.BYTE_ARRAY, 3, 1))).contains("record 1", "maxRecordSize");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a count of deltas,     REQUIRED, INT64,      DELTA_BINARY_PACKED,     8001 04 ffffffff07 00",
    "a block of deltas,     REQUIRED, INT64,      DELTA_BINARY_PACKED,     8080808007 01 02 00",
    "a count of lengths,    REQUIRED, BYTE_ARRAY, DELTA_LENGTH_BYTE_ARRAY, 8001 04 ffffffff07 00",
    "a count of suffixes,   REQUIRED, BYTE_ARRAY, DELTA_BYTE_ARRAY,        8001040100 8001 04 ffffffff07 00",
    "the length of a prefix,REQUIRED, BYTE_ARRAY, DELTA_BYTE_ARRAY,        80010401 8080808008 8001040100"
  })
  void aHugeDeclaredSizeFailsTheFile(
      String what, FieldRepetitionType repeats, Type type, Encoding encoding, String page)
      throws IOException {
    repetition = repeats;

    addPage(encoding, 1, HexFormat.of().parseHex(page.replace(" ", "")));
    assertThat(table.cheapFailure(file(type, 1, 1))).as(what).contains("maxRecordSize");
  }

  @Test
  void whatThePagesOfAllColumnsNeedCountsTogether() throws IOException {
    int perColumn = 120 << 20;
    int columns = (int) (Runtime.getRuntime().maxMemory() / perColumn) + 3;
    // A header of deltas that declares a block of that size.
    addPage(
        Encoding.DELTA_BINARY_PACKED,
        1,
        varint(perColumn / Long.BYTES),
        varint(1024),
        varint(1),
        varint(0));

    assertThat(table.cheapFailure(file(Type.INT64, columns, 1)))
        .contains("a row group", "maxRecordSize");
  }

  @Test
  void aRunThatIsDeclaredHugeTakesNoMemory() throws IOException {
    repetition = FieldRepetitionType.OPTIONAL;
    addPage(Encoding.PLAIN, 1, HexFormat.of().parseHex("05000000ffffffff0f"));

    assertThat(table.cheapFailure(file(Type.INT32, 1, 1))).contains("cut short");
  }

  @Test
  void aPageThatIsDeclaredHugeFailsTheFile() throws IOException {
    codec = CompressionCodec.ZSTD;
    addPage(new PageHeader(PageType.DATA_PAGE, 1 << 30, 0), Encoding.PLAIN, 1);
    assertThat(table.cheapFailure(file(Type.INT32, 1, 1))).contains("a page", "maxRecordSize");
  }

  @Test
  void aFooterWhoseListIsLongerThanItselfFailsTheFile() throws IOException {
    byte[] versionAndSchemaList = HexFormat.of().parseHex("150219fc");
    assertThat(
            table.cheapFailure(
                ParquetFiles.of(
                    new byte[0], Bytes.concat(versionAndSchemaList, varint(90_000_000)))))
        .contains("corrupt");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "truth values without their bits, BOOLEAN, PLAIN,          '',                   ends too early",
    "a packed run of them likewise,   BOOLEAN, RLE,            05000000 ffffffff0f,  ends too early",
    "an empty run,                    BOOLEAN, RLE,            04000000 0001 0200,   impossible length",
    "a run of over 32 bits' length,   BOOLEAN, RLE,            06000000 808080801001, impossible length",
    "more deltas than values,         INT64,   DELTA_BINARY_PACKED, 8001 04 80ade204 00, impossible size",
    "a miniblock of 10 million,       INT64,   DELTA_BINARY_PACKED, 80ade204 01 01 00,   impossible size"
  })
  void valuesThatAPageDoesNotHoldAreNotMadeUp(
      String what, Type type, Encoding encoding, String page, String reason) throws IOException {
    addPage(encoding, 1, HexFormat.of().parseHex(page.replace(" ", "")));

    assertThat(table.cheapFailure(file(type, 1, 1))).as(what).contains(reason);
  }

  @Test
  void aDictionarysNumberThatIsCutShortIsNotFilledWithZeros() throws IOException {
    addDictionaryOfOneText(1);
    // Numbers of 16 bits, one packed group, and half of its first number.
    addPage(Encoding.RLE_DICTIONARY, 1, new byte[] {16, 3, 0});

    assertThat(table.failure(file(Type.BYTE_ARRAY, 1, 1))).contains("ends too early");
  }

  @Test
  void aDictionaryWithMoreEntriesThanBytesTakesNoMemory() throws IOException {
    Util.writePageHeader(
        new PageHeader(PageType.DICTIONARY_PAGE, 100 << 20, 0)
            .setDictionary_page_header(new DictionaryPageHeader(100 << 20, Encoding.PLAIN)),
        pages);

    assertThat(table.cheapFailure(file(Type.INT32, 1, 1))).contains("impossible size");
  }

  @Test
  void pagesAfterASecondDictionaryDoNotGetTheValuesOfTheFirst() throws IOException {
    repetition = FieldRepetitionType.REPEATED;
    for (int page = 0; page < 2; page++) {
      addDictionaryOfOneText(1 + page);
      byte[] bits = {1};
      addPage(Encoding.RLE_DICTIONARY, 1, levels(run(1, page)), levels(run(1, 1)), bits, run(1, 0));
    }

    assertThat(table.failure(file(Type.BYTE_ARRAY, 1, 2))).contains("not its column's first page");
  }

  @Test
  void aColumnThatTheSchemaLacksIsNotLeftOut() throws IOException {
    addPage(Encoding.PLAIN, 1, littleEndian(7));
    schemaChange = schema -> schema.get(0).setNum_children(1);

    assertThat(table.failure(file(Type.INT32, 2, 1))).contains("differ from the schema");
  }

  @Test
  void levelsThatContradictEachOtherGiveNoRow() throws IOException {
    repetition = FieldRepetitionType.REPEATED;
    // The second place goes on with the array, and says that it has no items.
    addPage(
        Encoding.PLAIN,
        2,
        levels(run(1, 0), run(1, 1)),
        levels(run(1, 1), run(1, 0)),
        littleEndian(7));

    assertThat(table.failure(file(Type.INT32, 1, 2))).contains("disagree");
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 86_400_001})
  void aTimeOutsideTheDayDoesNotWrapAround(int millis) throws IOException {
    addPage(Encoding.PLAIN, 1, littleEndian(millis));
    schemaChange = schema -> schema.get(1).setConverted_type(ConvertedType.TIME_MILLIS);

    assertThat(table.failure(file(Type.INT32, 1, 1))).contains("outside the day");
  }

  @Test
  void aHeaderOrFooterThatIsCutShortIsNotBlamedOnASocket() throws IOException {
    byte[] firstField = {0x15, 0};
    pages.write(firstField);

    assertThat(table.failure(file(Type.INT32, 1, 1))).contains("it ends too early");
    assertThat(table.failure(ParquetFiles.of(new byte[0], firstField))).contains("ends too early");
  }
}
