package io.kelpline.shipping;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** An installation of Kelpline. */
record Distribution(Path home) {
  static final Path CHECKOUT = Path.of(System.getProperty("kelpline.checkout"));

  /** What this build has laid out, with the same contents as its tarball. */
  static Distribution built() {
    return new Distribution(CHECKOUT.resolve("cli/target/kelpline"));
  }

  /** Unpacks the tarball that KELPLINE_TARBALL names, or else this build's. */
  static Distribution unpack(Path home, Processes processes)
      throws IOException, InterruptedException {
    String named = System.getenv().getOrDefault("KELPLINE_TARBALL", "");
    String built =
        "cli/target/kelpline-%s.tar.gz".formatted(System.getProperty("kelpline.version"));
    Path tarball = CHECKOUT.resolve(named.isEmpty() ? built : named);
    Files.createDirectory(home);
    processes
        .start("tar", Map.of(), List.of("tar", "-xzf", tarball, "-C", home, "--strip-components=1"))
        .output();
    return new Distribution(home);
  }

  Path bin() {
    return home.resolve("bin");
  }

  Path kelpline() {
    return bin().resolve("kelpline");
  }
}
