package io.kelpline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.servers.SeaweedServer;
import io.kelpline.tables.storage.HadoopSettings;
import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.NeedsSeaweedFs;
import io.kelpline.testkit.SharedSeaweed;
import io.kelpline.testkit.StockIceberg;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands on tables in SeaweedFS's own Iceberg catalog. */
@NeedsSeaweedFs
class CatalogCommandsTest {

  @TempDir Path folder;

  private final String namespace = "n" + UUID.randomUUID().toString().replace("-", "");
  private final StringBuilder shown = new StringBuilder();
  private Path config;

  private Cli.Result kelpline(int exit, Object... words) {
    Cli.Result result = Cli.run(Stream.concat(Stream.of(words), Stream.of("-c", config)).toArray());
    shown.append(result);
    assertThat(result.exit()).as(result.err()).isEqualTo(exit);
    return result;
  }

  private List<String> ids(String table) throws IOException {
    Options options = Options.of(SharedSeaweed.catalog());
    var name = Location.parseTable("TABLE", "iceberg:" + namespace + "." + table);
    return StockIceberg.cells(StockIceberg.open(name, options, HadoopSettings.of(options)), "id");
  }

  @Test
  void eachFolderGetsATableWhoseHeldFilesAndLedgerCanBeMendedAndNoSecretIsKept() throws Exception {
    var zone = LandingZone.folder(folder.resolve("in"));
    Path checkpoint = folder.resolve("checkpoint");
    var yaml =
        new StringBuilder(
            "source: %s\ntable: iceberg:%s\ncheckpoint: %s\n"
                .formatted(zone.source(), namespace, checkpoint));
    yaml.append("options:\n  quietPeriod: 0\n  tablePerFolder: true\n");
    SharedSeaweed.catalog()
        .forEach((name, value) -> yaml.append("  %s: %s\n".formatted(name, value)));
    config = Files.writeString(folder.resolve("lake.yaml"), yaml);
    zone.put("orders/a.csv", "id\n1\n2\n3\n");
    zone.put("returns/a.csv", "id\n9\n");
    kelpline(0, "run", "--once");

    zone.put("orders/a.csv", "id\n1\n2\n4\n");
    kelpline(3, "run", "--once", "--pipeline", "orders");
    zone.delete("orders/a.csv");
    kelpline(0, "retry", "--pipeline", "orders", "--as", "replace");
    assertThat(ids("orders")).containsExactlyInAnyOrder("1", "2", "4");

    MoreFiles.deleteRecursively(
        checkpoint.resolve("returns"), RecursiveDeleteOption.ALLOW_INSECURE);
    zone.put("returns/b.csv", "id\n8\n");
    kelpline(0, "run", "--once", "--pipeline", "returns", "-o", "rebuildLedger=true");
    assertThat(ids("returns")).containsExactlyInAnyOrder("8", "9");
    // Only the catalog still knows of it.
    MoreFiles.deleteRecursively(folder.resolve("in/returns"), RecursiveDeleteOption.ALLOW_INSECURE);
    assertThat(kelpline(0, "status", "--output", "json").field("pipeline"))
        .containsExactly("orders", "returns");

    try (Stream<Path> files = Files.walk(checkpoint)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        shown.append(Files.readString(file, StandardCharsets.ISO_8859_1));
      }
    }
    assertThat(shown)
        .contains("tablePerFolder")
        .doesNotContain(SeaweedServer.S3_SECRET_KEY, SeaweedServer.S3_ACCESS_KEY);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          iceberg:sales.orders  | -oquietPeriod=0       | has no room for its checkpoint
          iceberg:orders        | --checkpoint=unused   | names a namespace
          iceberg://host/orders | --checkpoint=unused   | is not iceberg:NAMESPACE.NAME
          iceberg:sales.orders  | --checkpoint=unused   | needs the option catalog.uri
          unused                | -opartitionBy=day(at) | tableFormat=iceberg
          """)
  void aMistakeIsRefusedBeforeAnythingIsMade(String table, String flag, String says) {
    Cli.Result result = Cli.run("run", folder, table, flag, "--once");

    assertThat(result.exit()).isEqualTo(2);
    assertThat(result.err()).contains(says);
    assertThat(Path.of("unused")).doesNotExist();
  }
}
