package io.kelpline.shipping;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The launcher of a fresh clone of the checkout's last commit. */
@Slow
class CloneTest {
  @TempDir Path folder;
  @RegisterExtension final Processes processes = new Processes(() -> folder);

  @Test
  void aCloneBuildsOnceAndRunsTheMainJobFromElsewhereThroughASymlink() throws Exception {
    Path clone = folder.resolve("fresh clone");
    processes
        .start("git", Map.of(), List.of("git", "clone", "-q", Distribution.CHECKOUT.toUri(), clone))
        .output();
    Path link = Files.createSymbolicLink(folder.resolve("link"), clone.resolve("kelpline"));

    var first = processes.start("first", Map.of(), List.of(link, "--version"));
    // A build that has to download may take longer than any other process.
    first.process().waitFor();
    assertThat(first.output()).startsWith("kelpline ");
    assertThat(first.log()).contains("building");

    var run = MainJob.assertLoads(Orders.write(folder, 3, 4), link, processes);
    assertThat(run.log()).doesNotContain("building");
  }
}
