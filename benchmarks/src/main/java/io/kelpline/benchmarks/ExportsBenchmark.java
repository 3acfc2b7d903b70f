package io.kelpline.benchmarks;

import java.io.Serializable;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.commons.lang3.function.FailableBiConsumer;

/** One kind of file beside its fastest peer: a large one at two sizes, and many small ones. */
final class ExportsBenchmark {
  private static final String ROW_RATE = "rows/s";
  private static final String LIVE_HEAP = "peak live heap MB";
  private static final int WARM_UP_LOADS = 3;

  /** What one load reads. */
  private record Shape(int files, int rowsEach) implements Serializable {
    long rows() {
      return (long) files * rowsEach;
    }

    String scenario() {
      return files == 1 ? Chart.number(rowsEach) + " rows" : BacklogBenchmark.scenario(files);
    }

    String measure() {
      return files == 1 ? ROW_RATE : BacklogBenchmark.RATE;
    }

    double rate(double seconds) {
      return (files == 1 ? rowsEach : files) / seconds;
    }
  }

  private record Sizes(Shape tenth, Shape whole, Shape small) implements Serializable {}

  /** A load's time, and the data files that it wrote. */
  private record Loaded(double seconds, List<Path> dataFiles) {}

  private interface Loader {
    Loaded load(Path folder, Path table, long rows) throws Exception;
  }

  private final Lab lab;
  private final Export export;
  private final String side;
  private final Loader loader;

  private ExportsBenchmark(Lab lab, Export export, String side, Loader loader) {
    this.lab = lab;
    this.export = export;
    this.side = side;
    this.loader = loader;
  }

  static void run(Comparison run, Export export) throws Exception {
    var whole = new Shape(1, run.sized(export.largestRows() / 10, export.largestRows()));
    var tenth = new Shape(1, whole.rowsEach() / 10);
    var small = new Shape(run.sized(500, 5_000), Events.ROWS_PER_SMALL_FILE);
    List<Shape> shapes = List.of(tenth, whole, small);
    for (Shape shape : shapes) {
      long bytes = Lab.bytesIn(export.folder(run.inputs(), shape.files(), shape.rowsEach()));
      run.note("%s are %s MB on disk.".formatted(shape.scenario(), Chart.number(bytes / 1e6)));
    }
    var sizes = new Sizes(tenth, whole, small);
    run.trial(LargeBenchmark.HEAP, lab -> ours(lab, export, sizes));
    run.trial(LargeBenchmark.HEAP, lab -> theirs(lab, export, sizes));
    for (Shape shape : shapes) {
      String fastest =
          Collections.max(
              export.peers().stream().map(DuckDb.Route::name).toList(),
              Comparator.comparingDouble(
                  peer -> run.value(peer, shape.scenario(), shape.measure())));
      double lead = run.ratio(Kelpline.NAME, fastest, shape.scenario(), shape.measure());
      String what =
          "our %s over those of %s, %s".formatted(shape.measure(), fastest, shape.scenario());
      run.target(Target.atLeast(1, what, lead));
    }
    for (String memory : List.of(LIVE_HEAP, LargeBenchmark.MEMORY)) {
      double growth =
          run.value(Kelpline.NAME, whole.scenario(), memory)
              / run.value(Kelpline.NAME, tenth.scenario(), memory);
      run.target(Target.atMost(1.2, "our " + memory + " over that at a tenth", growth));
    }
    run.chart(ROW_RATE, BacklogBenchmark.RATE, LIVE_HEAP, LargeBenchmark.MEMORY);
  }

  private static void ours(Lab lab, Export export, Sizes sizes) throws Exception {
    try (var kelpline = new Kelpline()) {
      Loader loader =
          (folder, table, rows) ->
              new Loaded(
                  kelpline
                      .once(Kelpline.spec(folder.toString(), table, export.options()), rows)
                      .seconds(),
                  Outputs.live(table));
      var trial = new ExportsBenchmark(lab, export, Kelpline.NAME, loader);
      trial.measure(sizes, trial::recordMemory);
    }
  }

  private static void theirs(Lab lab, Export export, Sizes sizes) throws Exception {
    try (var duckDb = new DuckDb(lab)) {
      for (DuckDb.Route route : export.peers()) {
        Loader loader =
            (folder, table, rows) -> {
              double seconds = duckDb.load(route, export.schema(), folder, table);
              Outputs.requireRows(rows, Outputs.plain(table));
              return new Loaded(seconds, Outputs.plain(table));
            };
        new ExportsBenchmark(lab, export, route.name(), loader)
            .measure(sizes, (shape, seconds) -> {});
      }
    }
  }

  /** The small files come last, since peak resident memory never falls again. */
  private void measure(Sizes sizes, FailableBiConsumer<Shape, Double, Exception> afterLarge)
      throws Exception {
    warmUp(sizes.tenth());
    for (Shape shape : List.of(sizes.tenth(), sizes.whole())) {
      afterLarge.accept(shape, recordRate(shape));
    }
    warmUp(sizes.small());
    recordRate(sizes.small());
  }

  private void warmUp(Shape shape) throws Exception {
    for (int i = 0; i < WARM_UP_LOADS; i++) {
      load(shape);
    }
  }

  /** Returns the seconds of the median load. */
  private double recordRate(Shape shape) throws Exception {
    double seconds = Lab.medianOfThree(() -> load(shape));
    lab.record(side, shape.scenario(), shape.measure(), shape.rate(seconds));
    return seconds;
  }

  private void recordMemory(Shape shape, double seconds) throws Exception {
    lab.record(
        side, shape.scenario(), LIVE_HEAP, LiveHeap.peakMegabytes(() -> load(shape), seconds));
    lab.record(side, shape.scenario(), LargeBenchmark.MEMORY, Lab.peakResidentMegabytes());
  }

  private double load(Shape shape) throws Exception {
    Path folder = export.folder(lab.inputs(), shape.files(), shape.rowsEach());
    Path home = lab.newFolder();
    Loaded loaded = loader.load(folder, home.resolve("table"), shape.rows());
    Outputs.requireNoNulls(export.columns(), loaded.dataFiles());
    Lab.delete(home);
    return loaded.seconds();
  }
}
