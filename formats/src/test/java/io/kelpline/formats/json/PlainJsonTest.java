package io.kelpline.formats.json;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.columns.RowBatch;
import io.kelpline.formats.Drift;
import io.kelpline.formats.Format;
import io.kelpline.formats.MemoryFile;
import io.kelpline.formats.Part;
import io.kelpline.formats.RowSink;
import io.kelpline.formats.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The short way for usual records beside Jackson's, which a trailing comma makes a record take. */
class PlainJsonTest {
  private static final String COLUMNS =
      """
      l BIGINT, i INT, x DOUBLE, d DECIMAL(9,2), s STRING, b BOOLEAN, t TIMESTAMP, day DATE,
      o STRUCT<s: STRING, l: BIGINT, a: ARRAY<DOUBLE>>, a ARRAY<STRUCT<l: BIGINT, a: ARRAY<DOUBLE>>>,
      m MAP<STRING, BIGINT>""";
  private static final List<String> NUMBERS =
      List.of(
          "0",
          "-0",
          "7",
          "-12",
          "1.50",
          "-0.0",
          "1e3",
          "2147483648",
          "0.30000000000000004",
          "9007199254740993");
  private static final List<String> TEXTS =
      List.of(
          "",
          "a",
          "é😀",
          "\\\"\\\\\\/\\b\\f\\n\\r\\t",
          "\\u00e9\\ud83d\\ude00",
          "longer than two words of eight");
  private static final List<String> ODD =
      List.of(
          "null",
          "true",
          "\"12\"",
          "\"\\ud800\"",
          "[]",
          "{}",
          "[1,[2]]",
          "{\"new\":1}",
          "NaN",
          "1.5",
          "\"x\"");

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6})
  void bothGiveTheSameRowsAndColumns(int seed) {
    var random = new Random(seed);
    var usual = new StringBuilder();
    var throughJackson = new StringBuilder();
    for (int row = 0; row < 3_000; row++) {
      String open =
          "{\"i\":" + row + fields(random, "l", "x", "d", "s", "b", "t", "day", "o", "a", "m");
      usual.append(open).append("}\n");
      throughJackson.append(open).append(",}\n");
    }
    String[] options = {
      "maxRescuedShare", "1", "schemaEvolutionMode", seed % 2 == 0 ? "rescue" : "addNewColumns"
    };
    Table one = new Table(Format.JSON, options).having(COLUMNS);
    Table other = new Table(Format.JSON, options).having(COLUMNS);

    assertThat(one.load(usual.toString())).isEqualTo(other.load(throughJackson.toString()));
    assertThat(one.columns()).isEqualTo(other.columns());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"l\":01}",
        "{\"l\":1.}",
        "{\"l\":-}",
        "{\"l\":1e}",
        "{\"l\":+1}",
        "{\"l\":1 2}",
        "{\"b\":tru}",
        "{\"b\":truex}",
        "{\"s\":nul}",
        "{\"s\":\"\\x\"}",
        "{\"s\":\"\\u12g4\"}",
        "{\"s\":\"\t\"}",
        "{\"l\" 1}",
        "{,\"l\":1}",
        "{\"l\":1\"s\":\"a\"}",
        "{\"l\":1]",
        "{\"o\":{\"a\":[1 2]}}",
        "{\"o\":{\"a\":[,1]}}",
        "{\"m\":{\"a\" 1}}"
      })
  void aMalformedRecordIsRescuedWholeBetweenUsualOnes(String line) {
    String usual = "{\"l\":5,\"s\":\"a\",\"b\":true,\"o\":{\"a\":[1]},\"m\":{\"a\":1}}\n";
    List<String> rows = new Table(Format.JSON).having(COLUMNS).load(usual + line + "\n" + usual);

    assertThat(rows).hasSize(3);
    assertThat(rows.get(1)).startsWith("rescued={'_corrupt_record':");
    assertThat(rows.get(2)).isEqualTo(rows.get(0)).startsWith("l=5");
  }

  @Test
  void usualRecordsReachTheSinkInColumns() throws IOException {
    var file =
        new MemoryFile(
            "k=v/a.json", "{ \"l\": 1, \"a\": [{\"a\": [0.5]}], \"gone\": null }\n".repeat(20_000));
    var counter =
        new RowSink() {
          long inColumns;

          @Override
          public void accept(Object[] row) {}

          @Override
          public void acceptAll(RowBatch batch) {
            inColumns += batch.rows();
          }
        };

    new Table(Format.JSON)
        .having(COLUMNS + ", k STRING")
        .reader()
        .read(file, new Part(0, file.size()), Drift.FULL, counter);

    assertThat(counter.inColumns).isEqualTo(20_000);
  }

  /** Each after a comma. Some are left out, out of order or repeated. */
  private static String fields(Random random, String... names) {
    List<String> keys = new ArrayList<>(List.of(names));
    keys.removeIf(key -> random.nextInt(5) == 0);
    if (random.nextInt(20) == 0) {
      keys.add(names[0]);
    }
    if (random.nextInt(10) == 0) {
      Collections.shuffle(keys, random);
    }
    var text = new StringBuilder();
    String space = random.nextInt(8) == 0 ? " " : "";
    for (String key : keys) {
      text.append(",%s\"%s\":%s%s".formatted(space, key, space, value(random, key, names.length)));
    }
    return text.toString();
  }

  private static String value(Random random, String key, int siblings) {
    if (random.nextInt(60) == 0) {
      return oneOf(random, ODD);
    }
    return switch (key) {
      case "l" ->
          random.nextInt(9) == 0 ? "null" : Long.toString(random.nextLong() >> random.nextInt(64));
      case "s" -> '"' + oneOf(random, TEXTS) + '"';
      case "b" -> Boolean.toString(random.nextBoolean());
      case "t" ->
          "\"2026-03-04T05:06:07" + oneOf(random, List.of("", "Z", ".5+01:00", ".123456")) + '"';
      case "day" -> "\"2024-02-29\"";
      case "o" -> object(fields(random, "s", "l", "a"));
      case "a" -> array(random, siblings > 3);
      case "m" ->
          object(
              ",\"k%d\":1,\"k%d\":%s"
                  .formatted(random.nextInt(30), random.nextInt(30), value(random, "l", 0)));
      default -> oneOf(random, NUMBERS.subList(0, key.equals("d") ? 6 : NUMBERS.size() - 1));
    };
  }

  private static String array(Random random, boolean ofObjects) {
    var items = new StringJoiner(",", "[", "]");
    for (int left = random.nextInt(4); left > 0; left--) {
      items.add(
          random.nextInt(9) == 0
              ? "null"
              : ofObjects ? object(fields(random, "l", "a")) : value(random, "x", 0));
    }
    return items.toString();
  }

  private static String object(String fields) {
    return "{" + fields.replaceFirst("^,", "") + "}";
  }

  private static String oneOf(Random random, List<String> values) {
    return values.get(random.nextInt(values.size()));
  }
}
