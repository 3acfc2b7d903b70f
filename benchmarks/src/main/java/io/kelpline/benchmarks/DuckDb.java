package io.kelpline.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The peer that turns files into Parquet, on all cores. */
final class DuckDb implements AutoCloseable {
  static final String NAME = "DuckDB";

  // At the level of zstd that Kelpline uses, which is faster than DuckDB's own.
  private static final String TO_TABLE =
      "FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, PER_THREAD_OUTPUT";

  /** What DuckDB reads. */
  enum Text {
    CSV("read_csv('%s', columns={%s}, auto_detect=false, header=true)"),
    HEADLESS_CSV("read_csv('%s', columns={%s}, auto_detect=false, header=false)"),
    JSON("read_ndjson('%s', columns={%s})");

    private final String reader;

    Text(String reader) {
      this.reader = reader;
    }
  }

  /** Writes the rows of all files in a folder to one file or named pipe, as text. */
  interface Feed {
    void run(Path folder, Path target) throws Exception;
  }

  /** How a folder's rows reach DuckDB. Which way is fastest depends on the files. */
  sealed interface Route {
    String name();

    Text text();
  }

  /** DuckDB reads the files itself. */
  record Direct(String name, Text text) implements Route {}

  /** DuckDB reads while the feed writes. */
  record Piped(String name, Text text, Feed feed) implements Route {}

  /** The feed writes a temporary file first, which DuckDB can split. */
  record Staged(String name, Text text, Feed feed) implements Route {}

  private final Connection connection;
  private final Path pipe;

  DuckDb(Lab lab) throws IOException, InterruptedException, SQLException {
    Path home = lab.newFolder();
    pipe = home.resolve("pipe");
    int status = new ProcessBuilder("mkfifo", pipe.toString()).inheritIO().start().waitFor();
    checkState(status == 0, "mkfifo failed");
    var settings = new Properties();
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    settings.setProperty("preserve_insertion_order", "false");
    settings.setProperty("temp_directory", home.resolve("spill").toString());
    connection = DriverManager.getConnection("jdbc:duckdb:", settings);
  }

  static Route direct(Text text) {
    return new Direct(NAME, text);
  }

  static Route piped(String feedName, Text text, Feed feed) {
    return new Piped(feedName + " piped to DuckDB", text, feed);
  }

  static List<Route> pipedAndStaged(String feedName, Text text, Feed feed) {
    return List.of(piped(feedName, text, feed), new Staged(feedName + " then DuckDB", text, feed));
  }

  /** Loads a folder into a new one, and returns the seconds that it took. */
  double load(Route route, String schema, Path folder, Path table) throws Exception {
    long start = System.nanoTime();
    if (route instanceof Piped piped) {
      var feeding =
          new FutureTask<>(
              () -> {
                piped.feed().run(folder, pipe);
                return pipe;
              });
      new Thread(feeding, "feed").start();
      copy(route.text(), schema, pipe, table);
      feeding.get();
    } else if (route instanceof Staged staged) {
      Path rows = table.resolveSibling("rows");
      staged.feed().run(folder, rows);
      copy(route.text(), schema, rows, table);
    } else {
      copy(route.text(), schema, folder.resolve("*"), table);
    }
    return secondsOnceSynced(start, table);
  }

  /**
   * The same with a reader, such as read_csv('%s'), that finds the columns and their types itself.
   */
  double load(String reader, @Nullable String partitionBy, Path folder, Path table)
      throws IOException {
    long start = System.nanoTime();
    copy(
        reader.formatted(escaped(folder.resolve("*"))),
        table,
        partitionBy == null
            ? TO_TABLE
            : TO_TABLE.replace("PER_THREAD_OUTPUT", "PARTITION_BY (" + partitionBy + ")"));
    return secondsOnceSynced(start, table);
  }

  /** With DuckDB's defaults. */
  void toSnappyParquet(Path jsonLines, Path file) throws IOException {
    copy("read_ndjson('%s')".formatted(escaped(jsonLines)), file, "FORMAT parquet");
  }

  /** Kelpline's data files are on the disk when it commits. */
  private static double secondsOnceSynced(long start, Path table) throws IOException {
    for (Path file : Outputs.plain(table)) {
      try (FileChannel channel = FileChannel.open(file)) {
        channel.force(true);
      }
    }
    return Lab.secondsSince(start);
  }

  private void copy(Text text, String schema, Path source, Path table) throws IOException {
    String columns =
        Events.columns(schema).entrySet().stream()
            .map(column -> "'%s': '%s'".formatted(column.getKey(), column.getValue()))
            .collect(Collectors.joining(", "));
    copy(text.reader.formatted(escaped(source), columns), table, TO_TABLE);
  }

  private void copy(String rows, Path target, String how) throws IOException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("COPY (FROM %s) TO '%s' (%s)".formatted(rows, escaped(target), how));
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }

  private static String escaped(Path path) {
    return path.toString().replace("'", "''");
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
