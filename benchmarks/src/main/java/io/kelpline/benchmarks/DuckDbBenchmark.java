package io.kelpline.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kelpline.core.options.Options;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.zip.GZIPOutputStream;

/** One large file with typed or nested rows, whose schema each side has to find for itself. */
final class DuckDbBenchmark {
  private static final String WRITTEN = "MB written";
  private static final int WARM_UP_LOADS = 2;

  /** What the file holds. */
  enum Shape {
    CSV("orders.csv", 4_000_000, "read_csv"),
    JSON("clicks.json", 1_200_000, "read_ndjson"),
    GZIP("clicks.json.gz", 1_200_000, "read_ndjson"),
    PARQUET("clicks.parquet", 4_000_000, "read_parquet");

    private final String file;
    private final int rows;
    private final String reader;

    Shape(String file, int rows, String reader) {
      this.file = file;
      this.rows = rows;
      this.reader = reader;
    }

    private List<String> columnsWithoutNulls() {
      return this == CSV
          ? List.of("order_id", "ordered_at", "ships_on", "price", "gift", "email")
          : List.of("event_id", "at", "user.geo.lat", "device.mobile", "page.url");
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Loads a folder into a new table, and returns the seconds that it took. */
  private interface Loader {
    double load(Path folder, Path table) throws Exception;
  }

  private DuckDbBenchmark() {}

  static void run(Comparison run, Shape shape) throws Exception {
    int rows = run.sized(shape.rows / 4, shape.rows);
    run.trial(
        LargeBenchmark.HEAP,
        lab -> {
          try (var duckDb = new DuckDb(lab)) {
            Path folder = input(lab, duckDb, shape, rows);
            measure(
                lab,
                DuckDb.NAME,
                shape,
                rows,
                folder,
                (from, to) -> duckDb.load(shape.reader, from, to));
          }
        });
    run.trial(
        LargeBenchmark.HEAP,
        lab -> {
          Options options = Kelpline.EAGER.with("inferColumnTypes", "true");
          try (var kelpline = new Kelpline()) {
            measure(
                lab,
                Kelpline.NAME,
                shape,
                rows,
                lab.inputs().path(name(shape, rows)),
                (from, to) ->
                    kelpline.once(Kelpline.spec(from.toString(), to, options), rows).seconds());
          }
        });
    run.note(
        "%s has %s rows in %s MB."
            .formatted(
                shape.file,
                Chart.number(rows),
                Chart.number(Lab.bytesIn(run.inputs().path(name(shape, rows))) / 1e6)));
    double lead = run.ratio(Kelpline.NAME, DuckDb.NAME, shape.file, LargeBenchmark.RATE);
    run.target(Target.atLeast(1, "our MB/s over DuckDB's", lead));
    run.chart(LargeBenchmark.RATE, WRITTEN);
  }

  private static void measure(
      Lab lab, String side, Shape shape, int rows, Path folder, Loader loader) throws Exception {
    Path table = lab.newFolder().resolve("table");
    for (int i = 0; i < WARM_UP_LOADS; i++) {
      Lab.delete(table);
      loader.load(folder, table);
    }
    double seconds =
        Lab.medianOfThree(
            () -> {
              Lab.delete(table);
              return loader.load(folder, table);
            });
    Outputs.requireRows(rows, Outputs.plain(table));
    Outputs.requireNoNulls(shape.columnsWithoutNulls(), Outputs.plain(table));
    lab.record(side, shape.file, LargeBenchmark.RATE, Lab.bytesIn(folder) / 1e6 / seconds);
    lab.record(side, shape.file, WRITTEN, Lab.bytesIn(table) / 1e6);
  }

  private static String name(Shape shape, int rows) {
    return shape.file + "-" + rows;
  }

  private static Path input(Lab lab, DuckDb duckDb, Shape shape, int rows)
      throws IOException, InterruptedException {
    return lab.inputs()
        .folder(
            name(shape, rows),
            folder -> {
              Path file = folder.resolve(shape.file);
              switch (shape) {
                case CSV ->
                    write(Files.newOutputStream(file), Orders.HEADER, new Orders()::next, rows);
                case JSON -> write(Files.newOutputStream(file), "", new Clicks()::next, rows);
                case GZIP ->
                    write(
                        new GZIPOutputStream(Files.newOutputStream(file), 1 << 16),
                        "",
                        new Clicks()::next,
                        rows);
                case PARQUET -> {
                  Path text = lab.newFolder().resolve("clicks.json");
                  write(Files.newOutputStream(text), "", new Clicks()::next, rows);
                  duckDb.toSnappyParquet(text, file);
                  Files.delete(text);
                }
              }
            });
  }

  private static void write(OutputStream out, String head, Supplier<String> lines, int rows)
      throws IOException {
    try (Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8))) {
      text.write(head);
      for (int row = 0; row < rows; row++) {
        text.write(lines.get());
      }
    }
  }
}
