package io.kelpline.crash;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A small JVM on this one's classpath, which cannot outlive this one. */
final class Jvm implements AutoCloseable {
  // Its input ends when this JVM does, also by kill -9. Nothing else would end a frozen process.
  private static final String GUARD = "trap '' HUP INT TERM; read -r line; kill -9 \"$0\"";

  private final Instant startedAt = Instant.now();
  private final Path log;
  private final Process process;

  /**
   * Starts it.
   *
   * @param words flags for the JVM, the main class, then its arguments
   */
  Jvm(Path log, Path temporary, List<String> words) throws IOException {
    this(log, temporary, System.getProperty("java.class.path"), Map.of(), withClassArchive(words));
  }

  /** This JVM's archive, if it has one, fits its class path, and shortens every start. */
  private static List<String> withClassArchive(List<String> words) {
    return Stream.concat(
            ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(flag -> flag.matches("-XX:SharedArchiveFile=.*|-Xlog:cds.*")),
            words.stream())
        .toList();
  }

  /** On a class path of its own. */
  Jvm(
      Path log,
      Path temporary,
      String classPath,
      Map<String, String> environment,
      List<String> words)
      throws IOException {
    this.log = log;
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@"
                    + Path.of(
                        System.getProperty("kelpline.checkout"), "cli/src/main/conf/jvm.options"),
                // Most of these live for seconds, so all that counts is how soon they start.
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:-BytecodeVerificationRemote",
                "-XX:-UsePerfData",
                "-Xmx1g",
                "-Djava.io.tmpdir=" + Files.createDirectories(temporary),
                "-cp",
                classPath));
    command.addAll(words);
    var builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    builder.environment().put("LC_ALL", "C.UTF-8");
    builder.environment().putAll(environment);
    process = builder.start();
    Process guard = new ProcessBuilder("sh", "-c", GUARD, String.valueOf(process.pid())).start();
    // Once the process is gone, its id may be given to another.
    var unused = process.onExit().thenRun(guard::destroyForcibly);
  }

  /** Sends STOP or CONT, which Java cannot. */
  static void signal(String name, long pid) throws IOException, InterruptedException {
    if (new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid).start().waitFor() != 0) {
      throw new IOException("cannot send SIG%s to process %d".formatted(name, pid));
    }
  }

  static void freezeFor(long millis, long pid) throws IOException, InterruptedException {
    signal("STOP", pid);
    try {
      Thread.sleep(millis);
    } finally {
      signal("CONT", pid);
    }
  }

  /** False if it has ended. */
  boolean freeze() throws IOException, InterruptedException {
    try {
      if (isAlive()) {
        signal("STOP", process.pid());
      }
    } catch (IOException e) {
      if (!process.waitFor(1, java.util.concurrent.TimeUnit.SECONDS)) {
        throw e;
      }
    }
    return isAlive();
  }

  void wake() throws IOException, InterruptedException {
    if (isAlive()) {
      signal("CONT", process.pid());
    }
  }

  boolean isAlive() {
    return process.isAlive();
  }

  /** The processes that it has started. */
  Stream<ProcessHandle> children() {
    return process.children();
  }

  long pid() {
    return process.pid();
  }

  int exitCode() {
    return process.exitValue();
  }

  Instant startedAt() {
    return startedAt;
  }

  boolean hasSaid(String text) throws IOException {
    return output().contains(text);
  }

  /** How it ended, for a report. */
  String lastWords() throws IOException {
    String last = output().lines().reduce("", (earlier, later) -> later);
    return "%s, exit %d: %s".formatted(log.getFileName(), exitCode(), last);
  }

  private String output() throws IOException {
    return new String(Files.readAllBytes(log), UTF_8);
  }

  /** As {@code kill -9}; returns once the process is gone. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
