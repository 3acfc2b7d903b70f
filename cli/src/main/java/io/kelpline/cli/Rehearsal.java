package io.kelpline.cli;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.kelpline.cli.process.Exit;
import io.kelpline.cli.service.Service;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.notifier.Topic;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Goes through the everyday commands in an empty folder, so that the JVM can archive the classes
 * that they load. See {@code bin/kelpline-prepare}.
 */
public final class Rehearsal {
  private static final String JSON =
      "{\"id\":1,\"at\":\"2026-01-01\",\"tags\":[\"a\"],\"price\":1.5}\n";
  private static final String CSV = "id,at,name\n1,2026-01-01,a\n";

  private final Path folder;

  private Rehearsal(Path folder) {
    this.folder = folder;
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    var rehearsal = new Rehearsal(Path.of(args[0]));
    rehearsal.loadAndQuery("json", JSON, "delta");
    rehearsal.loadAndQuery("csv", CSV, "iceberg");
    rehearsal.follow();
    System.exit(Exit.DONE);
  }

  private void loadAndQuery(String format, String rows, String tableFormat) throws IOException {
    Path source = Files.createDirectory(folder.resolve(format));
    String table = folder.resolve(tableFormat).toString();
    for (int file = 0; file < 2; file++) {
      Files.writeString(source.resolve(file + "." + format), rows.replace("1,", file + ","));
      run(
          "run",
          source.toString(),
          table,
          "--once",
          "-o",
          "quietPeriod=0",
          "-o",
          "tableFormat=" + tableFormat);
    }
    run("status", table);
    run("files", table);
    run("audit", table);
    run("sql", table, "SELECT at, count(*) FROM t WHERE id >= 0 GROUP BY at ORDER BY at LIMIT 9");
    run("sql", table, "DELETE FROM t WHERE id = 0");
  }

  private static void run(String... args) {
    int code =
        Main.run(
            new PrintWriter(Writer.nullWriter()), new PrintWriter(System.err, true, UTF_8), args);
    checkState(code == Exit.DONE, "kelpline %s ended with %s", args[0], code);
  }

  private void follow() throws IOException, InterruptedException {
    Path source = Files.createDirectory(folder.resolve("live"));
    Location table = Location.parse("TABLE", folder.resolve("followed").toString());
    Options options = Options.of(Map.of("quietPeriod", "0", "minCommitInterval", "0"));
    var spec =
        new PipelineSpec(
            Location.parseSource(source.toString()),
            table,
            PipelineSpec.defaultCheckpoint(table),
            options);
    var landed = new Semaphore(0);
    try (var service =
        new Service(
            spec, Service.Parts.JOB_AND_NOTIFIER, (files, at) -> landed.release(files.size()))) {
      var ended =
          service.start(Optional.empty(), servers -> new Topic(servers, "rehearsal", options));
      // A scan lands the first files, and the topic is read only some seconds later.
      boolean isUp = false;
      for (int file = 0; !isUp && !ended.isDone(); file++) {
        isUp = service.waitingFor().isEmpty();
        Files.writeString(source.resolve(file + ".json"), JSON.replace("1,", file + ","));
        checkState(file < 1_000 && landed.tryAcquire(5, TimeUnit.MINUTES), "The files do not land");
        Thread.sleep(200);
      }
    }
  }
}
