package io.kelpline.formats.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.columns.RowBatch;
import io.kelpline.core.options.Options;
import io.kelpline.formats.schema.Column;
import io.kelpline.formats.schema.ColumnTree;
import java.io.IOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What goes into a column straight from its bytes is what the general rules make of its text. */
class UsualSpellingTest {
  private static final List<String> SEEDS =
      List.of(
          "0",
          "-0.0",
          "1.234",
          "1,234",
          "-120,50",
          "-2147483648",
          "999999999999999999",
          "123456789.123456",
          "99999.99",
          "0.30000000000000004",
          "-73.98765432109877",
          "0.012345678901234567",
          "9007199254740993",
          "1023.9999999999999",
          "4.0000000000000009",
          "true",
          "false",
          "2024-02-29",
          "0000-01-01",
          "2026-10-25 02:30:00",
          "2026-12-31T23:59:59.999999Z",
          "1969-12-31T00:00:00.123456789",
          "2026-03-04T05:06:07-18:00");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "BIGINT | timeZone | UTC",
        "INT | locale | de-DE",
        "DOUBLE | timeZone | UTC",
        "DOUBLE | locale | de-DE",
        "DECIMAL(7,2) | timeZone | UTC",
        "DECIMAL(18,6) | locale | de-DE",
        "BOOLEAN | timeZone | UTC",
        "DATE | timeZone | Europe/Oslo",
        "TIMESTAMP | timeZone | +05:30",
        "TIMESTAMP | timeZone | Europe/Oslo",
        "TIMESTAMP_NTZ | timeZone | Europe/Oslo"
      })
  void textsThatAreNearlyUsualAgreeToo(String type, String option, String value)
      throws IOException {
    var scalars = new Scalars(Options.of(Map.of(option, value)));
    var schema = StructType.fromDDL("c " + type);
    Column column = ColumnTree.exactly(schema).root().fields().get(0);
    var batch = new RowBatch(schema);
    var random = new Random(1);
    int usual = 0;
    for (int round = 0; round < 40_000; round++) {
      String text = mutated(SEEDS.get(random.nextInt(SEEDS.size())), random);
      byte[] bytes = ("9" + text + "9").getBytes(UTF_8);
      if (scalars.addUsual(column, bytes, 1, bytes.length - 1, batch.root().child(0), 0)) {
        usual++;
        batch.endRows(1);
        batch.forEachRow(row -> assertThat(row[0]).as(text).isEqualTo(scalars.cell(column, text)));
        batch.clear();
      }
    }
    assertThat(usual).isGreaterThan(500);
  }

  @Test
  void isoTimesAreWhatTheJdkMakesOfThem() {
    var scalars = new Scalars(Options.defaults());
    Column column = ColumnTree.exactly(StructType.fromDDL("c TIMESTAMP")).root().fields().get(0);
    var random = new Random(2);
    for (int round = 0; round < 5_000; round++) {
      OffsetDateTime time =
          Instant.ofEpochSecond(
                  random.nextLong(-60_000_000_000L, 250_000_000_000L),
                  1000L * random.nextInt(1_000_000))
              .atOffset(ZoneOffset.ofTotalSeconds(60 * random.nextInt(-1080, 1081)));
      long micros = time.toEpochSecond() * 1_000_000 + time.getNano() / 1000;

      assertThat(scalars.cell(column, time.toString())).as(time.toString()).isEqualTo(micros);
    }
    assertThat(
            List.of(
                "2023-02-29",
                "2026-04-31",
                "2026-01-01T24:00:00",
                "2026-01-01T00:00:60",
                "2026-01-01T00:00:00+18:01"))
        .allMatch(text -> scalars.cell(column, text) instanceof Misfit);
  }

  private static String mutated(String seed, Random random) {
    var text = new StringBuilder(seed);
    for (int left = random.nextInt(3); left > 0 && !text.isEmpty(); left--) {
      int at = random.nextInt(text.length());
      char other = "0123456789012345-+.,: TZeé".charAt(random.nextInt(26));
      switch (random.nextInt(4)) {
        case 0 -> text.insert(at, other);
        case 1 -> text.setLength(at);
        default -> text.setCharAt(at, other);
      }
    }
    return text.toString();
  }
}
