package io.kelpline.formats.row;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.formats.Format;
import io.kelpline.formats.MemoryFile;
import io.kelpline.formats.ReadResult;
import io.kelpline.formats.Table;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RescueCountTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          DECIMAL(9,2) |       | 'v':'$50.00'      | 0 | v=50
          DECIMAL(9,2) |       | 'v':'($1,050.00)' | 0 | v=-1050
          DECIMAL(9,2) | de-DE | 'v':'50,00 €'     | 0 | v=50
          DECIMAL(9,2) | en-GB | 'v':'£50'         | 0 | v=50
          INT          | ja-JP | 'v':'¥50'         | 0 | v=50
          DECIMAL(9,2) |       | 'v':'€50.00'      | 0 | v=50 rescued={'v':'€50.00'}
          DECIMAL(9,2) | de-DE | 'v':'$50,00'      | 0 | v=50 rescued={'v':'$50,00'}
          DECIMAL(9,2) |       | 'v':'$50.005'     | 1 | rescued={'v':'$50.005'}
          DECIMAL(9,2) |       | 'v':'€5','x':1    | 1 | v=5 rescued={'v':'€5','x':1}
          FLOAT        |       | 'v':0.123456789012 | 0 | v=0.12345679 rescued={'v':0.123456789012}
          TIMESTAMP    |       | 'v':'2026-01-02T03:04:05.000000001Z' | 0 | v=2026-01-02T03:04:05Z rescued={'v':'2026-01-02T03:04:05.000000001Z'}
          INT          |       | 'v':1,'v':1,'V':1 | 0 | v=1
          INT          |       | 'v':1,'v':2       | 1 | v=2 rescued={'v':1}
          MAP<STRING,INT> |    | 'v':{'a':1,'a':1} | 0 | v=[a]->[1]
          """)
  void onlyAValueThatReachedNoColumnCounts(
      String type, String locale, String fields, long counted, String row) {
    String[] settings = {"schema", "v " + type, "schemaEvolutionMode", "rescue", "locale", locale};
    Table table = new Table(Format.JSON, Arrays.copyOf(settings, locale == null ? 4 : 6));

    Table.Outcome outcome =
        table.read(new MemoryFile("file", "{" + fields.replace('\'', '"') + "}"));

    assertThat(outcome.rows()).containsExactly(row);
    assertThat(((ReadResult.Rows) outcome.result()).rescuedRows()).isEqualTo(counted);
  }
}
