package io.kelpline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.LogLines;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WideningWarningTest {
  @TempDir Path folder;

  @Test
  void aTableThatCannotBeRewrittenSaysWhichReadersItShutsOut() {
    LandingZone zone = LandingZone.folder(folder.resolve("in"));
    Path table = folder.resolve("table");
    Object[] once = {
      "run", zone.source(), table, "--once", "-oquietPeriod=0", "-oinferColumnTypes=true"
    };
    zone.put("a.csv", "price\n10\n");
    assertThat(Cli.run(once).exit()).isZero();
    String appendOnly = "ALTER TABLE delta.`%s` SET TBLPROPERTIES (delta.appendOnly = true)";
    assertThat(Cli.run("sql", table, appendOnly.formatted(table)).exit()).isZero();
    zone.put("b.csv", "price\n10.5\n");

    try (var log = new LogLines()) {
      assertThat(Cli.run(once).exit()).isZero();
      assertThat(log.all())
          .filteredOn(line -> line.contains("typeWidening"))
          .singleElement()
          .asString()
          .startsWith("WARN")
          .contains("polars");
    }
  }
}
