package io.kelpline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.awaitility.core.ThrowingRunnable;

/** Runs commands as a user would: in this JVM, which is quick, or as a process of their own. */
public final class Cli {
  private static final ObjectMapper JSON = new ObjectMapper();
  static final Path CHECKOUT = Path.of(System.getProperty("kelpline.checkout"));

  public record Result(int exit, String out, String err) {
    public List<JsonNode> json() {
      assertThat(exit).as(err).isIn(0, 3);
      return out.lines().map(Cli::parse).toList();
    }

    /** One field of each JSON line. */
    public List<String> field(String name) {
      return json().stream().map(line -> line.get(name).asText()).toList();
    }
  }

  private Cli() {}

  public static Result run(Object... words) {
    var out = new StringWriter();
    var err = new StringWriter();
    int exit =
        Main.run(
            new PrintWriter(out), new PrintWriter(err, true), text(words).toArray(String[]::new));
    return new Result(exit, out.toString(), err.toString());
  }

  /** Runs a {@code kelpline} command line with the words that a real shell makes of it. */
  public static Result paste(String line) throws IOException, InterruptedException {
    Process shell =
        new ProcessBuilder("bash", "-c", "kelpline() { printf '%s\\0' \"$@\"; }\n" + line).start();
    String words = new String(shell.getInputStream().readAllBytes(), UTF_8);
    assertThat(shell.waitFor()).as(line).isZero();
    return run(Splitter.on('\0').omitEmptyStrings().splitToList(words).toArray());
  }

  private static List<String> text(Object... words) {
    return Arrays.stream(words).map(String::valueOf).toList();
  }

  static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A command in its own JVM, with its own temporary folder. Its output goes to one file. */
  public static final class Child implements AutoCloseable {
    public final Process process;
    final Path temporary;
    private final Path log;

    public Child(Path folder, Predicate<String> classpath, Object... words) throws IOException {
      this(new ProcessBuilder(), folder, classpath, Main.class, words);
    }

    /** Another main class, in a new working folder. */
    static Child inEmptyFolder(Path folder, Class<?> main, Object... words) throws IOException {
      var builder =
          new ProcessBuilder().directory(Files.createTempDirectory(folder, "work").toFile());
      return new Child(builder, folder, jar -> true, main, words);
    }

    private Child(
        ProcessBuilder builder,
        Path folder,
        Predicate<String> classpath,
        Class<?> main,
        Object... words)
        throws IOException {
      temporary = Files.createTempDirectory(folder, "tmp");
      log = Files.createTempFile(folder, "output", ".log");
      List<String> command =
          new ArrayList<>(
              List.of(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "@" + CHECKOUT.resolve("cli/src/main/conf/jvm.options"),
                  "-XX:TieredStopAtLevel=1",
                  "-XX:+UnlockDiagnosticVMOptions",
                  "-XX:-BytecodeVerificationRemote",
                  "-XX:+UseSerialGC",
                  "-Xmx1g",
                  "-Djava.io.tmpdir=" + temporary,
                  "-cp",
                  Splitter.on(':')
                      .splitToStream(System.getProperty("java.class.path"))
                      .filter(classpath)
                      .collect(Collectors.joining(":")),
                  main.getName()));
      command.addAll(text(words));
      process =
          builder.command(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    }

    String output() throws IOException {
      return Files.readString(log);
    }

    /** The address that it logs when it has started with {@code --http 127.0.0.1:0}. */
    public String url() throws IOException {
      Pattern address = Pattern.compile("http://127\\.0\\.0\\.1:\\d+/");
      eventually(() -> assertThat(output()).containsPattern(address));
      return address.matcher(output()).results().findFirst().orElseThrow().group();
    }

    String get(String path) throws IOException {
      try (InputStream in = URI.create(url() + path).toURL().openStream()) {
        return new String(in.readAllBytes(), UTF_8);
      }
    }

    public double metric(String series) throws IOException {
      return get("metrics")
          .lines()
          .filter(line -> line.startsWith(series))
          .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
          .sum();
    }

    /** Sends SIGTERM, and returns the exit code. */
    public int terminate() throws InterruptedException {
      process.destroy();
      return process.waitFor();
    }

    /** Sends SIGKILL. */
    @Override
    public void close() {
      process.destroyForcibly().onExit().join();
    }
  }

  static void eventually(ThrowingRunnable assertion) {
    await()
        .pollInterval(Duration.ofMillis(50))
        .atMost(Duration.ofMinutes(2))
        .ignoreExceptionsInstanceOf(IOException.class)
        .untilAsserted(assertion);
  }
}
