package io.kelpline.crash;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.kelpline.servers.SeaweedServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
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

  @Option(names = "--table-on-filer", description = "Puts table and checkpoint on the filer too.")
  boolean tableOnFiler;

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
    System.exit(new CommandLine(new CrashCommand()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    List<Fault> faults =
        Fault.all().stream().filter(fault -> only.matcher(fault.toString()).find()).toList();
    if (faults.isEmpty() || minutes < 0) {
      throw new CommandLine.ParameterException(
          new CommandLine(this),
          faults.isEmpty()
              ? "--only matches none of: " + Fault.all().stream().distinct().toList()
              : "--minutes cannot be negative.");
    }
    var plan =
        new Plan(
            seed,
            Duration.ofSeconds(Math.round(minutes * 60)),
            faults,
            /* heavyFiles= */ true,
            // A sabotaged driver holds no file, so a scenario would only wait.
            sabotage ? List.of() : List.of(Scenario.values()),
            tableOnFiler,
            sabotage);
    Path program =
        SeaweedServer.find()
            .orElseThrow(() -> new IllegalStateException("KELPLINE_WEED names no program"));
    Path folder = Files.createTempDirectory("kelpline-crash-");
    var report = new Report(System.err);
    report.note("logs and data are in %s, which stays if the run fails".formatted(folder));
    try (var weed = SeaweedServer.start(program, folder.resolve("seaweedfs"))) {
      report.print(System.out, plan, new Run(plan, weed, folder, report).perform());
    }
    if (!report.problems().isEmpty()) {
      return 1;
    }
    MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    return 0;
  }
}
