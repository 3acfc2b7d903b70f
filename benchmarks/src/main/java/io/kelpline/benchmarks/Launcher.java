package io.kelpline.benchmarks;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** A {@code bin/kelpline}, and what is added to its environment. */
record Launcher(String path, Map<String, String> environment) {
  static Launcher ofThisCheckout() {
    return named("bench.launcher");
  }

  static Launcher ofTheRelease() {
    return named("bench.release");
  }

  private static Launcher named(String property) {
    return new Launcher(
        requireNonNull(System.getProperty(property), "dev/bench sets " + property), Map.of());
  }

  Launcher withoutItsArchive() {
    return new Launcher(path, Map.of("KELPLINE_CLASS_ARCHIVE", "off"));
  }

  ProcessBuilder command(List<String> arguments) {
    var command = new ProcessBuilder(path);
    command.command().addAll(arguments);
    command.environment().putAll(environment);
    return command;
  }

  /** From a command's launch to its end. It must succeed, and print the expected text. */
  double seconds(List<String> arguments, String expected) throws IOException, InterruptedException {
    long start = System.nanoTime();
    Process process = command(arguments).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    checkState(
        process.waitFor() == 0 && output.contains(expected), "%s gave %s", arguments, output);
    return Lab.secondsSince(start);
  }
}
