package io.kelpline.benchmarks;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code dev/bench}. */
@Command(name = "dev/bench", description = "Measures Kelpline beside its peers.")
public final class Bench implements Callable<Integer> {
  private interface Benchmark {
    void run(Comparison run) throws Exception;
  }

  private static final Map<String, Benchmark> ALL = new LinkedHashMap<>();

  static {
    ALL.put("latency/folder", LatencyBenchmark::onAFolder);
    ALL.put("latency/million", LatencyBenchmark::afterAMillion);
    ALL.put("latency/filer", FilerBenchmark::latency);
    ALL.put("floor", FloorBenchmark::run);
    ALL.put("isolation/gzip", IsolationBenchmark::gzip);
    ALL.put("isolation/splittable", IsolationBenchmark::splittable);
    ALL.put("isolation/redelivery", IsolationBenchmark::redelivery);
    ALL.put("idle/folder", IdleBenchmark::onAFolder);
    ALL.put("idle/filer", IdleBenchmark::onAFiler);
    ALL.put("tables/folder", TablesBenchmark::onAFolder);
    ALL.put("tables/filer", TablesBenchmark::onAFiler);
    ALL.put("history", HistoryBenchmark::run);
    ALL.put("backlog", BacklogBenchmark::throughput);
    ALL.put("live-first", BacklogBenchmark::liveFirst);
    ALL.put("large/formats", LargeBenchmark::formats);
    ALL.put("large/5gb", LargeBenchmark::beyondTheHeap);
    for (Shape shape : Shape.values()) {
      ALL.put(
          (shape.isUsual() ? "duckdb/" : "shapes/") + shape,
          run -> DuckDbBenchmark.run(run, shape));
    }
    for (Export export : Export.values()) {
      ALL.put("exports/" + export, run -> ExportsBenchmark.run(run, export));
    }
    ALL.put("merge/rising", run -> MergeBenchmark.run(run, ChangeFiles.Keys.RISING));
    ALL.put("merge/uuid", run -> MergeBenchmark.run(run, ChangeFiles.Keys.UUIDS));
    ALL.put("transform/latency", TransformBenchmark::latency);
    ALL.put("transform/throughput", TransformBenchmark::throughput);
    ALL.put("source/latency", SourceBenchmark::latency);
    ALL.put("source/million", SourceBenchmark::afterAMillion);
    ALL.put("source/backlog", SourceBenchmark::backlog);
    ALL.put("source/large", SourceBenchmark::large);
    ALL.put("iceberg/latency", IcebergBenchmark::latency);
    ALL.put("iceberg/large", IcebergBenchmark::large);
    ALL.put("iceberg/upkeep", UpkeepBenchmark::onIceberg);
    ALL.put("start", StartBenchmark::run);
    ALL.put("commands", CommandsBenchmark::run);
    ALL.put("replace", ReplaceBenchmark::run);
    ALL.put("parts", PartsBenchmark::run);
    ALL.put("state", StateBenchmark::run);
    ALL.put("upkeep", UpkeepBenchmark::onDelta);
    ALL.put("notifier", NotifierBenchmark::run);
    ALL.put("filer", FilerBenchmark::throughput);
    ALL.put("compression", CompressionBenchmark::run);
  }

  @Parameters(
      paramLabel = "NAME",
      description = "A benchmark, or what precedes its /. Default: all.")
  private List<String> names = new ArrayList<>();

  @Option(names = "--quick", description = "Smaller sizes: each takes under five minutes.")
  private boolean quick;

  @Option(
      names = "--work",
      required = true,
      description = "Holds the inputs, which later runs reuse.")
  private Path work = Path.of("");

  @Option(names = "--out", required = true, description = "Gets the JSON and the charts.")
  private Path out = Path.of("");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this.")
  boolean help;

  public static void main(String[] args) {
    System.exit(new CommandLine(new Bench()).setOverwrittenOptionsAllowed(true).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    Set<String> chosen = new LinkedHashSet<>(names.isEmpty() ? ALL.keySet() : Set.of());
    for (String name : names) {
      List<String> matches =
          ALL.keySet().stream().filter(known -> (known + "/").startsWith(name + "/")).toList();
      if (matches.isEmpty()) {
        System.err.printf("There is no benchmark %s. Choose from %s.%n", name, ALL.keySet());
        return 2;
      }
      chosen.addAll(matches);
    }
    Path folder = Files.createDirectories(work).toRealPath();
    for (String name : chosen) {
      var run = new Comparison(name, quick ? Comparison.Size.QUICK : Comparison.Size.FULL, folder);
      requireNonNull(ALL.get(name)).run(run);
      run.report(out, System.out);
    }
    return 0;
  }
}
