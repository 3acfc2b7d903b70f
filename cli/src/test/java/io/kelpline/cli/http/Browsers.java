package io.kelpline.cli.http;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.kelpline.testkit.Installed;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;

/** Chromium and Firefox, side by side. They are slow to start, so a JVM's tests share one pair. */
final class Browsers {
  interface Step {
    void in(Browser browser) throws Exception;
  }

  private static Browsers shared;

  private final List<Browser> browsers = new CopyOnWriteArrayList<>();

  private Browsers() {}

  /** Starts them on first use. They end with the JVM. */
  static synchronized Browsers shared() throws IOException, InterruptedException {
    if (shared == null) {
      // Only the test's own thread can skip it.
      List.of("chromium", "chromedriver", "firefox-esr", "geckodriver").forEach(Installed::program);
      Path folder = Files.createTempDirectory("browsers");
      var pair = new Browsers();
      Runtime.getRuntime().addShutdownHook(new Thread(() -> pair.end(folder)));
      inParallel(
          Map.of(
              "Chromium", () -> pair.browsers.add(Browser.chromium(folder)),
              "Firefox", () -> pair.browsers.add(Browser.firefox(folder))));
      shared = pair;
    }
    return shared;
  }

  /** Runs the step in both at once, and waits for both. A failure names its browser. */
  void each(Step step) throws InterruptedException {
    inParallel(
        browsers.stream().collect(Collectors.toMap(Browser::toString, one -> task(step, one))));
  }

  void open(String url) throws InterruptedException {
    each(browser -> browser.open(url));
  }

  /** Gives each a fresh blank tab, so that no page polls on or leaves state for the next test. */
  void reset() throws InterruptedException {
    each(Browser::reset);
  }

  private static Callable<?> task(Step step, Browser browser) {
    return () -> {
      step.in(browser);
      return null;
    };
  }

  private static void inParallel(Map<String, Callable<?>> tasksByBrowser)
      throws InterruptedException {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      Map<String, Future<?>> running = new TreeMap<>();
      tasksByBrowser.forEach((name, task) -> running.put(name, threads.submit(task)));
      List<AssertionError> failures = new ArrayList<>();
      for (var task : running.entrySet()) {
        try {
          task.getValue().get();
        } catch (ExecutionException e) {
          failures.add(
              new AssertionError("In " + task.getKey() + ": " + e.getCause(), e.getCause()));
        }
      }
      if (!failures.isEmpty()) {
        AssertionError first = failures.remove(0);
        failures.forEach(first::addSuppressed);
        throw first;
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private void end(Path folder) {
    browsers.forEach(Browser::close);
    try {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
