package io.kelpline.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** One {@code weed} process, which cannot outlive this JVM. */
final class WeedProcess {
  private static final Duration START_LIMIT = Duration.ofMinutes(2);

  // Its input ends when this JVM does, also by kill -9, which no shutdown hook sees.
  private static final String GUARD = "trap '' HUP INT TERM; read -r line; kill -9 \"$0\"";

  private final Process weed;
  private final Process guard;

  private WeedProcess(Process weed, Process guard) {
    this.weed = weed;
    this.guard = guard;
  }

  /**
   * Runs the command in a folder, where it writes {@code weed.log}, and waits until it is ready.
   */
  static WeedProcess start(
      List<String> command, Map<String, String> environment, Path folder, BooleanSupplier ready)
      throws IOException {
    Path log = folder.resolve("weed.log");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    // The user's own cloud credentials and SeaweedFS settings are not for this server.
    builder.environment().keySet().removeIf(name -> name.matches("(AWS|WEED)_.*"));
    builder.environment().putAll(environment);
    Process weed = builder.start();
    try {
      Process guard = new ProcessBuilder("sh", "-c", GUARD, String.valueOf(weed.pid())).start();
      // Once the process is gone, its id may be given to another.
      var unused = weed.onExit().thenRun(guard::destroyForcibly);
      awaitReady(weed, ready, log);
      return new WeedProcess(weed, guard);
    } catch (IOException | RuntimeException e) {
      weed.destroyForcibly().onExit().join();
      throw e;
    }
  }

  private static void awaitReady(Process weed, BooleanSupplier ready, Path log) throws IOException {
    long deadline = System.nanoTime() + START_LIMIT.toNanos();
    try {
      while (!ready.getAsBoolean()) {
        if (weed.waitFor(100, TimeUnit.MILLISECONDS) || System.nanoTime() - deadline > 0) {
          String last =
              new String(Files.readAllBytes(log), UTF_8).lines().reduce("", (a, b) -> b).strip();
          throw new IOException("SeaweedFS did not start; %s ends with: %s".formatted(log, last));
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("stopped while SeaweedFS was starting");
    }
  }

  long pid() {
    return weed.pid();
  }

  /** Sends a signal that Java cannot, such as STOP or CONT. */
  void signal(String name) throws IOException {
    String command = "kill -%s %d".formatted(name, weed.pid());
    if (!weed.isAlive()
        || new ProcessBuilder("sh", "-c", command).start().onExit().join().exitValue() != 0) {
      throw new IOException("SeaweedFS is not running, so it cannot take SIG" + name);
    }
  }

  void kill() {
    weed.destroyForcibly().onExit().join();
    guard.destroyForcibly();
  }
}
