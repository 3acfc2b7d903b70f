package io.kelpline.core.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.core.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobAsSourceTest {
  @TempDir Path temporary;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          in/*.csv            | IN/in        | '*.csv'
          in/**               | IN/in        | '**'
          in/2026-*           | IN/in        | '2026-*,2026-*/**'
          in/*/a,b.{csv,tsv}  | IN/in        | '*/a\\,b.{csv,tsv}'
          in/it's?.csv        | IN/in        | 'it'\\''s?.csv'
          real[1]/*.csv       | 'IN/real[1]' | '*.csv'
          """)
  void aGlobIsRefusedWithTheFolderAndFilterThatMeanIt(String given, String folder, String filter)
      throws IOException {
    Path root = temporary.toRealPath();
    Files.createDirectory(root.resolve("in"));
    Files.createDirectory(root.resolve("real[1]"));

    assertThatThrownBy(() -> Location.parseSource(root + "/" + given))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(
            "Give SOURCE as %s, with -o pathGlobFilter=%s.",
            folder.replace("IN", root.toString()), filter);
  }

  @Test
  void aFolderThatHasSuchANameIsASource() throws IOException {
    Path folder = Files.createDirectory(temporary.toRealPath().resolve("*.csv"));

    assertThat(Location.parseSource(folder.toString()).path()).isEqualTo(folder.toString());
  }
}
