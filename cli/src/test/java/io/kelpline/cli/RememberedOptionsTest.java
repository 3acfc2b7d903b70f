package io.kelpline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.cli.config.OptionTable;
import io.kelpline.core.options.Option;
import io.kelpline.engine.commit.StoredOptions;
import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.LogLines;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a start leaves for the next one, and for commands. */
class RememberedOptionsTest {
  @TempDir Path folder;
  private LandingZone zone;
  private Path table;
  private Path stored;

  @BeforeEach
  void makeFolders() throws IOException {
    zone = LandingZone.folder(folder.resolve("in"));
    table = folder.resolve("table");
    stored = table.resolve("_kelpline/pipeline/options.json");
  }

  private Cli.Result run(String command, Object... flags) {
    return Cli.run(
        Stream.concat(Stream.of(command, zone.source(), table), Stream.of(flags)).toArray());
  }

  private void load(Object... flags) {
    Cli.Result result = run("run", Stream.concat(Stream.of("--once"), Stream.of(flags)).toArray());
    assertThat(result.exit()).as(result.err()).isZero();
  }

  private String remembered() {
    return Cli.run("status", table, "--output", "json").json().get(0).get("options").toString();
  }

  private List<String> loaded() {
    return Cli.run("files", table, "--status", "loaded", "--output", "json").field("path").stream()
        .map(zone.source()::relative)
        .toList();
  }

  @Test
  void whatIsLeftOutIsRememberedUntilItIsChangedOrReset() throws IOException {
    zone.put("a.csv", "id\n1\n");
    zone.put("old/b.csv", "id\n2\n");
    load(
        "-oEXCLUDE=old",
        "-oquietPeriod=0",
        "-ofilerJwtReadSecret=hush",
        "-okafka.ssl.key.password=hush",
        "-ospark.hadoop.fs.s3a.secret.key=hush",
        "-ofilerMoved=true",
        "-orebuildLedger=true");
    String first = "{\"exclude\":\"old\",\"quietPeriod\":\"0\"}";
    assertThat(stored).hasContent("{\"format\":1,\"options\":" + first + "}");
    assertThat(Cli.run("status", table).out()).containsPattern("option +exclude=old\n");

    assertThat(Cli.run("files", table, "--path", "old/b.csv").err()).contains("exclude");
    assertThat(run("check").out())
        .containsPattern("remembered +exclude +old")
        .doesNotContain("b.csv");
    assertThat(run("check", "--reset", "exclude").out()).contains("b.csv");
    assertThat(Cli.run("files", table, "-oexclude=new").exit()).isZero();
    assertThat(run("run", "--once", "-oexclude=new", "-opartitionBy=id").exit()).isNotZero();
    assertThat(remembered()).isEqualTo(first);

    try (var log = new LogLines()) {
      zone.put("c.csv", "id\n3\n");
      load("-oquietPeriod=1ms");
      assertThat(loaded()).containsExactly("a.csv", "c.csv");

      load("--reset", "Exclude", "--reset", "encoding");
      assertThat(loaded()).containsExactly("a.csv", "c.csv", "old/b.csv");
      assertThat(log.all())
          .containsSubsequence(
              "INFO Remembered from the last start: exclude=old. --reset NAME returns one to its default.",
              "INFO Option quietPeriod changed from '0' to '1ms'.",
              "INFO Option exclude changed from 'old' to its default.");
    }
    assertThat(remembered()).isEqualTo("{\"quietPeriod\":\"1ms\"}");
  }

  @Test
  void aFileIsTheWholeTruthAndMendsDamage() throws IOException {
    zone.put("old/b.csv", "id\n2\n");
    load("-oexclude=old", "-oquietPeriod=0");
    Path yaml = Files.writeString(folder.resolve("p.yaml"), "options:\n  quietPeriod: 0\n");

    load("-c", yaml, "-omaxColumns=9");

    assertThat(loaded()).containsExactly("old/b.csv");
    assertThat(remembered()).isEqualTo("{\"maxColumns\":\"9\",\"quietPeriod\":\"0\"}");

    Files.writeString(stored, "{\"format\":1,\"options\":{\"maxColumns\":\"many\"}}");
    assertThat(run("check").err()).contains("--reset maxColumns");
    assertThat(run("check", "--reset", "maxColumns").exit()).isZero();
    Files.writeString(stored, "{\"format\":1,\"options\":{\"cleanSource\":\"delete\"}}");
    assertThat(remembered()).isEqualTo("{}");
    Files.writeString(stored, "{\"format\":1,\"options\":null}");
    assertThat(run("check").err()).contains("options.json is damaged. Delete it");
    load("-c", yaml);
    assertThat(remembered()).isEqualTo("{\"quietPeriod\":\"0\"}");
  }

  @Test
  void everyOptionIsRememberedButThese() {
    assertThat(
            OptionTable.groups().values().stream()
                .flatMap(List::stream)
                .filter(option -> !StoredOptions.remembers(option))
                .map(Option::name))
        .containsExactlyInAnyOrder(
            "cleanSource",
            "archiveDir",
            "rebuildLedger",
            "filerMoved",
            "ledgerCacheSize",
            "filerGrpcPort",
            "filerTimeout",
            "filerGrpcCa",
            "filerGrpcName",
            "filerHttps",
            "filerHttpsCa",
            "filerClientCert",
            "filerClientKey",
            "filerJwtReadSecret",
            "filerJwtWriteSecret");
  }
}
