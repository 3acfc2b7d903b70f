package io.kelpline.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Iterables;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Fingerprint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Snapshots of a ledger that is being read, written and compacted. */
@Timeout(120)
class BusySnapshotTest {
  private static final int PATHS = 20;

  private final List<CompletableFuture<Void>> beside = new ArrayList<>();
  private volatile boolean over;
  private Pipeline pipeline;
  private Pipeline.Driver driver;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    pipeline = new Pipeline(folder);
    pipeline.options =
        Options.defaults()
            .with("checkpointSnapshotBatches", "1")
            .with("checkpointGracePeriod", "1h");
    driver = pipeline.start();
  }

  @AfterEach
  void stop() {
    over = true;
    beside.forEach(CompletableFuture::join);
    pipeline.close();
  }

  /** RocksDB's own checkpoints miss a wake-up when a reader closes an iterator, before 10.9. */
  @Test
  void readersNeverMakeASnapshotHang() throws IOException {
    startReaders();
    driver.load(100);
    assertThat(pipeline.snapshots()).hasSizeGreaterThanOrEqualTo(100);
    pipeline.checkCopy();
  }

  @Test
  void everySnapshotRestoresToExactlyItsOwnRecord() throws IOException {
    startReaders();
    for (int batch = 1; batch < 100 || pipeline.snapshots().size() < 15; batch++) {
      driver.commitUnmodelled(1, batch(batch));
    }
    driver.ledger.settle();
    over = true;

    List<RecordId> snapshots = pipeline.snapshots();
    // Without a journal, nothing but a snapshot itself can supply its records.
    Scratch.remove(pipeline.checkpoint.resolve(Layout.JOURNAL));
    for (RecordId snapshot : snapshots) {
      try (Ledger copy =
          Ledger.openCopy(pipeline.storage, pipeline.local.resolveSibling("copies"), snapshot)) {
        Model expected = new Model();
        IntStream.rangeClosed(1, (int) snapshot.number())
            .forEach(batch -> batch(batch).forEach(expected::apply));
        expected.check(copy);
      }
    }
    assertThat(Manifest.read(pipeline.storage, Iterables.getLast(snapshots)).ssts())
        .as("the files left by compactions")
        .hasSizeLessThan(Layout.sstSizes(pipeline.storage).size());
  }

  @Test
  void aSnapshotKeepsItsFilesWhileTheyAreMergedAwayAndThenLetsThemGo(@TempDir Path folder)
      throws IOException {
    try (var database =
        new Database(folder, Manifest.EMPTY, Options.defaults(), Scratch.Owner.DRIVER)) {
      advance(database);
      List<Path> ssts;
      try (Database.Frozen frozen = database.freeze()) {
        ssts = frozen.files().ssts();
        Map<String, byte[]> described = frozen.files().smallFiles();
        while (ssts.stream().anyMatch(sst -> isLive(database, sst))) {
          advance(database);
          database.freeze().close();
        }
        assertThat(ssts).isNotEmpty().allMatch(Files::exists);
        assertThat(frozen.files().smallFiles()).usingRecursiveComparison().isEqualTo(described);
      }
      await().until(() -> ssts.stream().noneMatch(Files::exists));
    }
  }

  private static boolean isLive(Database database, Path sst) {
    return database.liveSsts().contains(sst.getFileName().toString());
  }

  private static void advance(Database database) {
    RecordId last = database.progress().position();
    int number = (int) last.number() + 1;
    database.apply(new JournalRecord(new RecordId(1, number), last, batch(number)));
  }

  /** Changes every column family, so that a snapshot of half a batch would show. */
  private static List<Change> batch(int number) {
    String path = "/a/" + number % PATHS;
    return List.of(
        new Change.Forget(path),
        Samples.put(path, 0, 2L * number),
        Samples.put(path, 1, 2L * number + 1),
        new Change.Setting("batch", Integer.toString(number)));
  }

  private void startReaders() {
    for (int i = 0; i < 6; i++) {
      keepDoing(() -> driver.ledger.holderOf(Fingerprint.of(1)));
    }
  }

  private void keepDoing(Runnable read) {
    beside.add(
        CompletableFuture.runAsync(
            () -> {
              while (!over) {
                read.run();
              }
            },
            task -> new Thread(task).start()));
  }
}
