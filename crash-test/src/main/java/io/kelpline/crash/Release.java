package io.kelpline.crash;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The code that one of Kelpline's processes runs. */
enum Release {
  /** 0.1.0, which {@code dev/tools.sh} builds. */
  FIRST,
  CHECKOUT;

  Jvm launch(Path log, Path temporary, List<String> words) throws IOException {
    if (this == CHECKOUT) {
      return new Jvm(log, temporary, words);
    }
    String home = requireNonNull(System.getenv("KELPLINE_RELEASE"), "KELPLINE_RELEASE");
    return new Jvm(log, temporary, home + "/lib/*", Map.of(), words);
  }
}
