package io.kelpline.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.kelpline.core.options.Options;
import io.kelpline.engine.spec.PipelineSpec;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** What each side's checkpoint holds for a file, under like rules for what it has replaced. */
final class StateBenchmark {
  private static final String BYTES = "checkpoint bytes a file";
  private static final int PATH_LENGTH = 100;
  private static final int FILES_PER_BATCH = 100;

  private static final String BY_DEFAULT = "our default";

  // Ten minutes are the file source's default.
  private static final ImmutableMap<String, String> RETENTIONS =
      ImmutableMap.of(BY_DEFAULT, "", "nothing is kept", "0", "ten minutes are kept", "10m");

  private StateBenchmark() {}

  static void run(Comparison run) throws Exception {
    int batches = run.sized(200, 1_000);
    int files = batches * FILES_PER_BATCH;
    String source = input(run.inputs(), files).toString();
    run.note(
        "%s in %s batches.".formatted(BacklogBenchmark.scenario(files), Chart.number(batches)));
    for (Map.Entry<String, String> retention : RETENTIONS.entrySet()) {
      String scenario = retention.getKey();
      String delay = retention.getValue();
      Options ours =
          delay.isEmpty() ? Kelpline.EAGER : Kelpline.EAGER.with("checkpointGracePeriod", delay);
      run.trial(
          "4g",
          lab ->
              lab.record(Kelpline.NAME, scenario, BYTES, ours(lab, source, ours) / (double) files));
      if (!delay.isEmpty()) {
        run.trial(
            "4g",
            lab ->
                lab.record(
                    FileSource.TUNED,
                    scenario,
                    BYTES,
                    theirs(lab, source, delay, files) / (double) files));
        double share = run.ratio(Kelpline.NAME, FileSource.TUNED, scenario, BYTES);
        run.target(Target.atMost(0.25, "our bytes over the file source's, " + scenario, share));
      }
    }
    run.target(
        Target.atMost(
            100, "our " + BYTES + " by default", run.value(Kelpline.NAME, BY_DEFAULT, BYTES)));
    run.chart(BYTES);
  }

  private static long theirs(Lab lab, String source, String delay, int files) throws Exception {
    try (var peer = new FileSource(lab)) {
      Path home = lab.newFolder();
      peer.session().conf().set("spark.sql.streaming.fileSource.log.cleanupDelay", delay);
      if (delay.equals("0")) {
        // Or it keeps ten copies of its whole log, where Kelpline keeps two snapshots.
        peer.session().conf().set("spark.sql.streaming.minBatchesToRetain", "2");
      }
      var options = Map.of("maxFilesPerTrigger", Integer.toString(FILES_PER_BATCH));
      peer.once(source, home, options, BacklogBenchmark.rows(files));
      return Lab.bytesIn(FileSource.checkpoint(home));
    }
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

  private static long ours(Lab lab, String source, Options options) throws Exception {
    Path table = lab.newFolder();
    PipelineSpec spec = Kelpline.spec(source, table, options);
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
