package io.kelpline.engine.identity;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Status;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.Fingerprint;
import io.kelpline.core.store.StoredFile;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecordRulesTest {
  @ParameterizedTest
  @CsvSource({
    "grown, inode, 5, true",
    "grown, inode, , true",
    "grown, inode, 11, false",
    "loaded, inode, 11, true",
    "loaded, other, , false"
  })
  void aFileIsTheRecordedOneByItsOriginUnlessItIsYoungerWithOtherContent(
      String version, String origin, Long bornAt, boolean expected) {
    var notice =
        new Notice.File(
            "file", file("loaded", "inode", 5L), Notice.FoundBy.SCAN, false, Instant.EPOCH);
    FileRecord record = Entries.of(notice, 0, Status.LOADED, null);

    assertThat(RecordRules.mayBeOf(record, file(version, origin, bornAt))).isEqualTo(expected);
  }

  private static StoredFile file(String version, String origin, Long bornAt) {
    Instant changed = Instant.ofEpochMilli(10);
    Instant born = bornAt == null ? null : Instant.ofEpochMilli(bornAt);
    return new StoredFile(
        "/in/a",
        1,
        print(version),
        print(origin),
        null,
        born,
        changed,
        changed,
        StoredFile.Completeness.PROVEN);
  }

  private static String print(String name) {
    return Fingerprint.of(Fingerprint.hasher().putUnencodedChars(name));
  }
}
