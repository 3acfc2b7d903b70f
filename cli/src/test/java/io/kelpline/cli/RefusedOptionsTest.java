package io.kelpline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.LogLines;
import io.kelpline.testkit.NeedsSeaweedFs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Options that only the table or the store shows to be without effect. */
class RefusedOptionsTest {
  @TempDir Path folder;
  private LandingZone zone;
  private Path table;

  @BeforeEach
  void makeFolders() {
    zone = LandingZone.folder(folder.resolve("in"));
    table = folder.resolve("my table");
  }

  private Cli.Result once(String... flags) {
    return Cli.run(
        Stream.concat(
                Stream.of("run", zone.source(), table, "--once", "-oquietPeriod=0"),
                Stream.of(flags))
            .toArray());
  }

  private String status() {
    return Cli.run("status", table).out();
  }

  @Test
  void aLateOptionIsRefusedWithItsCommandButAHintThatWasThereBeforeOnlyWarns() throws IOException {
    zone.put("a.csv", "id,Bob's price\n1,10.50\n");
    once();
    String before = status();
    String hint = "-oschemaHints=`Bob's price` DECIMAL(12,2), id STRING, later INT";

    Cli.Result late = once(hint);

    assertThat(late.exit()).isEqualTo(2);
    assertThat(late.err())
        .endsWith(
            "kelpline retype '%s' '`Bob'\\''s price` DECIMAL(12,2)'\n"
                .formatted(table.toRealPath()));
    assertThat(once("-oincludeExistingFiles=false").err()).contains("only at the first start");
    assertThat(status()).isEqualTo(before);

    assertThat(Cli.run("retype", table, "`Bob's price` DECIMAL(12,2)").exit()).isZero();
    assertThat(once(hint).exit()).isZero();
    assertThat(Cli.run("retype", table, "`Bob's price` STRING").exit()).isZero();
    assertThat(once(hint).exit()).isZero();

    // As release 0.1.0 leaves a checkpoint. It took such a hint, and so its pipeline must go on.
    Files.delete(table.resolve("_kelpline/pipeline/options.json"));
    try (var log = new LogLines()) {
      assertThat(once(hint).exit()).isZero();
      assertThat(log.all())
          .filteredOn(line -> line.startsWith("WARN The table keeps its types"))
          .hasSize(1);
    }
    assertThat(once("-oschemaHints=`Bob's price` DOUBLE").exit()).isEqualTo(2);
  }

  @Test
  void aPartitionColumnThatNoFileHasEndsARunningPipelineAndIsForgotten() {
    zone.put("a.csv", "id,day\n1,mon\n");

    Cli.Result typo =
        Cli.run("run", zone.source(), table, "--http=off", "-oquietPeriod=0", "-opartitionBy=dya");

    assertThat(typo.exit()).isEqualTo(2);
    assertThat(typo.err()).contains("dya");
    assertThat(status()).contains("quietPeriod=0").doesNotContain("partitionBy");
    assertThat(once().out()).contains("Loaded 1 file");
  }

  @Test
  @NeedsSeaweedFs
  void aGlobOnAFilerIsRefusedAndAFolderOfThatNameIsNot() {
    LandingZone filer = LandingZone.filer();
    filer.put("real[1]/a.csv", "id\n1\n");
    filer.put("empty[1]/a.csv", "id\n1\n");
    filer.delete("empty[1]/a.csv");

    Cli.Result glob = Cli.run("run", filer.source() + "/real[1]/*.csv", table, "--once");

    assertThat(glob.exit()).isEqualTo(2);
    assertThat(glob.err()).contains("/real[1]', with -o pathGlobFilter='*.csv'");
    assertThat(table).doesNotExist();
    assertThat(Cli.run("check", filer.source() + "/real[1]", table).out()).contains("a.csv");
    assertThat(Cli.run("check", filer.source() + "/empty[1]", table).exit()).isZero();
  }
}
