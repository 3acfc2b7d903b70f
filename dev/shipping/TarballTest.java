import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The tarball, unpacked under a name with a space and run from another folder. */
final class TarballTest {
  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[0]);
    Path kelpline = Path.of(args[1], "bin", "kelpline");
    Processes.test(
        folder,
        processes -> {
          Path link = Files.createSymbolicLink(folder.resolve("link"), folder.relativize(kelpline));
          Orders orders = Orders.write(folder, 3, 4);
          processes
              .start(
                  "run",
                  Map.of("LC_ALL", "C"),
                  List.of(
                      link,
                      "run",
                      orders.source(),
                      orders.table(),
                      "--once",
                      "-o",
                      "quietPeriod=0"))
              .output();
          orders.expectLoaded(processes, kelpline);
          Expect.passed("the unpacked tarball loads a folder through a symlink, in the C locale");
          // JDK 17 archives no class of a jar whose path has a space.
          Path copy = folder.resolve("copy");
          processes.start("copy", Map.of(), List.of("cp", "-Rp", args[1], copy)).output();
          expectAnArchive(processes, copy, orders);
        });
  }

  private static void expectAnArchive(Processes processes, Path home, Orders orders)
      throws Exception {
    Path kelpline = home.resolve("bin/kelpline");
    Path cache = home.resolve("cache");
    List<Object> again = List.of(kelpline, "run", orders.source(), orders.table(), "--once");
    processes.start("again", Map.of("KELPLINE_CLASS_ARCHIVE", ""), again).output();
    Expect.eventually("the first run is followed by an archive", () -> archive(cache).isPresent());
    Expect.contains(
        version(processes, kelpline, "archived", "-Xlog:class+load"),
        "io.kelpline.cli.Main source: shared objects file (top)");
    Expect.passed("the launcher makes an archive of classes by itself, and uses it");

    String expected = version(processes, kelpline, "whole", "");
    Path archive = archive(cache).orElseThrow();
    Files.delete(archive);
    Files.writeString(archive, "damaged");
    Expect.equal("the version", expected, version(processes, kelpline, "damaged", ""));
    Expect.passed("a damaged archive changes no command's output");
  }

  private static Optional<Path> archive(Path cache) throws IOException {
    if (!Files.exists(cache)) {
      return Optional.empty();
    }
    try (Stream<Path> files = Files.list(cache)) {
      return files.filter(file -> file.toString().endsWith(".jsa")).findAny();
    }
  }

  private static String version(Processes processes, Path kelpline, String name, String flags)
      throws IOException, InterruptedException {
    var environment = Map.of("KELPLINE_CLASS_ARCHIVE", "", "KELPLINE_JAVA_OPTS", flags);
    return processes.start(name, environment, List.of(kelpline, "--version")).output();
  }
}
