package io.kelpline.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.kelpline.engine.spec.PipelineSpec;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * What each side's checkpoint holds for a file. Both would keep replaced files for ten more
 * minutes, longer than this runs, so both are told not to.
 */
final class StateBenchmark {
  private static final String BYTES = "checkpoint bytes a file";
  private static final int PATH_LENGTH = 100;
  private static final int FILES_PER_BATCH = 100;

  private StateBenchmark() {}

  static void run(Comparison run) throws Exception {
    int batches = run.sized(200, 1_000);
    int files = batches * FILES_PER_BATCH;
    String source = input(run.inputs(), files).toString();
    String scenario =
        "%s in %s batches".formatted(BacklogBenchmark.scenario(files), Chart.number(batches));
    run.trial(
        "4g",
        lab -> lab.record(Kelpline.NAME, scenario, BYTES, ours(lab, source) / (double) files));
    run.trial(
        "4g",
        lab -> {
          try (var peer = new FileSource(lab)) {
            Path home = lab.newFolder();
            peer.session().conf().set("spark.sql.streaming.fileSource.log.cleanupDelay", "0");
            var options = Map.of("maxFilesPerTrigger", Integer.toString(FILES_PER_BATCH));
            peer.once(source, home, options, BacklogBenchmark.rows(files));
            double bytes = (double) Lab.bytesIn(FileSource.checkpoint(home));
            lab.record(FileSource.TUNED, scenario, BYTES, bytes / files);
          }
        });
    run.target(Target.atMost(96, "our " + BYTES, run.value(Kelpline.NAME, scenario, BYTES)));
    double share = run.ratio(Kelpline.NAME, FileSource.TUNED, scenario, BYTES);
    run.target(Target.atMost(0.25, "our bytes over the file source's", share));
    run.chart(BYTES);
  }

  private static Path input(Inputs inputs, int files) throws IOException, InterruptedException {
    return inputs.folder(
        "uuid-" + files,
        folder -> {
          int used = inputs.path("uuid-" + files).toString().length() + "/.json".length() + 36;
          String prefix = "x".repeat(Math.max(0, PATH_LENGTH - used));
          for (int file = 0; file < files; file++) {
            Files.write(
                folder.resolve(prefix + UUID.randomUUID() + ".json"), Events.smallFile(file));
          }
        });
  }

  private static long ours(Lab lab, String source) throws Exception {
    Path table = lab.newFolder();
    PipelineSpec spec =
        Kelpline.spec(source, table, Kelpline.EAGER.with("checkpointGracePeriod", "0"));
    List<String> names = List.of(requireNonNull(new File(source).list()));
    try (var kelpline = new Kelpline();
        var driver = new Driver(kelpline, spec)) {
      for (List<String> batch : Lists.partition(names, FILES_PER_BATCH)) {
        driver.ingest(batch);
      }
    }
    Outputs.requireRows(BacklogBenchmark.rows(names.size()), Outputs.live(table));
    return Lab.bytesIn(Path.of(spec.checkpoint().path()));
  }
}
