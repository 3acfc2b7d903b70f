package io.kelpline.checkpoint;

import static com.google.common.base.Preconditions.checkState;

import com.google.errorprone.annotations.FormatMethod;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.options.Options;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * Fills a ledger and prints its costs. Arguments: a new folder, files, files a batch, files a
 * folder.
 */
final class LedgerBenchmark {
  private final Path folder;
  private final CheckpointStorage storage;
  private final Options options = Options.defaults().with("checkpointGracePeriod", "0");
  private final Metrics metrics = new Metrics();
  private final Arrivals arrivals;
  private long batches;

  private LedgerBenchmark(Path folder, long filesPerFolder) {
    this.folder = folder;
    storage = new LocalCheckpointStorage(folder.resolve("checkpoint"));
    arrivals = new Arrivals(filesPerFolder);
  }

  public static void main(String[] args) throws IOException {
    new LedgerBenchmark(Files.createDirectory(Path.of(args[0])), Long.parseLong(args[3]))
        .run(Long.parseLong(args[1]), Integer.parseInt(args[2]));
  }

  private void run(long files, int perBatch) throws IOException {
    RecordId position;
    try (Ledger ledger = open(RecordId.NONE)) {
      trickle(ledger);
      long start = System.nanoTime();
      while (ledger.approximateRecords() < files) {
        commit(ledger, arrivals.batch(perBatch));
      }
      ledger.settle();
      print(
          "filled in %.0f s, uploading %.0f SST bytes a file",
          (System.nanoTime() - start) / 1e9, uploaded() / (double) files);
      printSize(ledger);
      position = ledger.position();
    }
    Scratch.remove(folder.resolve("local"));
    long start = System.nanoTime();
    try (Ledger ledger = open(position)) {
      print("start on a wiped disk: %.0f ms", (System.nanoTime() - start) / 1e6);
      trickle(ledger);
      printSize(ledger);
    }
    Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(line -> line.startsWith("VmHWM"))
        .forEach(System.out::println);
    print("of which heap: %d kB", Runtime.getRuntime().totalMemory() / 1024);
  }

  private Ledger open(RecordId last) throws IOException {
    RecordId first = new RecordId(last.epoch() + 1, 0);
    new Journal(storage, options).write(new JournalRecord(first, last, List.of()));
    return Ledger.open(storage, folder.resolve("local"), first, options, metrics);
  }

  /** 2,000 batches of 20 new files, each looked up by path, origin and content first. */
  private void trickle(Ledger ledger) throws IOException {
    long records = ledger.approximateRecords();
    long uploadedBefore = uploaded();
    long[] lookups = new long[2000];
    long[] commits = new long[lookups.length];
    for (int i = 0; i < lookups.length; i++) {
      List<FileRecord> batch = arrivals.batch(20);
      long start = System.nanoTime();
      for (FileRecord file : batch) {
        checkState(
            ledger.latest(file.path()).isEmpty() && ledger.holderOf(file.origin()).isEmpty());
        checkState(ledger.twinsOf(file.path(), file.size(), file.content().digest(), 1).isEmpty());
      }
      lookups[i] = System.nanoTime() - start;
      commit(ledger, batch);
      commits[i] = System.nanoTime() - start - lookups[i];
    }
    ledger.settle();
    print(
        "from %d records, a batch of 20: lookups %s, journal and apply %s, SST upload %d B",
        records, spread(lookups), spread(commits), (uploaded() - uploadedBefore) / lookups.length);
  }

  private void commit(Ledger ledger, List<FileRecord> batch) throws IOException {
    RecordId id = new RecordId(ledger.position().epoch(), ++batches);
    JournalRecord record =
        new JournalRecord(
            id, ledger.position(), batch.stream().<Change>map(Change.Put::new).toList());
    new Journal(storage, options).write(record);
    ledger.apply(record);
  }

  private void printSize(Ledger ledger) throws IOException {
    double files = (double) ledger.approximateRecords();
    long total = 0;
    for (String part : List.of(Layout.SST, Layout.JOURNAL, Layout.SNAPSHOTS, Layout.EPOCHS)) {
      List<CheckpointStorage.Item> items = storage.list(part);
      long bytes = items.stream().mapToLong(CheckpointStorage.Item::size).sum();
      print("  %s: %d bytes in %d files", part, bytes, items.size());
      total += bytes;
    }
    print(
        "bytes a file: %.1f in the database, %.1f in the whole checkpoint",
        ledger.sizeOnDisk() / files, total / files);
  }

  private long uploaded() {
    return metrics.counter(Series.named("ledger_snapshot_bytes_total", "")).getCount();
  }

  private static String spread(long[] nanos) {
    Arrays.sort(nanos);
    return "p50 %.2f ms p99 %.2f ms"
        .formatted(nanos[nanos.length / 2] / 1e6, nanos[nanos.length * 99 / 100] / 1e6);
  }

  @FormatMethod
  private static void print(String format, Object... values) {
    System.out.println(String.format(format, values));
  }
}
