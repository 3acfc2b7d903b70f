package io.kelpline.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.kelpline.core.KelplineException;
import io.kelpline.core.UsageException;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Fingerprint;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LedgerTest {
  private Pipeline pipeline;

  @BeforeEach
  void create(@TempDir Path folder) {
    pipeline = new Pipeline(folder);
    pipeline.options = Options.defaults();
  }

  @AfterEach
  void stop() {
    pipeline.close();
  }

  @Test
  void aRecordWithAnotherParentIsRefusedAndChangesNothing() throws IOException {
    Pipeline.Driver driver = pipeline.start().load(2);
    JournalRecord stray =
        new JournalRecord(driver.next(1), new RecordId(1, 1), List.of(Samples.put("/x", 0, 9)));
    assertThatThrownBy(() -> driver.ledger.apply(stray))
        .hasMessage("Record 1.3 follows 1.1, but the ledger is at 1.2");
    pipeline.model.check(driver.load(1).ledger);
  }

  @ParameterizedTest
  @ValueSource(ints = {510, 511, 512, 1300})
  void cursorsGoOnAcrossPagesWithinAHistory(int length) throws IOException {
    List<Change> changes =
        new ArrayList<>(List.of(Samples.put("/a", 0, 1), Samples.put("/c", 0, 1)));
    for (int sequence = 0; sequence < length; sequence++) {
      changes.add(new Change.Put(Samples.loaded("/b", sequence, 1).withoutRows(Status.HELD, null)));
    }
    Pipeline.Driver driver = pipeline.start();
    driver.commit(1, changes);
    pipeline.model.check(driver.ledger);
    driver.commit(1, List.of(new Change.Forget("/b")));
    pipeline.model.check(driver.ledger);
  }

  @Test
  void filesThatShareAUuidAreEachFoundByOriginAndListedOnce() throws IOException {
    List<FileRecord> files =
        IntStream.range(1000, 2200)
            .mapToObj(i -> Samples.loaded("/in/3f2b8c1e-9d4a-4f6b-8a7c-0e1d2c3b4a59-" + i, 0, i))
            .toList();
    Pipeline.Driver driver = pipeline.start();
    driver.commit(1, puts(Lists.reverse(files)));
    files.forEach(file -> assertThat(driver.ledger.holderOf(file.origin())).contains(file));
    assertThat(Samples.drain(driver.ledger.latestUnder("/in/", ""))).isEqualTo(files);
  }

  @Test
  void hintsEndWhereAPathHasBecomeUnique() {
    PathHints hints = new PathHints();
    assertThat(hints.of("/in/orders-17.csv")).isEqualTo("/in/orders-17.csv");
    assertThat(hints.of("/in/3f2b8c1e-9d4a-4f6b-8a7c-0e1d2c3b4a59/1.csv")).isEqualTo("/in/3f2b8");
    assertThat(hints.of("/in/3f2b8c1e-9d4a-4f6b-8a7c-0e1d2c3b4a59/2.csv")).endsWith("/2.csv");
    assertThat(hints.of("/in/019de3a1-77c0-7b21-8a7c-0e1d2c3b4a59.csv"))
        .isEqualTo("/in/019de3a1-77c0-7b21");
    assertThat(hints.of("/in/9e107d9d372bb6826bd81d3542a419d6.csv")).isEqualTo("/in/9e107");
  }

  @Test
  void aFileWithAUuidInItsNameTakesAtMost96Bytes() throws IOException {
    pipeline.options = Options.defaults().with("ledgerCacheSize", "64k");
    Pipeline.Driver driver = pipeline.start();
    Arrivals arrivals = new Arrivals(10_000);
    List<FileRecord> batch = List.of();
    for (int i = 0; i < 50; i++) {
      batch = arrivals.batch(1000);
      driver.commitUnmodelled(1, puts(batch));
    }
    driver.ledger.settle();
    for (FileRecord file : batch.subList(0, 50)) {
      assertThat(file.path()).hasSize(100);
      assertThat(driver.ledger.holderOf(file.origin())).contains(file);
    }
    assertThat(pipeline.snapshots()).containsExactly(pipeline.committed);
    long stored =
        Layout.sstSizes(pipeline.storage).values().stream().mapToLong(Long::longValue).sum();
    assertThat(stored).isEqualTo(driver.ledger.sizeOnDisk()).isBetween(40 * 50_000L, 96 * 50_000L);
  }

  @Test
  void readersNeverSeeHalfARecordAndGetAnExceptionWhenItCloses() throws IOException {
    pipeline.options = Options.defaults().with("checkpointSnapshotBatches", "20");
    Pipeline.Driver driver = pipeline.start();
    Ledger ledger = driver.ledger;
    List<Change> swap = List.of(new Change.Forget("/a"), Samples.put("/a", 0, 1));
    driver.commit(1, swap);
    List<Runnable> reads =
        List.of(
            () -> assertThat(ledger.latest("/a")).isPresent(),
            () -> assertThat(ledger.holderOf(Fingerprint.of(1))).isPresent(),
            () -> assertThat(Samples.drain(ledger.all())).hasSize(1));
    List<CompletableFuture<Void>> readers =
        reads.stream()
            .map(
                read ->
                    CompletableFuture.runAsync(
                        () -> Stream.generate(() -> read).forEach(Runnable::run),
                        task -> new Thread(task).start()))
            .toList();
    RecordCursor leftOpen = ledger.all();
    leftOpen.next();
    for (int i = 0; i < 60; i++) {
      driver.commit(1, swap);
    }
    ledger.close();
    readers.forEach(
        reader -> assertThatThrownBy(reader::join).hasRootCauseMessage("The ledger is closed"));
    assertThatThrownBy(leftOpen::hasNext).hasMessage("The ledger is closed");
    assertThatThrownBy(ledger::sizeOnDisk).hasMessage("The ledger is closed");
    leftOpen.close();
    pipeline.checkCopy();
  }

  @Test
  void aLocalDiskThatFailsStopsTheLedgerAndLosesNothing() throws IOException {
    pipeline.options = Options.defaults().with("checkpointSnapshotBatches", "3");
    Pipeline.Driver driver = pipeline.start().load(1);
    Scratch.remove(pipeline.local);
    assertThatThrownBy(() -> driver.load(5))
        .isExactlyInstanceOf(KelplineException.class)
        .hasMessageContaining("start again; nothing is lost");
    assertThatThrownBy(() -> driver.ledger.latest("/a/1")).hasMessageContaining("only in part");
    pipeline.model.check(pipeline.start().ledger);
  }

  @Test
  void optionsHaveTheirDefaultsAndAreCheckedBeforeAnythingIsOpened() {
    assertThat(CheckpointOptions.ALL)
        .map(option -> option.name() + "=" + option.defaultText())
        .containsExactly(
            "checkpointCompression=zstd",
            "checkpointSnapshotBatches=200",
            "checkpointGracePeriod=null",
            "ledgerCacheSize=128m");
    for (Option<?> option : CheckpointOptions.ALL) {
      Options wrong = Options.defaults().with(option.name(), "much");
      assertThatThrownBy(
              () ->
                  Ledger.open(
                      pipeline.storage, pipeline.local, RecordId.NONE, wrong, new Metrics()))
          .isInstanceOf(UsageException.class);
    }
    assertThat(pipeline.local).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"zstd", "snappy", "lz4", "none"})
  void compressionAppliesToJournalAndSnapshot(String codec) throws IOException {
    pipeline.options =
        Options.defaults()
            .with("checkpointCompression", codec)
            .with("checkpointSnapshotBatches", "2");
    Pipeline.Driver driver = pipeline.start();
    driver.commit(1, List.of(new Change.Setting("long", "x".repeat(100_000))));
    driver.ledger.settle();
    for (String folder : List.of(Layout.JOURNAL, Layout.SST)) {
      long bytes =
          pipeline.storage.list(folder).stream().mapToLong(CheckpointStorage.Item::size).sum();
      assertThat(bytes > 100_000).as(folder).isEqualTo(codec.equals("none"));
    }
    pipeline.checkCopy();
  }

  private static List<Change> puts(List<FileRecord> records) {
    return records.stream().<Change>map(Change.Put::new).toList();
  }
}
