package io.kelpline.cli.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.testkit.Installed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A server from the PATH that a test runs. Without it the test is skipped, or with CI=true fails.
 */
final class Program implements AutoCloseable {
  static final Path CHECKOUT = Path.of(System.getProperty("kelpline.checkout"));

  private final Process process;
  private final Path log;

  Program(Path folder, String name, String... arguments) throws IOException {
    this(folder, Map.of(), name, arguments);
  }

  Program(Path folder, Map<String, String> environment, String name, String... arguments)
      throws IOException {
    log = folder.resolve(name + ".log");
    ProcessBuilder command = command(name, arguments).redirectOutput(log.toFile());
    command.environment().putAll(environment);
    process = command.start();
  }

  /** Runs one that must succeed, and returns its output. */
  static String run(String input, String name, String... arguments)
      throws IOException, InterruptedException {
    Process process = command(name, arguments).start();
    try (var in = process.getOutputStream()) {
      in.write(input.getBytes(UTF_8));
    }
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  private static ProcessBuilder command(String name, String... arguments) {
    var command = new ProcessBuilder(Installed.program(name).toString()).redirectErrorStream(true);
    command.command().addAll(Arrays.asList(arguments));
    return command;
  }

  /** Its address, once it has logged its port as the pattern's group. */
  String url(String portPattern) throws IOException {
    return "http://127.0.0.1:%s/".formatted(awaitLog(portPattern).group(1));
  }

  /** The first match in its output. Fails at once if it ends without one. */
  MatchResult awaitLog(String regex) throws IOException {
    Pattern pattern = Pattern.compile(regex);
    Web.eventually(
        () -> {
          if (process.isAlive()) {
            assertThat(Files.readString(log)).containsPattern(pattern);
          }
        });
    String output = Files.readString(log);
    return pattern
        .matcher(output)
        .results()
        .findFirst()
        .orElseThrow(() -> new AssertionError("The program ended early: " + output));
  }

  @Override
  public void close() {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    children.forEach(ProcessHandle::destroyForcibly);
    // Their folder is deleted next. An orphan that nobody reaps stays "alive", but has no command.
    Web.eventually(() -> assertThat(children).allMatch(child -> child.info().command().isEmpty()));
  }
}
