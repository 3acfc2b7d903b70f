package io.kelpline.shipping;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.testkit.Installed;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The Helm chart with one of its example files of values, as the release {@code lake}. */
record Chart(Path example, Processes processes) {
  static final Path FOLDER = Distribution.built().home().resolve("helm");
  static final String EXAMPLE = "ci/example-values.yaml";
  static final String ONE_POD = "ci/one-pod-values.yaml";

  Chart(String example, Processes processes) {
    this(FOLDER.resolve(example), processes);
  }

  /** The flag for a file of the test resources' {@code values}. */
  static String values(String name) {
    return "--values="
        + Distribution.CHECKOUT.resolve("shipping/src/test/resources/values/" + name + ".yaml");
  }

  String lint() throws IOException, InterruptedException {
    return helm(List.of("lint", "--strict")).output();
  }

  Manifests render(String... flags) throws IOException, InterruptedException {
    return Manifests.parse(helm(List.of("template", "lake"), flags).output());
  }

  String refusal(String... flags) throws IOException, InterruptedException {
    return helm(List.of("template", "lake"), flags).refusal();
  }

  /** A refusal lists one problem a line. */
  static void assertOnlyProblems(String refusal, List<String> expected) {
    assertThat(refusal).contains(expected);
    assertThat(refusal.lines().filter(line -> line.startsWith("- "))).hasSameSizeAs(expected);
  }

  private Processes.Child helm(List<String> command, String... flags) throws IOException {
    List<Object> line = new ArrayList<>(List.of(Installed.program("helm")));
    line.addAll(command);
    line.addAll(List.of(FOLDER, "--values", example));
    line.addAll(List.of(flags));
    return processes.start("helm", Map.of(), line);
  }
}
