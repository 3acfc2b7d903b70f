package io.kelpline.formats.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.formats.Drift;
import io.kelpline.formats.Format;
import io.kelpline.formats.MemoryFile;
import io.kelpline.formats.Part;
import io.kelpline.formats.ReadResult;
import io.kelpline.formats.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DataKeysTest {
  private static final String SCORES =
      lines(1500, i -> "{'id':%d,'s':{'u%d':%d}}".formatted(i, i, i));

  @ParameterizedTest
  @ValueSource(
      strings = {
        "17",
        "200 404",
        "2026-03-01",
        "2026-03-01T10:00:00Z",
        "2026-Q1",
        "10.0.0.1",
        "123e4567-e89b-12d3-a456-426614174000",
        "507F1F77BCF86CD799439011",
        "cus_N4fr7eUfNV2Hib",
        "ada@example.com",
        "https://example.com/a",
        "u1400",
        "u7 u1400 u2001",
        "SKU-00123"
      })
  void keysThatAreSpelledLikeDataMakeAMapFromTheFirstRecord(String keys) {
    assertThat(columnsFor(keys)).isEqualTo("s:map<string,bigint>");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "line1 line2",
        "q1 q2 q3 q4",
        "sha256",
        "md5 sha1 sha256",
        "iso8601",
        "ed25519",
        "p50 p99 p9999",
        "top10 top1000",
        "fy2025 fy2026",
        "1h 24h",
        "total 2026-03-01",
        "decade facade",
        "ipv4_address_line_1_v2"
      })
  void keysThatNameFieldsMakeAStruct(String keys) {
    assertThat(columnsFor(keys)).startsWith("s:struct<");
  }

  private static String columnsFor(String keys) {
    Table table = table();
    table.load(lines(1, i -> "{'s':{'" + keys.replace(" ", "':1,'") + "':1}}"));
    return table.columns();
  }

  @Test
  void anObjectKeyedByIdsLeavesRoomForLaterColumns() {
    Table table = table();

    assertThat(table.load(SCORES)).hasSize(1500).contains("id=1400 s=[u1400]->[1400]");
    assertThat(table.load("{\"trace\":\"abc\"}")).containsExactly("trace=abc");
    assertThat(table.columns()).isEqualTo("id:bigint,s:map<string,bigint>,trace:string");
  }

  @Test
  void partsThatAreSampledAgreeOnOneMapInOneRound() throws IOException {
    Table table = table();
    // The first and the last part have too few keys to tell.
    String few = lines(400, i -> "{'s':{'u1':0.5}}");
    MemoryFile file = new MemoryFile("file", few + SCORES + few);
    List<StructType> wanted = new ArrayList<>();
    for (Part part : table.reader().split(file, 3000)) {
      wanted.add(((ReadResult.NeedsSchema) table.once(file, part, Drift.SAMPLE).result()).wanted());
    }
    table.merge(wanted);

    assertThat(table.columns()).isEqualTo("s:map<string,double>,id:bigint");
    assertThat(table.loadInParts(file, 3000))
        .hasSize(2300)
        .noneMatch(row -> row.contains("rescued"));
  }

  @Test
  void aBatchOfFilesWithOneKeyEachMakesAMap() {
    Table table = table();
    table.loadTogether(SCORES.lines().limit(20).toArray(String[]::new));

    assertThat(table.columns()).isEqualTo("id:bigint,s:map<string,bigint>");
  }

  @Test
  void theValuesMayBeObjectsAndMapsThemselves() {
    Table table = table();
    String json =
        lines(
            40,
            i ->
                "{'l':[{'u%d':{'n':%s,'by':{'2026-01-%02d':true}}}]}"
                    .formatted(i, i < 39 ? "1" : "'x'", i));

    assertThat(table.load(json)).first().isEqualTo("l=[[u0]->[{n=1 by=[2026-01-00]->[true]}]]");
    assertThat(table.columns())
        .isEqualTo("l:array<map<string,struct<n:string,by:map<string,boolean>>>>");
  }

  @Test
  void oneOddValueDoesNotMakeFieldsOfIds() {
    assertThat(table().load(lines(1, i -> "{'s':{'u1400':'n/a','u1401':2}}")))
        .containsExactly("s=[u1400, u1401]->[n/a, 2]");
  }

  @Test
  void aMapKeepsEveryDigitOfItsValues() {
    assertThat(table().load(lines(1, i -> "{'s':{'1':9007199254740993,'2':0.5}}")))
        .containsExactly("s=[1, 2]->[9007199254740993, 0.5]");
  }

  @Test
  void wordsAreDataWhenTheyAreManyAndEachIsRare() {
    Table rare = table();
    rare.load(lines(200, i -> "{'s':{'%s':1}}".formatted(word(i))));
    Table mixed = table();
    mixed.load(lines(200, i -> "{'s':{'%s':%s}}".formatted(word(i), i % 2 == 0 ? "1" : "'x'")));

    assertThat(rare.columns()).isEqualTo("s:map<string,bigint>");
    assertThat(mixed.columns()).startsWith("s:struct<");
  }

  @Test
  void numberedKeysThatEveryObjectHasAreFieldsUnlessTheyTakeHalfTheColumns() {
    Table survey = table();
    survey.load(lines(50, i -> wide(100)));
    Table huge = table("maxColumns", "200");

    assertThat(survey.columns()).startsWith("s:struct<q0:bigint");
    assertThat(huge.load(lines(1, i -> wide(900))).get(0)).endsWith("] after=1");
    assertThat(huge.columns()).isEqualTo("s:map<string,bigint>,after:bigint");
  }

  private static String wide(int keys) {
    return IntStream.range(0, keys)
        .mapToObj("'q%d':1"::formatted)
        .collect(Collectors.joining(",", "{'s':{", "},'after':1}"));
  }

  @Test
  void aHintOverridesTheRule() {
    String json = lines(1, i -> "{'s':{'2026':1},'l':[{'2026':1}],'m':{'2026':1}}");
    Table table =
        table("schemaHints", "s.`2025` INT, l.element.`2026` INT, m.key INT, m.value TINYINT");

    assertThat(table.load(json)).containsExactly("s={2026=1} l=[{2026=1}] m=[2026]->[1]");
    assertThat(table.columns())
        .isEqualTo("s:struct<2025:int,2026:bigint>,l:array<struct<2026:int>>,m:map<int,tinyint>");
  }

  @Test
  void theRecordItselfIsNeverAMap() {
    assertThat(table().load("{\"2026-01-01\":1}")).containsExactly("2026-01-01=1");
  }

  @Test
  void anExistingStructStaysOneAndLeavesRoomForOtherColumns() {
    Table table = table("maxColumns", "100").having("s STRUCT<u0: BIGINT>");

    assertThat(table.load(SCORES))
        .contains("s={u7=7} id=7", "s={} id=1400 rescued={'s.u1400':1400}");
    assertThat(table.load(lines(1, i -> "{'trace':'abc','user':{'name':'a'},'s':{'u500':1}}")))
        .containsExactly("s={} trace=abc user={name=a} rescued={'s.u500':1}");

    table.load(lines(300, i -> "{'%s':1}".formatted(word(i))));
    assertThat(Types.leaves(Types.withoutOwnColumns(table.schema))).isBetween(190, 200);
  }

  private static String word(int i) {
    return "w" + (char) ('a' + i / 26) + (char) ('a' + i % 26);
  }

  private static Table table(String... settings) {
    return new Table(Format.JSON, settings);
  }

  private static String lines(int count, IntFunction<String> line) {
    return IntStream.range(0, count)
        .mapToObj(i -> line.apply(i).replace('\'', '"') + "\n")
        .collect(Collectors.joining());
  }
}
