package io.kelpline.crash;

import static java.util.Objects.requireNonNullElse;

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
import org.jspecify.annotations.Nullable;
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
      description = "How long faults are begun; 0 for each once. 5 unless --faults is given.")
  @Nullable Double minutes;

  @Option(names = "--faults", paramLabel = "N", description = "Begins no more once N have struck.")
  @Nullable Integer mostFaults;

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
      names = "--filers",
      paramLabel = "N",
      description = "More than one are each a process, and are struck in turn.")
  int filers = 1;

  @Option(
      names = "--clean",
      paramLabel = "off|delete|move",
      description = "The pipeline's cleanSource.")
  Cleaning cleaning = Cleaning.OFF;

  @Option(names = "--upgrade", description = "Begins with release 0.1.0, and upgrades under load.")
  boolean upgrade;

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

  Plan plan() {
    var deployment = new Deployment(filers, cleaning, upgrade);
    Extent extent = extent();
    boolean isOnePlainTable =
        mode == Mode.PLAIN && kind == TableKind.DELTA && tables == 1 && !sabotage;
    require(tables > 0 && filers > 0, "--tables and --filers must be at least 1.");
    require(
        !source || (isOnePlainTable && !tableOnFiler && deployment.equals(Deployment.USUAL)),
        "--source goes only with --seed, --minutes, --faults and --only.");
    require(
        !upgrade || (isOnePlainTable && !extent.isOneDeal()),
        "--upgrade goes with none of --mode, --table, --tables, --sabotage and --minutes 0.");
    require(
        filers == 1 || !cleaning.isOn(),
        "--clean needs one filer: with several, one that restarts brings removed files back.");
    // A sabotaged driver holds no file, so a scenario would only wait.
    List<Scenario> scenarios =
        Arrays.stream(Scenario.values())
            .filter(each -> !sabotage && !source && mode.allows(each) && deployment.allows(each))
            .toList();
    List<Fault> possible =
        source
            ? Fault.ofQueries()
            : Fault.all(deployment).stream()
                .filter(fault -> fault.canComeIn(scenarios, kind, cleaning))
                .toList();
    List<Fault> faults =
        possible.stream().filter(fault -> only.matcher(fault.toString()).find()).toList();
    require(!faults.isEmpty(), "--only matches none of: " + possible.stream().distinct().toList());
    require(
        !upgrade
            || faults.stream()
                .map(Fault::part)
                .toList()
                .containsAll(List.of(Fault.Part.NOTIFIER, Fault.Part.DRIVER)),
        "--upgrade replaces notifier and driver at a fault, so --only must leave each of them one.");
    return new Plan(
        seed,
        mode,
        kind,
        tables,
        deployment,
        extent,
        faults,
        /* heavyFiles= */ true,
        scenarios,
        tableOnFiler,
        sabotage);
  }

  private Extent extent() {
    double limit = requireNonNullElse(minutes, mostFaults == null ? 5.0 : 0.0);
    require(
        limit >= 0 && (mostFaults == null || mostFaults > 0),
        "--minutes cannot be negative, nor --faults under 1.");
    return new Extent(
        Duration.ofSeconds(Math.round(limit * 60)), requireNonNullElse(mostFaults, 0));
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new CommandLine.ParameterException(new CommandLine(new CrashCommand()), otherwise);
    }
  }

  @Override
  public Integer call() throws Exception {
    Plan plan = plan();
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
                kind == TableKind.CATALOG ? filer.withS3() : filer);
        var rig = new Rig(plan, weed, folder, report)) {
      report.print(
          System.out, plan, source ? new SourceRun(rig).perform() : new Run(rig).perform());
    }
    if (!report.problems().isEmpty()) {
      return 1;
    }
    MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    return 0;
  }
}
