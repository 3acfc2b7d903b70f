package io.kelpline.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.hash.Hashing;
import io.kelpline.core.KelplineException;
import io.kelpline.core.metrics.Metrics;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class DamageTest {
  enum Harm {
    DELETED,
    EMPTIED,
    CUT,
    FLIPPED;

    void doTo(Path file) throws IOException {
      byte[] bytes = Files.readAllBytes(file);
      switch (this) {
        case DELETED -> Files.delete(file);
        case EMPTIED -> Files.write(file, new byte[0]);
        case CUT -> Files.write(file, Arrays.copyOf(bytes, bytes.length - 1));
        case FLIPPED -> {
          bytes[bytes.length / 2] ^= 1;
          Files.write(file, bytes);
        }
      }
    }
  }

  private Pipeline pipeline;

  /** Leaves snapshots 1.2 and 1.5, and records 1.3 to 1.7. */
  @BeforeEach
  void loadAndDie(@TempDir Path folder) throws IOException {
    pipeline = new Pipeline(folder);
    pipeline.start().load(7).kill();
    Scratch.remove(pipeline.local);
    assertThat(pipeline.snapshots()).containsExactly(id(2), id(5));
  }

  @AfterEach
  void stop() {
    pipeline.close();
  }

  @ParameterizedTest
  @EnumSource
  void aDamagedManifestFallsBackToTheOlderSnapshot(Harm harm) throws IOException {
    harm.doTo(manifest(5));
    pipeline.model.check(pipeline.start().ledger);
  }

  @ParameterizedTest
  @EnumSource
  void aDamagedSstFileFallsBackToTheOlderSnapshot(Harm harm) throws IOException {
    harm.doTo(sstOnlyInNewest());
    pipeline.model.check(pipeline.start().ledger);
  }

  @ParameterizedTest
  @EnumSource
  void aDamagedSstFileThatBothSnapshotsNeedIsNamed(Harm harm) throws IOException {
    String shared = Manifest.read(pipeline.storage, id(2)).ssts().get(0).storedName();
    harm.doTo(pipeline.checkpoint.resolve(shared));
    assertRefused("Snapshot 1.5 is damaged: " + shared, "Snapshot 1.2 is damaged: " + shared);
  }

  @ParameterizedTest
  @EnumSource
  void aDamagedRecordAfterTheSnapshotIsRefused(Harm harm) throws IOException {
    harm.doTo(record(6));
    assertRefused(
        harm == Harm.DELETED
            ? "record 1.6 is missing"
            : record(6).getFileName() + " fails its checksum");
  }

  @ParameterizedTest
  @EnumSource
  void aDamagedRecordThatASnapshotCoversIsNotNeeded(Harm harm) throws IOException {
    harm.doTo(record(5));
    pipeline.model.check(pipeline.start().ledger);
  }

  @ParameterizedTest
  @EnumSource
  void verifyNoticesADamagedLastRecord(Harm harm) throws IOException {
    harm.doTo(record(7));
    assertThatThrownBy(() -> Ledger.verify(pipeline.storage, id(7)))
        .isInstanceOf(DamagedCheckpointException.class);
  }

  @Test
  void aLostCheckpointIsRefused() throws IOException {
    Scratch.remove(pipeline.checkpoint);
    assertThatThrownBy(() -> Ledger.verify(pipeline.storage, id(7)))
        .isInstanceOf(DamagedCheckpointException.class)
        .hasMessage("Journal record 1.7 is missing, and no whole snapshot covers it.");
    assertRefused("record 1.7 is missing");
  }

  @Test
  void aRecordUnderAnotherNameIsRefused() throws IOException {
    Files.copy(record(7), record(6), StandardCopyOption.REPLACE_EXISTING);
    assertRefused("it holds record 1.7 after 1.6");
  }

  @Test
  void aManifestUnderAnotherNameIsPassedOver() throws IOException {
    Files.copy(manifest(2), manifest(5), StandardCopyOption.REPLACE_EXISTING);
    pipeline.checkCopy();
  }

  @Test
  void aSnapshotThatRocksDbRefusesIsPassedOver() throws IOException {
    Manifest good = Manifest.read(pipeline.storage, id(5));
    new Manifest(id(5), good.records(), List.of(), good.smallFiles())
        .write(pipeline.storage, Compression.NONE);
    pipeline.checkCopy();
  }

  @Test
  void aManifestCannotNameAFileOutsideTheDatabase() throws IOException {
    new Manifest(id(5), 0, List.of(), Map.of("../CURRENT", new byte[1]))
        .write(pipeline.storage, Compression.NONE);
    assertThatThrownBy(() -> Manifest.read(pipeline.storage, id(5)))
        .isInstanceOf(DamagedCheckpointException.class)
        .hasMessageContaining("not the database's");
  }

  @Test
  void aLosersRecordDoesNotStandInForTheWinnersLostOne() throws IOException {
    pipeline.start().kill();
    RecordId won = pipeline.committed;
    pipeline.write(won, id(5), List.of());
    pipeline.storage.delete(new Layout.Link(won, id(7)).nameIn(Layout.JOURNAL));
    pipeline.storage.delete(Layout.snapshot(won));
    assertRefused("record 2.0 is missing");
  }

  @Test
  void aSnapshotThatWasFoundDamagedIsNotKeptAsTheFallback() throws IOException {
    Harm.FLIPPED.doTo(sstOnlyInNewest());
    pipeline.start().load(0).kill();
    pipeline.storage.delete(Layout.snapshot(new RecordId(2, 0)));
    pipeline.checkCopy();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "journal/0000000001.0000000007-0000000001.0000000006",
        "snapshots/0000000001.0000000005"
      })
  void aNewerFormatSaysToUpgrade(String name) throws IOException {
    byte[] bytes = pipeline.storage.read(name);
    bytes[4] = 3;
    ByteBuffer.wrap(bytes)
        .putInt(bytes.length - 4, Hashing.crc32c().hashBytes(bytes, 0, bytes.length - 4).asInt());
    pipeline.storage.write(name, bytes);
    assertThatThrownBy(() -> Ledger.verify(pipeline.storage, id(7)))
        .isExactlyInstanceOf(KelplineException.class)
        .hasMessageContainingAll(name, "format 3", "Upgrade Kelpline");
    assertThatThrownBy(pipeline::checkCopy).isExactlyInstanceOf(KelplineException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"list", "read snapshots", "read journal", "download", "write epochs"})
  void anOutageIsNotTakenForDamage(String call) throws IOException {
    WatchedStorage down = new WatchedStorage(pipeline.storage);
    down.fail(call);
    assertThatThrownBy(() -> pipeline.start(down))
        .isInstanceOf(IOException.class)
        .hasMessage("storage is down");
    pipeline.model.check(pipeline.start().ledger);
  }

  @Test
  void strayFilesAreIgnoredAndKept() throws IOException {
    List<String> strays =
        List.of(
            "journal/README",
            "journal/9999999999.9999999999-0000000001.0000000007",
            "snapshots/0000000001.0000000005 (copy)",
            "sst/.DS_Store");
    for (String stray : strays) {
      pipeline.storage.write(stray, new byte[1]);
    }
    pipeline.model.check(pipeline.start().load(6).ledger);
    assertThat(pipeline.snapshots()).doesNotContain(id(5));
    strays.forEach(stray -> assertThat(pipeline.checkpoint.resolve(stray)).exists());
  }

  private void assertRefused(String... words) {
    assertThatThrownBy(
            () ->
                Ledger.open(
                    pipeline.storage,
                    pipeline.local,
                    pipeline.committed,
                    pipeline.options,
                    new Metrics()))
        .isInstanceOf(DamagedCheckpointException.class)
        .hasMessageContainingAll(words);
  }

  private Path sstOnlyInNewest() throws IOException {
    List<Manifest.Sst> ssts = new ArrayList<>(Manifest.read(pipeline.storage, id(5)).ssts());
    ssts.removeAll(Manifest.read(pipeline.storage, id(2)).ssts());
    return pipeline.checkpoint.resolve(ssts.get(0).storedName());
  }

  private Path manifest(int number) {
    return pipeline.checkpoint.resolve(Layout.snapshot(id(number)));
  }

  private Path record(int number) {
    return pipeline.checkpoint.resolve(
        new Layout.Link(id(number), id(number - 1)).nameIn(Layout.JOURNAL));
  }

  private static RecordId id(int number) {
    return new RecordId(1, number);
  }
}
