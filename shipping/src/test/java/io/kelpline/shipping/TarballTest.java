package io.kelpline.shipping;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The tarball, unpacked outside the checkout. */
@Slow
class TarballTest {
  @TempDir Path folder;
  @RegisterExtension final Processes processes = new Processes(() -> folder);

  @Test
  void itRunsTheMainJobFromElsewhereThroughASymlinkAndAPathWithASpace() throws Exception {
    Path kelpline = Distribution.unpack(folder.resolve("un packed"), processes).kelpline();
    Path link = Files.createSymbolicLink(folder.resolve("link"), folder.relativize(kelpline));

    MainJob.assertLoads(Orders.write(folder, 3, 4), link, processes);
  }

  @Test
  void theLauncherMakesAnArchiveOfClassesUsesItAndIgnoresADamagedOne() throws Exception {
    // JDK 17 archives no class of a jar whose path has a space.
    Distribution installed = Distribution.unpack(folder.resolve("unpacked"), processes);
    Orders orders = Orders.write(folder, 1, 2);
    List<Object> once =
        List.of(
            installed.kelpline(),
            "run",
            orders.source(),
            orders.table(),
            "--once",
            "-oquietPeriod=0");
    processes.start("once", Map.of("KELPLINE_CLASS_ARCHIVE", ""), once).output();

    Path archive =
        Processes.await("an archive").until(() -> archive(installed), Optional::isPresent).get();
    assertThat(version(installed, "-Xlog:class+load"))
        .contains("io.kelpline.cli.Main source: shared objects file (top)");

    String expected = version(installed, "");
    Files.delete(archive);
    Files.writeString(archive, "damaged");
    assertThat(version(installed, "")).isEqualTo(expected);
  }

  private static Optional<Path> archive(Distribution installed) throws IOException {
    Path cache = installed.home().resolve("cache");
    if (!Files.exists(cache)) {
      return Optional.empty();
    }
    try (Stream<Path> files = Files.list(cache)) {
      return files.filter(file -> file.toString().endsWith(".jsa")).findAny();
    }
  }

  private String version(Distribution installed, String flags)
      throws IOException, InterruptedException {
    var environment = Map.of("KELPLINE_CLASS_ARCHIVE", "", "KELPLINE_JAVA_OPTS", flags);
    return processes
        .start("version", environment, List.of(installed.kelpline(), "--version"))
        .output();
  }
}
