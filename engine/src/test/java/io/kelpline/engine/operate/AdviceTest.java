package io.kelpline.engine.operate;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdviceTest {
  private final Advice advice = new Advice(List.of("/my table", "--pipeline", "a"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          retry                    | retry TABLE
          retry --path             | retry TABLE --path '/in/$1\\*.csv'
          retry --as append        | retry TABLE --path '/in/$1\\*.csv' --as append
          retry -o onChange=ignore | retry TABLE --path '/in/$1\\*.csv' -o onChange=ignore
          retype 'a INT'           | retype 'a INT'
          retype '`a'\\''s` STRING' | retype TABLE '`a'\\''s` STRING'
          unload --path '*'        | unload --path '*'
          retry; rm x              | retry; rm x
          """)
  void onlyItsOwnCommandsAreMadeWhole(String stored, String shown) {
    assertThat(advice.complete("Run `kelpline %s`.".formatted(stored), "/in/$1*.csv"))
        .isEqualTo("Run `kelpline %s`.", shown.replace("TABLE", "'/my table' --pipeline a"));
  }
}
