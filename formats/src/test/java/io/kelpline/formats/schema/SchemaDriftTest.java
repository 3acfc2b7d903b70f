package io.kelpline.formats.schema;

import static io.kelpline.formats.json.JsonTest.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.core.options.Options;
import io.kelpline.formats.Drift;
import io.kelpline.formats.Format;
import io.kelpline.formats.MemoryFile;
import io.kelpline.formats.OwnColumns;
import io.kelpline.formats.Part;
import io.kelpline.formats.Phase;
import io.kelpline.formats.ReadResult;
import io.kelpline.formats.RowReader;
import io.kelpline.formats.Schemas;
import io.kelpline.formats.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaDriftTest {
  private static Table table(String... options) {
    return new Table(Format.JSON, options);
  }

  private static ReadResult once(Table table, Drift drift, String text) {
    MemoryFile file = new MemoryFile("a.json", text);
    return table.once(file, new Part(0, file.size()), drift).result();
  }

  private static String merged(String existing, String... wanted) {
    Table table = table().having(existing);
    table.merge(Stream.of(wanted).map(StructType::fromDDL).toList());
    return table.columns();
  }

  @Test
  void aColumnIsAddedANumberWidensAndAMisfitIsRescued() {
    Table table = table();
    table.load(json("{'id':1,'price':10,'user':{'a':1}}"));
    assertThat(
            table.load(
                json(
                    "{'id':2,'price':10.5,'Ship To':'Oslo','USER':{'b':[{'c':true}]}}",
                    "{'id':3,'price':'ask'}")))
        .containsExactly(
            "id=2 price=10.5 user={b=[{c=true}]} Ship To=Oslo", "id=3 rescued={'price':'ask'}");
    assertThat(table.columns())
        .isEqualTo(
            "id:bigint,price:decimal(38,18),user:struct<a:bigint,b:array<struct<c:boolean>>>,Ship To:string");
  }

  @Test
  void aFieldThatWasOnlyNullOrEmptyTakesItsTypeWhenOneAppears() {
    Table table = table();
    assertThat(table.load(json("{'id':1,'a':null,'b':[],'c':{},'d':{'e':[null]}}")))
        .containsExactly("id=1");
    assertThat(table.columns()).isEqualTo("id:bigint");
    assertThat(table.load(json("{'a':true,'b':[[],[1]],'c':{'x':1}}", "{'b':[],'c':[]}")))
        .containsExactly("a=true b=[[], [1]] c={x=1}", "b=[] rescued={'c':[]}");
  }

  @Test
  void aNewColumnWithMixedValuesIsText() {
    assertThat(table().load(json("{'a':1,'b':{'x':1}}", "{'a':'ask','b':2}")))
        .containsExactly("a=1 b={\"x\":1}", "a=ask b=2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      TINYINT | SMALLINT | smallint | smallint
      INT | BIGINT | bigint | bigint
      BIGINT | INT | bigint | bigint
      INT | FLOAT | double | double
      FLOAT | DOUBLE | double | double
      BIGINT | DOUBLE | decimal(38,18) | double
      SMALLINT | DECIMAL(3,2) | decimal(12,2) | decimal(12,2)
      BIGINT | DECIMAL(30,20) | bigint | string
      DECIMAL(10,2) | DECIMAL(6,4) | decimal(12,4) | decimal(12,4)
      DOUBLE | DECIMAL(6,4) | double | decimal(38,18)
      DATE | TIMESTAMP_NTZ | timestamp_ntz | timestamp_ntz
      DATE | TIMESTAMP | date | timestamp
      BIGINT | STRING | bigint | string
      ARRAY<INT> | ARRAY<BIGINT> | array<bigint> | array<bigint>
      MAP<INT,INT> | MAP<INT,BIGINT> | map<int,bigint> | map<int,bigint>
      STRUCT<a:INT> | ARRAY<INT> | struct<a:int> | string
      """)
  void anOldColumnWidensOnlyAsDeltaAllowsAndANewOneFreely(
      String one, String other, String asOld, String asNew) {
    assertThat(merged("v " + one, "V " + other)).isEqualTo("v:" + asOld);
    assertThat(merged("k INT", "v " + one, "V " + other)).isEqualTo("k:int,v:" + asNew);
  }

  @Test
  void mergingKeepsPlaceNullabilityAndMetadataAndAddsOnlyStorableTypes() {
    StructType table = OwnColumns.SCHEMA.add("n", DataTypes.IntegerType, false, "a comment");
    StructType wanted =
        StructType.fromDDL(
            "x INT NOT NULL, N BIGINT, v VOID, s STRUCT<>, a ARRAY<VOID>, _file_path INT");
    assertThat(Schemas.merge(table, List.of(wanted), Options.defaults(), Format.JSON, Phase.LATER))
        .isEqualTo(
            OwnColumns.SCHEMA
                .add("n", DataTypes.LongType, false, "a comment")
                .add("x", DataTypes.IntegerType));
  }

  @Test
  void pastMaxColumnsNewFieldsAreRescued() {
    Table table = table("maxColumns", "3");
    assertThat(table.load(json("{'a':1,'s':{'b':2,'c':3,'d':4},'e':5}")))
        .containsExactly("a=1 s={b=2 c=3} rescued={'s.d':4,'e':5}");
    table.merge(List.of(StructType.fromDDL("z INT")));
    assertThat(table.columns()).doesNotContain("z");
  }

  @Test
  void declaredTypesNeverChangeButOtherColumnsStillCome() {
    Table table =
        table(
            "schema",
            "id INT, user STRUCT<age: INT>, code VARCHAR(3)",
            "schemaHints",
            "ID SMALLINT");
    assertThat(table.columns()).isEqualTo("ID:smallint,user:struct<age:int>,code:string");
    assertThat(table.load(json("{'id':70000,'user':{'age':1.5,'n':'x'},'more':1}")))
        .containsExactly("user={n=x} more=1 rescued={'ID':70000,'user.age':1.5}");
  }

  @Test
  void rescueModeFixesTheSchemaAfterTheFirstBatch() {
    Table table = table("schemaEvolutionMode", "rescue", "schemaHints", "id INT");
    assertThat(table.load(json("{'id':1,'n':2}"))).containsExactly("id=1 n=2");
    assertThat(table.load(json("{'id':2,'n':2.5,'new':{'a':1}}")))
        .containsExactly("id=2 rescued={'n':2.5,'new':{'a':1}}");
    assertThat(table.columns()).isEqualTo("id:int,n:bigint");
  }

  @Test
  void failOnNewColumnsNamesThemUntilTheyAreHinted() {
    Table table = table("schemaEvolutionMode", "failOnNewColumns");
    table.load(json("{'n':1,'s':{'a':1}}"));
    assertThat(table.load(json("{'n':1.5,'nothing':null}"))).containsExactly("n=1.5");
    String drifted = json("{'s':{'b':1},'x':{'y':2}}");
    assertThat(table.failure(drifted)).contains("(s.b, x)", "schemaHints");
    assertThat(once(table, Drift.RESCUE, drifted)).isInstanceOf(ReadResult.Broken.class);

    Table hinted =
        table(
            "schemaEvolutionMode", "failOnNewColumns", "schemaHints", "s STRUCT<b: INT>, x STRING");
    hinted.schema = table.schema;
    hinted.phase = Phase.LATER;
    assertThat(hinted.load(drifted)).containsExactly("s={b=1} x={\"y\":2}");
  }

  @Test
  void aSampleStopsEarlyAFullLookDoesNotAndRescueNeverAsks() {
    String text = json("{'a':1}\n".repeat(20_000), "{'late':1}");
    Table table = table();
    assertThat(((ReadResult.NeedsSchema) once(table, Drift.SAMPLE, text)).wanted().fieldNames())
        .contains("a")
        .doesNotContain("late");
    assertThat(((ReadResult.NeedsSchema) once(table, Drift.FULL, text)).wanted().fieldNames())
        .contains("a", "late");
    assertThat(once(table, Drift.RESCUE, text))
        .isEqualTo(new ReadResult.Rows(20_001, 20_001, true));
  }

  @Test
  void oneFileLeavesNothingBehindInTheReaderForTheNext() throws IOException {
    RowReader reader = table().having("a BIGINT").reader();
    List<ReadResult> results = new ArrayList<>();
    for (String text : List.of("{'b':1}", "{'a':'x'}", "[{'c':1,'a':'x'}", "{'a':1}")) {
      MemoryFile file = new MemoryFile("a.json", json(text));
      results.add(
          reader.read(
              file, new Part(0, file.size()), Drift.FULL, row -> assertThat(row).hasSize(5)));
    }
    assertThat(results.get(1)).isEqualTo(new ReadResult.Rows(1, 1, true));
    assertThat(results.get(3)).isEqualTo(new ReadResult.Rows(1, 0, true));
  }

  @Test
  void aFilesOwnColumnNamedLikeOursIsKept() {
    assertThat(table().load(json("{'_file_path':'x','_RESCUED_data':1,'s':{'_file_path':2}}")))
        .containsExactly("_source_file_path=x _source_RESCUED_data=1 s={_file_path=2}");
  }

  @Test
  void foldersBecomeColumns() {
    String path =
        "region=eu/plain/at=10%3A00 100%/none=__HIVE_DEFAULT_PARTITION__/month=03/n=1.json";
    assertThat(
            table("schemaHints", "month INT")
                .load(new MemoryFile(path, json("{'id':1}", "{'Region':'own'}"))))
        .containsExactly(
            "month=3 id=1 region=eu at=10:00 100%", "month=3 region=own at=10:00 100%");
    assertThat(
            table("schema", "month INT", "schemaEvolutionMode", "rescue")
                .load(new MemoryFile("month=may/x=1/a.json", "{}")))
        .containsExactly("rescued={'month':'may','x':'1'}");
  }

  @Test
  void aFolderLeavesItsColumnTheTypeThatTheFileGivesIt() {
    Table table = table();
    assertThat(table.load(new MemoryFile("year=2026/a.json", json("{'year':2026}", "{}"))))
        .containsExactly("year=2026", "year=2026");
    assertThat(table.columns()).isEqualTo("year:bigint");
  }

  @Test
  void aLongIntegerAndAFractionInTwoFilesShareADecimal() {
    String whole = json("{'n':9007199254740993,'l':[9007199254740993],'x':1}");
    String fraction = json("{'n':0.5,'l':[0.5],'x':0.5}");
    for (List<String> files : List.of(List.of(whole, fraction), List.of(fraction, whole))) {
      Table table = table();
      assertThat(table.loadTogether(files.toArray(String[]::new)))
          .containsExactlyInAnyOrder(
              "n=9007199254740993 l=[9007199254740993] x=1.0", "n=0.5 l=[0.5] x=0.5");
      assertThat(table.schema.json()).doesNotContain("kelpline");
    }
  }

  @Test
  void onlyALookToTheEndVouchesForWhereTheNextPartStarts() {
    String text = json("{'a':1}\n".repeat(20_000));
    assertThat(((ReadResult.NeedsSchema) once(table(), Drift.SAMPLE, text)).resumable()).isFalse();
    assertThat(((ReadResult.NeedsSchema) once(table(), Drift.FULL, text)).resumable()).isTrue();
  }
}
