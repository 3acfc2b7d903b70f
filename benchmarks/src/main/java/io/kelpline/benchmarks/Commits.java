package io.kelpline.benchmarks;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.hadoop.HadoopFileIO;

/**
 * Times commits from outside, alike for every side: when a new entry of the table's log appears.
 * Which files an entry brought is read from its data files, after the measurement.
 */
final class Commits implements AutoCloseable {
  private static final Pattern ENTRY = Pattern.compile("\\d+(\\.json|\\.compact)?");
  private static final Pattern ICEBERG_ENTRY = Pattern.compile("v\\d+\\.metadata\\.json");
  private static final Pattern DATA_FILE = Pattern.compile("[\"/]([\\w.-]+\\.parquet)\"");

  private static final String KEPT = ".kept";
  private static final int PATIENCE_SECONDS = 60;

  private record Entry(Path path, long at) {}

  private final WatchService watch;
  private final BlockingQueue<Entry> unread = new LinkedBlockingQueue<>();
  private final Set<Path> dataFiles = new HashSet<>();
  private final Map<Long, Long> committedAt = new HashMap<>();

  private Commits(List<Path> logs) throws IOException {
    watch = FileSystems.getDefault().newWatchService();
    for (Path log : logs) {
      log.register(watch, StandardWatchEventKinds.ENTRY_CREATE);
    }
    new Thread(this::follow, "commits").start();
  }

  static Commits ofTable(Path table) throws IOException {
    return Outputs.isIceberg(table)
        ? new Commits(List.of(table.resolve("metadata")))
        : ofDeltaTables(List.of(table));
  }

  static Commits ofDeltaTables(List<Path> tables) throws IOException {
    return new Commits(tables.stream().map(table -> table.resolve("_delta_log")).toList());
  }

  static Commits ofFileSink(Path table) throws IOException {
    return Outputs.isIceberg(table)
        ? ofTable(table)
        : new Commits(List.of(table.resolve("_spark_metadata")));
  }

  private void follow() {
    try {
      while (true) {
        WatchKey key = watch.take();
        long now = System.nanoTime();
        for (WatchEvent<?> event : key.pollEvents()) {
          String name = String.valueOf(event.context());
          if (ENTRY.matcher(name).matches()) {
            unread.add(new Entry(((Path) key.watchable()).resolve(name), now));
          } else if (ICEBERG_ENTRY.matcher(name).matches()) {
            // An old version is deleted before the measurement ends.
            Path version = ((Path) key.watchable()).resolve(name);
            unread.add(
                new Entry(Files.createLink(version.resolveSibling(name + KEPT), version), now));
          }
        }
        key.reset();
      }
    } catch (ClosedWatchServiceException | InterruptedException e) {
      // The measurement is over.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The {@link System#nanoTime} of the first commit with this file's rows. */
  long awaitFile(long file) throws IOException, InterruptedException {
    while (!committedAt.containsKey(file)) {
      Entry entry = unread.poll(PATIENCE_SECONDS, TimeUnit.SECONDS);
      checkState(entry != null, "File %s never landed", file);
      for (Path data : filesNamedIn(entry.path())) {
        if (dataFiles.add(data)) {
          Outputs.fileNumbers(data).forEach(number -> committedAt.putIfAbsent(number, entry.at()));
        }
      }
    }
    return committedAt.get(file);
  }

  private static List<Path> filesNamedIn(Path entry) throws IOException {
    String text = Files.readString(entry);
    if (!entry.toString().endsWith(KEPT)) {
      Path log = requireNonNull(entry.getParent());
      return DATA_FILE
          .matcher(text)
          .results()
          .map(name -> log.resolveSibling(name.group(1)))
          .toList();
    }
    TableMetadata version = TableMetadataParser.fromJson(text);
    Table table =
        new BaseTable(
            new StaticTableOperations(version, new HadoopFileIO(Outputs.HADOOP), null), "table");
    List<Path> files = new ArrayList<>();
    if (table.currentSnapshot() != null) {
      SnapshotChanges.builderFor(table)
          .build()
          .addedDataFiles()
          .forEach(file -> files.add(Path.of(file.location().replaceFirst("^file:", ""))));
    }
    return files;
  }

  /** The {@link System#nanoTime} of the next Delta commit that changes rows. */
  long awaitRows() throws IOException, InterruptedException {
    while (true) {
      Entry entry = unread.poll(2L * PATIENCE_SECONDS, TimeUnit.SECONDS);
      checkState(entry != null, "No rows landed");
      if (Files.readString(entry.path()).contains("\"dataChange\":true")) {
        return entry.at();
      }
    }
  }

  /** When the last of the files that were waited for was committed. */
  long lastAt() {
    return Collections.max(committedAt.values());
  }

  @Override
  public void close() throws IOException {
    watch.close();
  }
}
