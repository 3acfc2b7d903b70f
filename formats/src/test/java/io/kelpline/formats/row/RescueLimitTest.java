package io.kelpline.formats.row;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.formats.Format;
import io.kelpline.formats.Table;
import io.kelpline.formats.avro.AvroTest;
import java.io.IOException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RescueLimitTest {
  private static final String LONG_KEY = "k".repeat(40_000);
  private static final String[] TOO_MUCH = {"rescued data", "maxRecordSize"};

  private static Table table(Format format, String columns) {
    return new Table(format, "maxRecordSize", "1m", "schemaEvolutionMode", "rescue")
        .having(columns);
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"x\"", "{\"other\":1}", "{\"n\":1,\"n\":2}", "{\"n\":\"1,234\"}"})
  void aLongKeyAboveManyRescuedValuesFailsTheFile(String item) {
    String line = "{\"m\":{\"" + LONG_KEY + "\":[" + (item + ",").repeat(20_000) + "null]}}";
    assertThat(table(Format.JSON, "m MAP<STRING, ARRAY<STRUCT<n: INT>>>").cheapFailure(line))
        .contains(TOO_MUCH);
  }

  @Test
  void soItDoesWhileOnlyNewColumnsAreSought() {
    String line = "{\"new\":1,\"m\":{\"" + LONG_KEY + "\":[" + "\"x\",".repeat(60_000) + "1]}}";
    Table table =
        new Table(Format.JSON, "maxRecordSize", "1m").having("m MAP<STRING, ARRAY<BIGINT>>");
    assertThat(table.cheapFailure(line)).contains(TOO_MUCH);
    assertThat(table.columns()).doesNotContain("new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"other INT", "l STRING", "l INT", "l ARRAY<STRUCT<other: INT>>"})
  void aLongFieldNameInManyItemsFailsTheFile(String columns) throws IOException {
    byte[] file =
        AvroTest.raw(
            "{'name':'l','type':{'type':'array','items':{'type':'record','name':'i','fields':[{'name':'"
                + LONG_KEY
                + "','type':'int'}]}}}",
            out -> {
              out.writeLong(30_000);
              out.writeFixed(new byte[30_001]);
            });
    assertThat(table(Format.AVRO, columns).cheapFailure(file)).contains(TOO_MUCH);
  }

  @Test
  void escapesCountAndALineWithOrdinaryOnesIsStillRescued() {
    assertThat(table(Format.TEXT, "other INT").failure("\1".repeat(400_000))).contains(TOO_MUCH);
    assertThat(table(Format.CSV, "a INT").failure("a\n1" + "\1".repeat(400_000) + "x"))
        .contains(TOO_MUCH);
    assertThat(table(Format.JSON, "a INT").load("{}\n" + "x\"".repeat(1 << 19)).get(1))
        .isEqualTo("rescued={'_corrupt_record':'" + "x\\'".repeat(1 << 19) + "'}");
  }

  @Test
  void manySmallRescuedValuesCountWhatTheirKeysTake() {
    String line =
        IntStream.range(0, 60_000)
            .mapToObj(i -> "\"" + i + "\":1")
            .collect(Collectors.joining(",", "{", "}\n"));
    assertThat(table(Format.JSON, "a INT").failure(line)).contains(TOO_MUCH);
  }

  @Test
  void eachRecordHasTheWholeLimit() {
    String line = "{\"a\":\"" + "x".repeat(900_000) + "\"}\n";
    assertThat(table(Format.JSON, "a INT").load(line.repeat(4))).hasSize(4);
  }
}
