package io.kelpline.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Assumptions;

/** Programs that tests need on the PATH. */
public final class Installed {
  private Installed() {}

  /** Without the program the test is skipped, loudly; with {@code CI=true} it fails. */
  public static Path program(String name) {
    Optional<Path> found =
        Splitter.on(':')
            .splitToStream(System.getenv("PATH"))
            .map(folder -> Path.of(folder, name))
            .filter(Files::isExecutable)
            .findFirst();
    if (found.isEmpty()) {
      assertThat(System.getenv("CI"))
          .as("With CI=true, %s must be on the PATH", name)
          .isNotEqualTo("true");
      System.out.printf("SKIPPED (no %s): the tests that run it%n", name);
      Assumptions.abort("no " + name);
    }
    return found.orElseThrow();
  }
}
