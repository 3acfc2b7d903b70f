package io.kelpline.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.io.MoreFiles;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.options.Options;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotScheduleTest {
  private Pipeline pipeline;

  @BeforeEach
  void create(@TempDir Path folder) {
    pipeline = new Pipeline(folder);
  }

  @AfterEach
  void stop() {
    pipeline.close();
  }

  @Test
  void noSstFileIsUploadedTwiceEvenByALaterEpoch() throws IOException {
    Pipeline.Driver first = pipeline.start().load(5);
    first.kill();
    Scratch.remove(pipeline.local);
    Pipeline.Driver second = pipeline.start().load(2);
    List<String> uploads =
        Stream.of(first, second)
            .flatMap(driver -> driver.storage.calls("upload").stream())
            .toList();
    assertThat(uploads)
        .hasSize(9)
        .map(call -> call.substring(call.indexOf('-')))
        .doesNotHaveDuplicates();
    assertThat(Manifest.read(pipeline.storage, new RecordId(2, 2)).ssts())
        .map(Manifest.Sst::epoch)
        .contains(1, 2);
  }

  @Test
  void aStartDownloadsOnlyWhatTheLocalDiskLacksOrHasWrong() throws IOException {
    pipeline.start().load(5).kill();
    Manifest.Sst spoiled = Manifest.read(pipeline.storage, pipeline.committed).ssts().get(0);
    try (Stream<Path> files = Files.walk(pipeline.local)) {
      DamageTest.Harm.FLIPPED.doTo(
          files.filter(file -> file.endsWith(spoiled.localName())).findFirst().orElseThrow());
    }
    Pipeline.Driver next = pipeline.start();
    assertThat(next.storage.calls("download")).containsExactly("download " + spoiled.storedName());
    pipeline.model.check(next.ledger);
    assertThat(MoreFiles.listFiles(pipeline.local)).as("one folder and its lock").hasSize(2);
  }

  @Test
  void pruningLeavesTwoSnapshotsAndOnlyWhatTheyNeed() throws IOException {
    pipeline.start().load(4).kill();
    pipeline.storage.write(Layout.sst(1, 0, "000099.sst"), new byte[9]);
    pipeline.start().load(13);
    assertThat(pipeline.snapshots()).containsExactly(new RecordId(2, 9), new RecordId(2, 12));
    assertThat(Layout.links(pipeline.storage, Layout.JOURNAL))
        .map(link -> link.id().number())
        .containsExactlyInAnyOrder(10L, 11L, 12L, 13L);
    assertThat(Layout.links(pipeline.storage, Layout.EPOCHS))
        .map(link -> link.id().epoch())
        .containsExactly(2);
    Set<String> needed = new HashSet<>();
    for (RecordId snapshot : pipeline.snapshots()) {
      Manifest.read(pipeline.storage, snapshot).ssts().forEach(sst -> needed.add(sst.storedName()));
    }
    assertThat(pipeline.names(Layout.SST)).containsExactlyInAnyOrderElementsOf(needed);
  }

  @Test
  void filesThatWereMergedAwayAreNotKeptUntilTheNextRegularSnapshots() throws IOException {
    pipeline.options = pipeline.options.with("checkpointSnapshotBatches", "10");
    Pipeline.Driver driver = pipeline.start();
    Arrivals arrivals = new Arrivals(1000);
    while (driver.ledger.position().number() < 39) {
      driver.commitUnmodelled(
          1, arrivals.batch(100).stream().<Change>map(Change.Put::new).toList());
      driver.ledger.settle();
    }
    // The fourth flush of each of three families starts a merge.
    Path database =
        MoreFiles.listFiles(pipeline.local).stream()
            .filter(Files::isDirectory)
            .findFirst()
            .orElseThrow()
            .resolve(Scratch.DATABASE);
    await()
        .until(
            () ->
                MoreFiles.listFiles(database).stream()
                        .filter(file -> file.toString().endsWith(".sst"))
                        .count()
                    == 3);
    driver.load(2);
    assertThat(Layout.sstSizes(pipeline.storage).values().stream().mapToLong(Long::longValue).sum())
        .isEqualTo(driver.ledger.sizeOnDisk());
  }

  @Test
  void aSlowReaderFindsItsRecordThroughoutTheGracePeriod() throws IOException {
    pipeline.options = pipeline.options.with("checkpointGracePeriod", "1h");
    Pipeline.Driver driver = pipeline.start().load(14);
    age(Layout.snapshot(new RecordId(1, 2)));
    age(Layout.snapshot(new RecordId(1, 5)));
    driver.load(3);
    assertThat(pipeline.snapshots()).map(RecordId::number).containsExactly(5L, 8L, 11L, 14L, 17L);
    try (Ledger copy = Ledger.openCopy(pipeline.storage, pipeline.local, new RecordId(1, 6))) {
      assertThat(Samples.drain(copy.all())).hasSize(6);
    }
  }

  @Test
  void onlyLongAbandonedTemporaryFilesArePruned() throws IOException {
    pipeline.storage.write("journal/old.tmp", new byte[1]);
    pipeline.storage.write("journal/new.tmp", new byte[1]);
    age("journal/old.tmp");
    pipeline.start().load(2);
    assertThat(pipeline.names(Layout.JOURNAL))
        .contains("journal/new.tmp")
        .doesNotContain("journal/old.tmp");
  }

  @Test
  void aFencedDriverSnapshotsButPrunesNothing() throws IOException {
    Pipeline.Driver stale = pipeline.start().load(7);
    JournalRecord last = new JournalRecord(stale.next(1), pipeline.committed, List.of());
    pipeline.write(last.id(), last.parent(), last.changes());
    pipeline.committed = last.id();
    pipeline.options = pipeline.options.with("checkpointSnapshotBatches", "100");
    pipeline.start();
    stale.storage.calls.clear();
    stale.ledger.apply(last);
    stale.ledger.close();
    assertThat(pipeline.snapshots()).contains(last.id());
    assertThat(stale.storage.calls("delete")).isEmpty();
    pipeline.checkCopy();
  }

  @ParameterizedTest
  @ValueSource(strings = {"upload", "write snapshots", "delete"})
  void batchesGoOnWhileUpkeepFailsAndItCatchesUp(String call) throws IOException {
    Pipeline.Driver driver = pipeline.start().load(2);
    driver.storage.fail(call);
    driver.load(9);
    assertThat(driver.metrics.counter(Series.named("ledger_upkeep_failures_total", "")).getCount())
        .isPositive();
    pipeline.checkCopy();
    driver.storage.watcher = any -> {};
    driver.ledger.close();
    assertThat(pipeline.snapshots()).hasSize(2).endsWith(pipeline.committed);
    pipeline.checkCopy();
  }

  @Test
  void theNextSnapshotPutsBackAFileThatStorageLost() throws IOException {
    Pipeline.Driver driver = pipeline.start().load(5);
    pipeline.storage.delete(pipeline.names(Layout.SST).get(0));
    driver.load(3);
    pipeline.checkCopy();
  }

  @Test
  void closingSnapshotsOnlyWhenThatSavesMuchReplay() throws IOException {
    pipeline.options = Options.defaults();
    pipeline.start().load(3).ledger.close();
    assertThat(pipeline.snapshots()).isEmpty();
    pipeline.start().load(15).ledger.close();
    assertThat(pipeline.snapshots()).containsExactly(pipeline.committed);
  }

  @Test
  void aCopyOnlyReadsAndLeavesNoLocalFiles() throws IOException {
    Pipeline.Driver driver = pipeline.start().load(6);
    List<Path> before = MoreFiles.listFiles(pipeline.local);
    WatchedStorage watched = new WatchedStorage(pipeline.storage);
    try (Ledger copy = Ledger.openCopy(watched, pipeline.local, pipeline.committed)) {
      pipeline.model.check(copy);
      assertThatThrownBy(
              () -> copy.apply(new JournalRecord(driver.next(1), pipeline.committed, List.of())))
          .hasMessageContaining("read-only");
    }
    assertThat(watched.calls)
        .isNotEmpty()
        .allMatch(call -> call.matches("(list|read|download) .*"));
    assertThat(MoreFiles.listFiles(pipeline.local)).containsExactlyInAnyOrderElementsOf(before);
    pipeline.model.check(driver.load(3).ledger);
  }

  private void age(String name) throws IOException {
    Files.setLastModifiedTime(
        pipeline.checkpoint.resolve(name), FileTime.from(Instant.now().minus(Duration.ofHours(2))));
  }
}
