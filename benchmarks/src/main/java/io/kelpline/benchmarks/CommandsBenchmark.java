package io.kelpline.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;

/**
 * Each command from its launch to its end, and the dashboard's search, on a small and a large
 * table.
 */
final class CommandsBenchmark {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String SECONDS = "seconds";

  private final Lab lab;
  private final int files;
  private final String source;
  private final String table;
  private final String last;

  private CommandsBenchmark(Lab lab, int files) throws IOException, InterruptedException {
    this.lab = lab;
    this.files = files;
    source = lab.inputs().smallFiles(files).toString();
    table = lab.newFolder().resolve("table").toString();
    last = Inputs.smallFileName(files - 1);
  }

  static void run(Comparison run) throws Exception {
    for (int files : List.of(10, run.sized(20_000, 100_000))) {
      run.trial("256m", lab -> new CommandsBenchmark(lab, files).measure());
    }
    run.chart(SECONDS);
  }

  private void measure() throws Exception {
    String[] load = {"run", source, table, "--once", "-o", "quietPeriod=0"};
    time("run --once", "rows", load);
    time("run --once, with nothing new", "", load);
    time("check", "customer", "check", source, table);
    time("status", "loaded", "status", table);
    time("files", last, "files", table);
    time("files --path", last, "files", table, "--path", last);
    time("audit", "", "audit", table);
    time(
        "sql",
        "rows " + BacklogBenchmark.rows(files),
        "sql",
        table,
        "SELECT concat('rows ', count(note)) FROM t");
    time(
        "sql, with a DELETE",
        "",
        "sql",
        table,
        "DELETE FROM t WHERE _file_path LIKE '%" + last + "'");
    time("retry", "", "retry", table);
    time("reload", "", "reload", table, "--path", last, "-o", "encoding=UTF-8");
    time("unload", "", "unload", table, "--path", Inputs.smallFileName(0));
    time("retype", "", "retype", table, "amount DECIMAL(12,2)");
    Outputs.requireRows(BacklogBenchmark.rows(files - 1), Outputs.live(Path.of(table)));
    timeSearches();
  }

  private void time(String what, String expected, String... arguments)
      throws IOException, InterruptedException {
    record(what, Launcher.ofThisCheckout().seconds(List.of(arguments), expected));
  }

  private void record(String what, double seconds) {
    lab.record(BacklogBenchmark.scenario(files), what, SECONDS, seconds);
  }

  private void timeSearches() throws Exception {
    int port;
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    try (var process = new RunProcess(source, Path.of(table), port, "")) {
      Lab.await("the dashboard", () -> process.isRunning() && answers(port));
      record("a search for a path", Lab.medianOfThree(() -> search(port, source + "/" + last)));
      record(
          "a search for part of a name", Lab.medianOfThree(() -> search(port, last.substring(3))));
    }
  }

  private boolean answers(int port) {
    try {
      return search(port, last) > 0;
    } catch (IOException notYet) {
      return false;
    }
  }

  /** The seconds until the page has all of its answer. */
  private static double search(int port, String text) throws IOException {
    long start = System.nanoTime();
    int found = 0;
    for (String after = ""; after != null; ) {
      URI address =
          URI.create(
              "http://127.0.0.1:%d/api/search?q=%s&after=%s"
                  .formatted(port, escaped(text), escaped(after)));
      try (var in = address.toURL().openStream()) {
        JsonNode answer = JSON.readTree(in);
        found += answer.path("files").size();
        after = answer.path("next").textValue();
      }
    }
    checkState(found > 0, "The search did not find %s", text);
    return Lab.secondsSince(start);
  }

  private static String escaped(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8);
  }
}
