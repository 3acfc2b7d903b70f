package io.kelpline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.testkit.LandingZone;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionTypoTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"partitionBy=id", "partitionBy=", "schemaHints=dya DATE"})
  void aPartitionColumnThatNoFileHasIsExitTwoAndEachWayOutWorks(String wayOut) throws IOException {
    LandingZone zone = LandingZone.folder(folder.resolve("in"));
    Path table = folder.resolve("table");
    zone.put("a.csv", "id,amount\n1,10\n");

    Cli.Result refused =
        Cli.run("run", zone.source(), table, "--once", "-oquietPeriod=0", "-opartitionBy=dya");
    assertThat(refused.exit()).as(refused.err()).isEqualTo(2);
    assertThat(refused.err()).contains("partitionBy names dya", "id, amount");

    Cli.Result mended = Cli.run("run", zone.source(), table, "--once", "-o", wayOut);
    assertThat(mended.exit()).as(mended.err()).isZero();
    assertThat(Cli.run("files", table, "--output", "json").field("status"))
        .containsExactly("loaded");
  }
}
