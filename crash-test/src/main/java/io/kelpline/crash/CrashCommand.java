package io.kelpline.crash;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.kelpline.servers.SeaweedServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line of {@code dev/crash-test}. */
@Command(
    name = "dev/crash-test",
    sortOptions = false,
    showDefaultValues = true,
    description = "Kills and freezes a live pipeline, and checks that each row lands exactly once.")
public final class CrashCommand implements Callable<Integer> {
  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Decides the order of faults and writes.")
  long seed = 1;

  @Option(
      names = "--minutes",
      paramLabel = "M",
      description = "How long faults are begun; 0 for each once.")
  double minutes = 5;

  @Option(
      names = "--mode",
      paramLabel = "plain|transform|keys",
      description = "What the pipeline makes of the rows.")
  Mode mode = Mode.PLAIN;

  @Option(
      names = "--tables",
      paramLabel = "N",
      description = "More than one are loaded by one process, with tablePerFolder.")
  int tables = 1;

  @Option(
      names = "--table",
      paramLabel = "delta|iceberg|catalog",
      description = "The table's format: catalog is Iceberg in SeaweedFS's own catalog.")
  TableKind kind = TableKind.DELTA;

  @Option(names = "--table-on-filer", description = "Puts table and checkpoint on the filer too.")
  boolean tableOnFiler;

  @Option(
      names = "--source",
      description = "Runs two Spark queries with format(\"kelpline\") in place of a pipeline.")
  boolean source;

  @Option(names = "--sabotage", description = "Breaks de-duplication, so the run must fail.")
  boolean sabotage;

  @Option(
      names = "--only",
      paramLabel = "REGEX",
      description = "Only faults whose names contain a match.")
  Pattern only = Pattern.compile(".*");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this text.")
  boolean help;

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new CrashCommand())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .execute(args));
  }

  @Override
  public Integer call() throws Exception {
    if (source
        && (mode != Mode.PLAIN
            || kind != TableKind.DELTA
            || tables > 1
            || tableOnFiler
            || sabotage)) {
      throw new CommandLine.ParameterException(
          new CommandLine(this), "--source goes only with --seed, --minutes and --only.");
    }
    List<Fault> possible =
        source
            ? Fault.ofQueries()
            : Fault.all().stream().filter(fault -> fault.canComeIn(mode, kind)).toList();
    List<Fault> faults =
        possible.stream().filter(fault -> only.matcher(fault.toString()).find()).toList();
    if (faults.isEmpty() || minutes < 0 || tables < 1) {
      throw new CommandLine.ParameterException(
          new CommandLine(this),
          faults.isEmpty()
              ? "--only matches none of: " + possible.stream().distinct().toList()
              : "--minutes cannot be negative, nor --tables under 1.");
    }
    var plan =
        new Plan(
            seed,
            mode,
            kind,
            tables,
            Duration.ofSeconds(Math.round(minutes * 60)),
            faults,
            /* heavyFiles= */ true,
            // A sabotaged driver holds no file, so a scenario would only wait.
            sabotage || source
                ? List.of()
                : Arrays.stream(Scenario.values()).filter(mode::allows).toList(),
            tableOnFiler,
            sabotage);
    Path program =
        SeaweedServer.find()
            .orElseThrow(() -> new IllegalStateException("KELPLINE_WEED names no program"));
    Path folder = Files.createTempDirectory("kelpline-crash-");
    var report = new Report(System.err);
    report.note("logs and data are in %s, which stays if the run fails".formatted(folder));
    var filer = SeaweedServer.Settings.filerOnly();
    try (var weed =
        SeaweedServer.start(
            program,
            folder.resolve("seaweedfs"),
            kind == TableKind.CATALOG ? filer.withS3() : filer)) {
      report.print(
          System.out,
          plan,
          source
              ? new SourceRun(plan, weed, folder, report).perform()
              : new Run(plan, weed, folder, report).perform());
    }
    if (!report.problems().isEmpty()) {
      return 1;
    }
    MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    return 0;
  }
}
