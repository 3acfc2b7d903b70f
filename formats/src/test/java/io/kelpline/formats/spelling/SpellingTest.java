package io.kelpline.formats.spelling;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.ObjectArrays;
import io.kelpline.formats.Format;
import io.kelpline.formats.MemoryFile;
import io.kelpline.formats.ReadResult;
import io.kelpline.formats.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpellingTest {
  private static String cell(String type, String text, String... options) {
    Table table =
        new Table(
            Format.CSV,
            ObjectArrays.concat(new String[] {"schemaHints", "v " + type}, options, String.class));
    return Iterables.getOnlyElement(table.load("v\n\"" + text + "\"\n"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      INT | ` 42 ` | 42
      INT | +007 | 7
      INT | 12.0 | 12
      INT | 1e3 | 1000
      INT | 1,234,567 | 1234567
      INT | 100,- | 100
      INT | 12.- | 12
      INT | -12.-- | -12
      DOUBLE | 1.234,\u2013 | 1234.0
      INT | 1.234.567 | 1234567
      INT | １２ | 12
      TINYINT | -128 | -128
      DOUBLE | 1,234.5 | 1234.5
      DOUBLE | 1.234,5 | 1234.5
      DOUBLE | 1\u00a0234,5 | 1234.5
      DOUBLE | 1'234.5 | 1234.5
      DOUBLE | 1,23,456.5 | 123456.5
      DOUBLE | 0,125 | 0.125
      DOUBLE | 1.234 | 1.234
      DOUBLE | .5 | 0.5
      DOUBLE | 1,235E+03 | 1235.0
      DOUBLE | (12.5) | -12.5
      DOUBLE | 12.5- | -12.5
      DOUBLE | \u221212.5 | -12.5
      DOUBLE | -inf | -Infinity
      FLOAT | 0.1 | 0.1
      DECIMAL(4,2) | 99.990 | 99.99
      BOOLEAN | Yes | true
      BOOLEAN | 0 | false
      DATE | 2026/3/4 | 2026-03-04
      DATE | 20260304 | 2026-03-04
      DATE | 25/03/2026 | 2026-03-25
      DATE | 3/25/2026 | 2026-03-25
      DATE | 03.03.2026 | 2026-03-03
      DATE | 4-Mar-2026 | 2026-03-04
      DATE | Wednesday, March 4th, 2026 | 2026-03-04
      DATE | 2026-03-04 00:00:00 | 2026-03-04
      TIMESTAMP | 2026-03-04 | 2026-03-04T00:00:00Z
      TIMESTAMP | 2026-03-04T05:06:07.25Z | 2026-03-04T05:06:07.250Z
      TIMESTAMP | 2026-03-04 05:06:07,5 +0130 | 2026-03-04T03:36:07.500Z
      TIMESTAMP | 3/25/2026 12:05 AM | 2026-03-25T00:05:00Z
      TIMESTAMP | Wed, 04 Mar 2026 05:06:07 GMT | 2026-03-04T05:06:07Z
      TIMESTAMP_NTZ | 2026-03-04 5:06 pm | 2026-03-04T17:06
      """)
  void theUsualSpellingsParse(String type, String text, String value) {
    assertThat(cell(type, text)).isEqualTo("v=" + value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      INT | 2147483648
      INT | 1.5
      INT | N/A
      INT | 10²
      INT | 0x10
      INT | 1,2,3
      INT | -(1)
      TINYINT | 128
      DOUBLE | 12%
      DOUBLE | 1d
      DOUBLE | 1e999
      DECIMAL(4,2) | 1.234
      DECIMAL(4,2) | 100
      BOOLEAN | 2
      DATE | 2026-02-30
      DATE | 2026-+3-04
      DATE | 2026-03-04 10:00
      DATE | 46085
      TIMESTAMP | 1772600767
      TIMESTAMP | 2026-03-04 05:06 CST
      TIMESTAMP_NTZ | 2026-03-04T05:06:07Z
      """)
  void whatDoesNotFitADeclaredTypeIsRescued(String type, String text) {
    assertThat(cell(type, text)).isEqualTo("rescued={'v':'" + text + "'}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      DATE | 03/04/2026 | dateFormat | dd/MM/yyyy | 2026-04-03
      DATE | 3/4/26 | dateFormat | MM/dd/yy | 2026-03-04
      TIMESTAMP | 03.04.2026 05:06 | timestampFormat | dd.MM.yyyy HH:mm | 2026-04-03T05:06:00Z
      DOUBLE | 1,234 | locale | de-DE | 1.234
      DOUBLE | 1,234 | locale | en_US | 1234.0
      INT | 1,000 | locale | en-US | 1000
      INT | 1,234 | locale | en-US | 1234
      INT | 2,000 | locale | de-DE | 2
      """)
  void anAmbiguousValueIsRescuedWithTheOptionThatSettlesIt(
      String type, String text, String option, String setting, String value) {
    assertThat(cell(type, text)).startsWith("rescued={'v':'" + text + "','_why':").contains(option);
    assertThat(cell(type, text, option, setting)).isEqualTo("v=" + value);
  }

  @Test
  void aPointIsAmbiguousBetweenSemicolons() {
    Table table = new Table(Format.CSV, "schema", "a DOUBLE, b DOUBLE");
    assertThat(table.load("a;b\n1.5;1.234\n"))
        .singleElement()
        .asString()
        .startsWith("a=1.5 rescued={'b':'1.234'");
  }

  @Test
  void aColumnsFirstValuesSettleItsDecimalMark() {
    Table table = new Table(Format.CSV, "schema", "a DOUBLE, n INT");
    assertThat(table.load("a;n\n7.125;45,000\n0.5;1,200,000\n"))
        .containsExactly("a=7.125 n=45000", "a=0.5 n=1200000");
    assertThat(table.load("a;n\n7.125;45.000\n0,5;1.200.000\n"))
        .containsExactly("a=7125.0 n=45000", "a=0.5 n=1200000");
    assertThat(table.read(new MemoryFile("a.csv", "a;n\n7.125;1\n")).result())
        .isEqualTo(new ReadResult.Rows(1, 1, false));
    assertThat(
            new Table(Format.CSV, "inferColumnTypes", "true")
                .load("a;b;c\n7,125;5E-01;12e3\n0,5;1.250E+01;1\n"))
        .containsExactly("a=7.125 b=0.5 c=12e3", "a=0.5 b=12.5 c=1");
  }

  @Test
  void aDateThatContradictsThePatternIsRescued() {
    assertThat(cell("DATE", "03/25/2026", "dateFormat", "dd/MM/yyyy")).startsWith("rescued=");
  }

  @Test
  void whatIsLeftOutOfAValueIsRescued() {
    assertThat(cell("DOUBLE", "£1,200.50")).isEqualTo("v=1200.5 rescued={'v':'£1,200.50'}");
    assertThat(cell("FLOAT", "0.123456789012"))
        .isEqualTo("v=0.12345679 rescued={'v':'0.123456789012'}");
  }

  @Test
  void theTimeZoneAppliesToTimesWithoutOne() {
    assertThat(cell("TIMESTAMP", "2026-07-01 12:00:00", "timeZone", "Europe/Oslo"))
        .isEqualTo("v=2026-07-01T10:00:00Z");
    assertThat(cell("TIMESTAMP", "2026-07-01 12:00:00Z", "timeZone", "Europe/Oslo"))
        .isEqualTo("v=2026-07-01T12:00:00Z");
    assertThat(cell("TIMESTAMP", "2026-10-25 02:30:00", "timeZone", "Europe/Oslo"))
        .startsWith("rescued=")
        .contains("clocks change");
  }

  @Test
  void aMarkWithoutDigitsAfterItTeachesNoWrongDecimalMark() {
    Table table = new Table(Format.CSV, "schema", "a DOUBLE, b STRING");
    assertThat(table.load("a,b\n12.,\n1.234,\n")).containsExactly("a=12.0", "a=1.234");
    assertThat(table.load("a;b\n100,-;\n1.234;\n")).containsExactly("a=100.0", "a=1234.0");
    assertThat(table.load("a;b\n12.-;\n1.234;\n").get(1)).startsWith("rescued={'a':'1.234'");
  }

  @Test
  void anIntegerColumnDoesNotSettleAMark() {
    assertThat(new Table(Format.CSV, "schema", "kg INT, b STRING").load("kg;b\n2,500;\n"))
        .singleElement()
        .asString()
        .startsWith("rescued={'kg':'2,500','_why':");
  }

  @ParameterizedTest
  @ValueSource(strings = {"12e3", "555 123", "(555)", "192.168.100.200"})
  void aCodeIsNoNumberInAColumnWhoseTypeWasInferred(String code) {
    String rescued = "rescued={'n':'" + code + "'}";
    Table csv = new Table(Format.CSV, "inferColumnTypes", "true");
    csv.load("n\n1\n");
    assertThat(csv.load("n\n" + code)).containsExactly(rescued);
    assertThat(new Table(Format.JSON).having("n BIGINT").load("{\"n\":\"" + code + "\"}"))
        .containsExactly(rescued);
  }

  @Test
  void aDateThatNoPatternReadsNamesTheOption() {
    assertThat(cell("DATE", "25.03.2026", "timestampFormat", "dd.MM.yyyy HH:mm"))
        .startsWith("rescued={'v':'25.03.2026','_why':")
        .contains("dateFormat");
  }

  @Test
  void aPatternOfDigitsAloneInfersADate() {
    Table table = new Table(Format.CSV, "inferColumnTypes", "true", "dateFormat", "yyyyMMdd");
    assertThat(table.load("day,n\n20260304,17\n")).containsExactly("day=2026-03-04 n=17");
  }
}
