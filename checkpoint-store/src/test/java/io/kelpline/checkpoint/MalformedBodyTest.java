package io.kelpline.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.core.options.Options;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Files that pass their checksum, and still are not what Kelpline writes. */
class MalformedBodyTest {
  private static final Layout.Link LINK = new Layout.Link(new RecordId(1, 1), new RecordId(1, 0));

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "more changes than its count, 0202 0200 00 02022f,          other bytes follow its end",
    "a negative count,            0202 0200 01,                 a list has a negative length",
    "a cut,                       0202 0200 02,                 a value runs past the end",
    "an epoch of 2^32 + 1,        8280808020 02 0200 00,        a number is too large",
    "a number of eleven bytes,    8280808080808080808000 02 0200 00, a number is too long",
    "an unknown status,           0202 0200 02 01022f 070f,     unknown status 15"
  })
  void aJournalRecordIsDamagedBy(String fault, String body, String reason) {
    var file = SealedFile.ofPlain(HexFormat.of().parseHex(body.replace(" ", "")));

    assertThatThrownBy(() -> Journal.read(file, LINK), fault)
        .isInstanceOf(DamagedCheckpointException.class)
        .hasMessageEndingWith(" cannot be read: " + reason + ".");
  }

  @ParameterizedTest
  @EnumSource(names = {"ZSTD", "SNAPPY", "LZ4"})
  void aLengthThatTheBodyCannotHaveTakesNoMemory(Compression codec) {
    var file = SealedFile.of(codec, Integer.MAX_VALUE, codec.compress(new byte[100]));

    assertThatThrownBy(() -> Journal.read(file, LINK))
        .isInstanceOf(DamagedCheckpointException.class)
        .hasMessageContaining("its length is impossible");
  }

  @ParameterizedTest
  @CsvSource({"zstd", "snappy", "lz4"})
  void aRecordThatPacksAsWellAsAnyCanIsNoDamage(String codec) throws IOException {
    var record =
        new JournalRecord(
            LINK.id(), LINK.parent(), List.of(new Change.Setting("k", "v".repeat(4 << 20))));
    var file = new SealedFile();
    new Journal(file, Options.defaults().with("checkpointCompression", codec)).write(record);

    assertThat(Journal.read(file, LINK)).isEqualTo(record);
  }

  @Test
  void aManifestWhoseFilesCannotBeCreatedIsDamageAndNoOutage() {
    var sst = new Manifest.Sst("8.sst", 1, 1, 1);
    var endless = new Manifest.Sst("8".repeat(300) + ".sst", 1, 1, 1);

    assertThatThrownBy(() -> readManifestOf(sst, sst)).hasMessageContaining("names a file twice");
    assertThatThrownBy(() -> readManifestOf(endless)).hasMessageContaining("not the database's");
  }

  private static void readManifestOf(Manifest.Sst... ssts) throws IOException {
    var file = new SealedFile();
    new Manifest(LINK.id(), 0, List.of(ssts), Map.of()).write(file, Compression.NONE);
    Manifest.read(file, LINK.id());
  }
}
