package io.kelpline.formats.parquet;

import static org.apache.arrow.vector.types.TimeUnit.MICROSECOND;
import static org.apache.arrow.vector.types.TimeUnit.MILLISECOND;
import static org.apache.arrow.vector.types.TimeUnit.NANOSECOND;
import static org.apache.arrow.vector.types.TimeUnit.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import com.google.flatbuffers.FlatBufferBuilder;
import io.kelpline.formats.Format;
import io.kelpline.formats.MemoryFile;
import io.kelpline.formats.ReadResult;
import io.kelpline.formats.Table;
import io.kelpline.testkit.fuzz.Caps;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FooterMetadataTest {
  private static final String ARROW = "ARROW:schema";
  private static final ArrowType LONG = new ArrowType.Int(64, true);

  private final Table table = new Table(Format.PARQUET);

  private byte[] write(Map<String, String> metadata, String fields, Consumer<Group> fill)
      throws IOException {
    return ParquetFiles.write(
        file -> file.withExtraMetaData(metadata), fields, 1, (row, i) -> fill.accept(row));
  }

  private byte[] oneLong(Map<String, String> metadata, long value) throws IOException {
    return write(metadata, "optional int64 v;", row -> row.add("v", value));
  }

  private static Map<String, String> arrow(Field... fields) {
    byte[] message = new Schema(List.of(fields)).serializeAsMessage();
    return Map.of(ARROW, Base64.getEncoder().encodeToString(message));
  }

  private static Map<String, String> pandas(String json) {
    return Map.of("pandas", json.replace('\'', '"'));
  }

  private static Field field(String name, ArrowType type, Field... children) {
    return new Field(name, FieldType.nullable(type), List.of(children));
  }

  private static Field duration(String name, TimeUnit unit) {
    return field(name, new ArrowType.Duration(unit));
  }

  private static Field extension(String name, ArrowType type, String kind, String details) {
    Map<String, String> metadata =
        Map.of("ARROW:extension:name", kind, "ARROW:extension:metadata", details);
    return new Field(name, new FieldType(true, type, null, metadata), List.of());
  }

  private static Map<String, String> period(String frequency) {
    return arrow(extension("v", LONG, "pandas.period", "{\"freq\": \"" + frequency + "\"}"));
  }

  private static Map<String, String> range(String name, long start, long stop, long step) {
    return pandas(
        "{'attributes':{'name':[NaN]},'index_columns':[{'kind':'range','name':%s,'start':%d,'stop':%d,'step':%d}]}"
            .formatted(name, start, stop, step));
  }

  @Test
  void aNamedRangeIndexNumbersTheRowsOfEveryGroupAndPart() throws IOException {
    MemoryFile file =
        new MemoryFile(
            "file",
            ParquetFiles.write(
                writer ->
                    writer
                        .withExtraMetaData(range("'no'", 100, -8898, -3))
                        .withRowGroupRowCountLimit(700),
                "required int32 v;",
                3000,
                (row, i) -> row.add("v", i)));
    List<String> rows =
        IntStream.range(0, 3000).mapToObj(i -> "v=" + i + " no=" + (100 - 3 * i)).toList();
    assertThat(table.load(file)).isEqualTo(rows);
    assertThat(table.reader().split(file, 3000)).hasSizeGreaterThan(2);
    assertThat(table.loadInParts(file, 3000)).isEqualTo(rows);
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '~',
      value = {
        "null, 6, 1",
        "'V', 6, 1",
        "'no', 9, 1",
        "'no', 6, 0",
        "'__null_dask_index__', 6, 1"
      })
  void anyOtherRangeGivesNoColumn(String name, long stop, long step) throws IOException {
    assertThat(table.load(oneLong(range(name, 5, stop, step), 7))).containsExactly("v=7");
  }

  @Test
  void aDurationIsInSecondsWhateverItsUnit() throws IOException {
    long count = 90;
    for (TimeUnit unit : List.of(SECOND, MILLISECOND, MICROSECOND, NANOSECOND)) {
      assertThat(table.load(oneLong(arrow(duration("v", unit)), count)))
          .containsExactly("v={seconds=90}");
      count *= 1000;
    }
    assertThat(table.load(oneLong(arrow(duration("v", NANOSECOND)), -1)))
        .containsExactly("v={seconds=-0.000000001}");
    assertThat(table.load(oneLong(arrow(duration("v", SECOND)), Long.MAX_VALUE)))
        .containsExactly("v={seconds=" + Long.MAX_VALUE + "}");
    assertThat(table.columns()).isEqualTo("v:struct<seconds:decimal(28,9)>");
  }

  @Test
  void nestedDurationsHaveTheirOwnUnits() throws IOException {
    Field entries =
        field("entries", new ArrowType.Struct(), field("k", LONG), duration("v", MICROSECOND));
    byte[] file =
        write(
            arrow(
                field("gone", LONG),
                field(
                    "s",
                    new ArrowType.Struct(),
                    field("n", LONG),
                    field("l", new ArrowType.LargeList(), duration("item", MILLISECOND)),
                    field("m", new ArrowType.Map(false), entries))),
            """
            optional group s { optional int64 n;
              optional group l (LIST) { repeated group list { optional int64 element; } }
              optional group m (MAP) { repeated group key_value { required int64 key; optional int64 value; } } }""",
            row -> {
              Group struct = row.addGroup("s").append("n", 1L);
              struct.addGroup("l").addGroup("list").append("element", 1500L);
              struct.addGroup("m").addGroup("key_value").append("key", 2L).append("value", 1500L);
            });
    assertThat(table.load(file))
        .containsExactly("s={n=1 l=[{seconds=1.5}] m=[2]->[{seconds=0.0015}]}");
  }

  @Test
  void durationsAndPeriodsNeverMixWithBareCounts() throws IOException {
    byte[] duration = oneLong(arrow(duration("v", SECOND)), 90);
    Table old = new Table(Format.PARQUET).having("v BIGINT");
    assertThat(old.load(duration)).containsExactly("rescued={'v':{'seconds':90.000000000}}");
    assertThat(old.load(oneLong(period("Y-DEC"), 56))).containsExactly("rescued={'v':'2026'}");
    table.load(duration);
    assertThat(table.load(oneLong(Map.of(), 90_000))).containsExactly("rescued={'v':90000}");
  }

  @ParameterizedTest
  @CsvSource({
    "Y-DEC, 56, 2026",
    "A-JUN, -1, 1969 (Y-JUN)",
    "Q-DEC, -1, 1969Q4",
    "Q-MAR, 225, 2026Q2 (Q-MAR)",
    "M, 672, 2026-01",
    "2M, -1, 1969-12 (2M)",
    "W-SUN, 225, 1974-04-15/1974-04-21",
    "W-SAT, 0, 1969-12-28/1970-01-03",
    "B, 225, 1970-11-12",
    "D, -1, 1969-12-31",
    "h, 225, 1970-01-10 09:00",
    "15T, -1, 1969-12-31 23:59 (15T)",
    "s, 225, 1970-01-01 00:03:45",
    "ms, 225, 1970-01-01 00:00:00.225",
    "us, -1, 1969-12-31 23:59:59.999999",
    "ns, 225, 1970-01-01 00:00:00.000000225",
    "fortnight, 225, 225"
  })
  void aPeriodReadsAsPandasPrintsIt(String frequency, long ordinal, String text)
      throws IOException {
    assertThat(table.load(oneLong(period(frequency), ordinal))).containsExactly("v=" + text);
  }

  @Test
  void aDayAsAPeriodFitsADateColumn() throws IOException {
    assertThat(table.having("v DATE").load(oneLong(period("D"), 1)))
        .containsExactly("v=1970-01-02");
  }

  @Test
  void otherTypesThatOnlyArrowKnowsAreRestored() throws IOException {
    byte[] file =
        write(
            arrow(
                field("at", new ArrowType.Timestamp(SECOND, "Europe/Oslo")),
                field("local", new ArrowType.Timestamp(SECOND, null)),
                field("day", new ArrowType.Date(DateUnit.MILLISECOND)),
                field("noon", new ArrowType.Date(DateUnit.MILLISECOND)),
                field("time", new ArrowType.Time(SECOND, 32)),
                field("wide", new ArrowType.Decimal(40, 2, 256)),
                extension("yes", new ArrowType.Int(8, true), "arrow.bool8", ""),
                extension("id", new ArrowType.FixedSizeBinary(16), "arrow.uuid", "")),
            """
            required int64 at; required int64 local; required int64 day; required int64 noon;
            required int32 time; required fixed_len_byte_array(32) wide;
            required int32 yes (INTEGER(8,true)); required fixed_len_byte_array(16) id;""",
            row -> {
              row.append("at", 90L).append("local", 90L).append("day", -86_400_000L);
              row.append("noon", 43_200_000L).append("time", 90).append("yes", 2);
              row.add(
                  "wide",
                  Binary.fromConstantByteArray(Bytes.concat(new byte[31], new byte[] {125})));
              row.add("id", Binary.fromConstantByteArray(new byte[16]));
            });
    assertThat(table.load(file))
        .containsExactly(
            "at=1970-01-01T00:01:30Z local=1970-01-01T00:01:30 day=1969-12-31 noon=1970-01-01T12:00 time=00:01:30 wide=1.25 yes=true id=00000000-0000-0000-0000-000000000000");
  }

  @Test
  void withoutArrowsSchemaTheTypesOfPandasCount() throws IOException {
    Map<String, String> types =
        pandas(
            "{'columns':[{'name':'v','numpy_type':'timedelta64[ms]'},{'name':'fast','numpy_type':'timedelta64[ns]'},{'name':null,'field_name':'p','numpy_type':'period[M]'}]}");
    assertThat(
            table.load(
                write(
                    types,
                    "required int64 v; required int64 fast (TIME(MICROS,true)); required int64 p;",
                    row -> row.append("v", 5L).append("fast", 90_000_000_000L).append("p", 0L))))
        .containsExactly("v={seconds=0.005} fast={seconds=90000} p=1970-01");
    Map<String, String> cast =
        Map.of("pandas", types.get("pandas"), ARROW, arrow(field("v", LONG)).get(ARROW));
    assertThat(new Table(Format.PARQUET).load(oneLong(cast, 5))).containsExactly("v=5");
  }

  @Test
  void aSchemaOfOtherColumnsIsIgnored() throws IOException {
    Field swapped = field("s", new ArrowType.Struct(), duration("b", SECOND), field("a", LONG));
    assertThat(
            table.load(
                write(
                    arrow(duration("v", SECOND), swapped),
                    "required double v; required group s { required int64 a; required int64 b; }",
                    row -> row.append("v", 1.5).addGroup("s").append("a", 1L).append("b", 2L))))
        .containsExactly("v=1.5 s={a=1 b=2}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "[", "7", "AAAA", "{'index_columns':[{", "{'columns':[[1],2,{}]}"})
  void foreignMetadataFailsNoFile(String text) throws IOException {
    String value = text.replace('\'', '"');
    assertThat(table.load(oneLong(Map.of("pandas", value, ARROW, value), 7)))
        .containsExactly("v=7");
  }

  @Test
  void aDamagedArrowSchemaFailsNoFile() throws IOException {
    byte[] sound = Base64.getDecoder().decode(arrow(duration("v", SECOND)).get(ARROW));
    Random random = new Random(1);
    for (int at = 0; at < sound.length; at++) {
      byte[] damaged = sound.clone();
      damaged[at] = (byte) random.nextInt();
      byte[] file = oneLong(Map.of(ARROW, Base64.getEncoder().encodeToString(damaged)), 7);
      assertThat(new Table(Format.PARQUET).read(new MemoryFile("file", file)).result())
          .isInstanceOf(ReadResult.Rows.class);
    }
  }

  @Test
  void anArrowSchemaThatUnfoldsWithoutEndCostsLittle() throws IOException {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    int name = builder.createString("v".repeat(100_000));
    int fields = 0;
    for (int level = 0; level < 3; level++) {
      int[] same = new int[50_000];
      Arrays.fill(
          same,
          org.apache.arrow.flatbuf.Field.createField(
              builder, name, true, (byte) 0, 0, 0, fields, 0));
      fields = builder.createVectorOfTables(same);
    }
    int schema = org.apache.arrow.flatbuf.Schema.createSchema(builder, (short) 0, fields, 0, 0);
    builder.finishSizePrefixed(
        Message.createMessage(builder, (short) 4, MessageHeader.Schema, schema, 0, 0));
    byte[] file =
        oneLong(Map.of(ARROW, Base64.getEncoder().encodeToString(builder.sizedByteArray())), 7);
    long before = Caps.allocatedBytes();
    assertThat(table.load(file)).containsExactly("v=7");
    assertThat(Caps.allocatedBytes() - before).isLessThan(200 << 20);
  }
}
