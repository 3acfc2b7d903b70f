package io.kelpline.shipping;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.servers.PortBlock;
import io.kelpline.servers.SeaweedServer;
import io.kelpline.testkit.Installed;
import io.kelpline.testkit.NeedsSeaweedFs;
import io.kelpline.testkit.PageStep;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands of docs/tutorial.md in one shell. Only the ports are changed. */
@NeedsSeaweedFs
class TutorialTest {
  private static final Pattern PORT =
      Pattern.compile("(?<=127\\.0\\.0\\.1:|port=|port\\.grpc=)\\d+");

  // The page stops SeaweedFS in order, which takes too long to wait for.
  private static final String SHELL =
      """
      set -euo pipefail
      trap 'kill -9 $(jobs -p) 2>/dev/null || true; wait; cat kelpline.log >&2' EXIT
      for step; do
        cat "$step" >&2
        source "$step" >"$step.out"
      done
      """;

  // These JVMs are short-lived, so the optimising compiler would cost more than it gives.
  private static final String QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  @TempDir Path folder;
  @RegisterExtension final Processes processes = new Processes(() -> folder);
  private int firstPort;

  @BeforeEach
  void claimPorts() throws IOException {
    firstPort = PortBlock.claim();
  }

  @AfterEach
  void removeSockets() {
    SeaweedServer.removeSockets(firstPort);
  }

  @Test
  void itsCommandsSucceedAndPrintWhatThePageShows() throws Exception {
    Installed.program("curl");
    String page = Files.readString(Distribution.built().home().resolve("docs/tutorial.md"));
    List<PageStep> steps = PageStep.in(onFreePorts(page));
    List<Object> shell = new ArrayList<>(List.of("bash", "-c", SHELL, "tutorial"));
    for (int step = 0; step < steps.size(); step++) {
      shell.add(Files.writeString(folder.resolve(step + ".sh"), steps.get(step).commands()));
    }

    processes.start("tutorial", environment(), shell).output();

    assertThat(steps).isNotEmpty();
    for (int step = 0; step < steps.size(); step++) {
      assertThat(folder.resolve(step + ".sh.out"))
          .as(steps.get(step).commands())
          .hasContent(steps.get(step).output());
    }
  }

  private String onFreePorts(String page) {
    List<String> ports = PORT.matcher(page).results().map(MatchResult::group).distinct().toList();
    assertThat(ports).hasSizeBetween(1, PortBlock.PORTS);
    return PORT.matcher(page)
        .replaceAll(port -> String.valueOf(firstPort + ports.indexOf(port.group())));
  }

  private Map<String, String> environment() throws IOException {
    // KELPLINE_WEED may name a program that is not on the PATH, or is not called weed.
    Path tools = Files.createDirectory(folder.resolve("tools"));
    Path weed =
        Files.writeString(tools.resolve("weed"), "#!/bin/sh\nexec \"$KELPLINE_WEED\" \"$@\"\n");
    assertThat(weed.toFile().setExecutable(true)).isTrue();
    return Map.of(
        "PATH",
        "%s:%s:%s".formatted(Distribution.built().bin(), tools, System.getenv("PATH")),
        "KELPLINE_WEED",
        SeaweedServer.find().orElseThrow().toAbsolutePath().toString(),
        "KELPLINE_JAVA_OPTS",
        QUICK_START,
        "no_proxy",
        "127.0.0.1");
  }
}
