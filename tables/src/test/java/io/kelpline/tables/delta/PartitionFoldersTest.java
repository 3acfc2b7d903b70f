package io.kelpline.tables.delta;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PartitionFoldersTest {
  @Test
  void foldersAreNamedAsInHiveAndInTheOrderOfTheColumns() {
    assertThat(
            PartitionFolders.of(
                List.of("day", "_city", "none"),
                Map.of("none", "", "_city", "Zürich/a b", "day", "2026-01-02")))
        .isEqualTo("day=2026-01-02/%5Fcity=Z%C3%BCrich%2Fa%20b/none=__HIVE_DEFAULT_PARTITION__/");
  }

  @Test
  void aNameIsEscapedOnlyWhereAPathNeedsIt() {
    assertThat(PartitionFolders.of(List.of("Größe, {a b}", "c=d/e:f"), Map.of("c=d/e:f", "1")))
        .isEqualTo("Größe, {a b}=__HIVE_DEFAULT_PARTITION__/c%3Dd%2Fe%3Af=1/");
  }

  @Test
  void foldersThatThereIsNoRoomForLeaveAMark() {
    String value = "v".repeat(180);

    assertThat(
            PartitionFolders.of(List.of("a", "b", "c"), Map.of("a", value, "b", value, "c", value)))
        .isEqualTo("a=%1$s/b=%1$s/~=~/".formatted(value));
  }

  @Test
  void aLongNameAndValueAreCutBetweenLetters() {
    String name = "n".repeat(300);

    assertThat(PartitionFolders.of(List.of(name), Map.of(name, "é".repeat(300))))
        .isEqualTo("n".repeat(60) + "~~=" + "%C3%A9".repeat(30) + "~/");
  }
}
