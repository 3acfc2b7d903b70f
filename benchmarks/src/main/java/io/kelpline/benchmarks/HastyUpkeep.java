package io.kelpline.benchmarks;

import io.kelpline.engine.commit.Takeover;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableUpkeep;
import io.kelpline.tables.catalog.Tables;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;

/**
 * Brings a table to the state that it has after days, in which log entries expire and data files
 * are deleted as fast as new ones come. It keeps ten seconds of history, and a second counts as ten
 * minutes where a sweep goes by a file's age.
 */
final class HastyUpkeep {
  private static final Duration RETENTION = Duration.ofSeconds(10);
  private static final int HASTE = 600;

  private final Path table;
  private final TableUpkeep upkeep;
  private Map<File, Long> writtenAt = new HashMap<>();
  private Future<Long> deleted = CompletableFuture.completedFuture(0L);

  HastyUpkeep(Driver driver, Path table) {
    this.table = table;
    upkeep = driver.newUpkeep();
  }

  /** No option allows so short a history, but a pipeline keeps that of a table which it finds. */
  static void createTable(PipelineSpec spec) throws IOException {
    TableSink sink = Tables.open(spec.table(), spec.options(), HadoopSettings.of(spec.options()));
    StructType schema = Takeover.schemaAtStart(new StructType(), spec.options());
    var unused = sink.create(sink.newLayout(schema, List.of()).withRetention(RETENTION));
  }

  /** Begins a sweep beside the commits, once the last has ended. */
  void sweep() throws ExecutionException, InterruptedException {
    long before = deleted.get();
    var task = new FutureTask<>(() -> before + sweepNow());
    deleted = task;
    new Thread(task, "sweep").start();
  }

  /** By all sweeps, which it waits for. */
  long filesDeleted() throws ExecutionException, InterruptedException {
    return deleted.get();
  }

  private long sweepNow() throws IOException {
    Instant now = Instant.now();
    Map<File, Long> seen = new HashMap<>();
    for (File file : files()) {
      long at = writtenAt.getOrDefault(file, file.lastModified());
      seen.put(file, at);
      // A commit may have deleted the file since it was listed. Its time is then 0.
      if (at > 0 && !isInDeltaLog(file)) {
        var unused =
            file.setLastModified(now.toEpochMilli() - HASTE * Math.max(0, now.toEpochMilli() - at));
      }
    }
    writtenAt = seen;
    upkeep.sweep(now, now);
    return seen.keySet().stream().filter(HastyUpkeep::isGoneDataFile).count();
  }

  private static boolean isGoneDataFile(File file) {
    return file.getName().endsWith(".parquet") && !isInDeltaLog(file) && !file.exists();
  }

  private static boolean isInDeltaLog(File file) {
    return file.getPath().contains("_delta_log");
  }

  /** The data files and the table's metadata. */
  List<File> files() {
    // An Iceberg table has Kelpline's data files in a folder below `data`.
    Stream<File> dataFolders = listing(table.resolve("data").toFile());
    Stream<File> others =
        Stream.of("", "metadata", "_delta_log").map(table::resolve).map(Path::toFile);
    return Stream.concat(dataFolders, others)
        .flatMap(HastyUpkeep::listing)
        .filter(File::isFile)
        .toList();
  }

  private static Stream<File> listing(File folder) {
    File[] files = folder.listFiles();
    return files == null ? Stream.empty() : Stream.of(files);
  }
}
