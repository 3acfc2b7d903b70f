package io.kelpline.benchmarks;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Path;
import java.util.concurrent.Callable;

/** One large file of a {@link Shape}, beside DuckDB if that can read it. */
final class DuckDbBenchmark {
  private static final String WRITTEN = "MB written";
  private static final String ROW_RATE = "rows/s";
  private static final int WARM_UP_LOADS = 2;

  /** Loads a folder into a new table, and returns the seconds that it took. */
  private interface Loader {
    double load(Path folder, Path table) throws Exception;
  }

  private DuckDbBenchmark() {}

  static void run(Comparison run, Shape shape) throws Exception {
    int rows = run.sized(shape.rows() / 4, shape.rows());
    String reader = shape.duckDbReader();
    run.trial(
        LargeBenchmark.HEAP,
        lab -> {
          try (var duckDb = new DuckDb(lab)) {
            shape.makeInput(lab, duckDb, rows);
            if (reader != null) {
              measure(
                  lab,
                  DuckDb.NAME,
                  shape,
                  rows,
                  (from, to) -> duckDb.load(reader, shape.partitionBy(), from, to));
            }
          }
        });
    run.trial(
        LargeBenchmark.HEAP,
        lab -> {
          try (var kelpline = new Kelpline()) {
            Path table =
                measure(
                    lab,
                    Kelpline.NAME,
                    shape,
                    rows,
                    (from, to) ->
                        kelpline
                            .once(Kelpline.spec(from.toString(), to, shape.options()), rows)
                            .seconds());
            Outputs.requireNothingRescued(Outputs.live(table));
          }
        });
    double megabytes = Lab.bytesIn(shape.input(run.inputs(), rows)) / 1e6;
    run.note(
        "%s has %s rows in %s MB."
            .formatted(shape.file(), Chart.number(rows), Chart.number(megabytes)));
    if (reader != null) {
      double lead = run.ratio(Kelpline.NAME, DuckDb.NAME, shape.file(), LargeBenchmark.RATE);
      run.target(Target.atLeast(1, "our MB/s over DuckDB's", lead));
    }
    run.chart(LargeBenchmark.RATE, WRITTEN);
  }

  /** Gives the last table. */
  @CanIgnoreReturnValue
  private static Path measure(Lab lab, String side, Shape shape, int rows, Loader loader)
      throws Exception {
    Path folder = shape.input(lab.inputs(), rows);
    Path table = lab.newFolder().resolve("table");
    Callable<Double> load =
        () -> {
          Lab.delete(table);
          return loader.load(folder, table);
        };
    for (int i = 0; i < WARM_UP_LOADS; i++) {
      var unused = load.call();
    }
    double seconds = Lab.medianOfThree(load);
    Outputs.requireRows(
        rows, side.equals(Kelpline.NAME) ? Outputs.live(table) : Outputs.plain(table));
    lab.record(side, shape.file(), LargeBenchmark.RATE, Lab.bytesIn(folder) / 1e6 / seconds);
    lab.record(side, shape.file(), ROW_RATE, rows / seconds);
    lab.record(side, shape.file(), WRITTEN, Lab.bytesIn(table) / 1e6);
    return table;
  }
}
