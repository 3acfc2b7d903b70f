package io.kelpline.shipping;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The processes of one test. They end with it, and a failure shows the end of their logs. */
final class Processes implements AfterEachCallback {
  private static final Duration PATIENCE = Duration.ofMinutes(4);

  record Child(String name, Process process, Path out, Path err) {
    int exitCode() throws InterruptedException {
      assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))
          .as("%s ends", name)
          .isTrue();
      return process.exitValue();
    }

    /** The standard output of a run that succeeds. */
    String output() throws IOException, InterruptedException {
      assertThat(exitCode()).as("the exit code of %s", name).isZero();
      return Files.readString(out);
    }

    /** The standard error of a run that fails. */
    String refusal() throws IOException, InterruptedException {
      assertThat(exitCode()).as("the exit code of %s", name).isNotZero();
      return log();
    }

    String log() throws IOException {
      return Files.readString(err);
    }

    void assertAlive() {
      assertThat(process.isAlive()).as("%s is running", name).isTrue();
    }
  }

  private final Supplier<Path> folder;
  private final List<Child> children = new CopyOnWriteArrayList<>();

  /** JUnit gives a test its temporary folder only after it has made the extensions. */
  Processes(Supplier<Path> folder) {
    this.folder = folder;
  }

  /** Waits long enough for cold JVMs on busy cores. */
  static ConditionFactory await(String claim) {
    return Awaitility.await(claim).atMost(PATIENCE).dontCatchUncaughtExceptions();
  }

  /**
   * Starts it in an empty folder outside the checkout, which is also its temporary folder unless it
   * is given one.
   */
  Child start(String name, Map<String, String> environment, List<?> command) throws IOException {
    Path home = Files.createTempDirectory(folder.get(), name).toRealPath();
    assertThat(home.startsWith(Distribution.CHECKOUT.toRealPath()))
        .as("%s is inside the checkout", home)
        .isFalse();
    Path out = Path.of(home + ".out");
    Path err = Path.of(home + ".err");
    var builder =
        new ProcessBuilder(command.stream().map(Object::toString).toList())
            .directory(home.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    Map<String, String> variables = builder.environment();
    // The developer's settings, and those that stand in for a pod's, would hide a missing one.
    variables.keySet().removeIf(variable -> variable.matches("(KELPLINE|WEED)_.*"));
    // Or a launcher would go on to make one beside the next test.
    variables.put("KELPLINE_CLASS_ARCHIVE", "off");
    variables.put("TMPDIR", home.toString());
    variables.putAll(environment);
    var child = new Child(name, builder.start(), out, err);
    children.add(child);
    return child;
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    for (Child child : children) {
      List<ProcessHandle> descendants = child.process().descendants().toList();
      child.process().destroyForcibly().onExit().join();
      descendants.forEach(ProcessHandle::destroyForcibly);
      // Their folder is deleted next. An orphan that nobody reaps stays alive, but has no command.
      await("the children of " + child.name() + " end")
          .pollDelay(Duration.ZERO)
          .until(() -> descendants.stream().allMatch(each -> each.info().command().isEmpty()));
    }
    if (context.getExecutionException().isPresent()) {
      for (Child child : children) {
        List<String> lines = child.log().lines().filter(line -> !line.startsWith("\t")).toList();
        System.err.println("--- " + child.name());
        lines.stream().skip(Math.max(0, lines.size() - 25)).forEach(System.err::println);
      }
    }
  }
}
