package io.kelpline.checkpoint;

import com.google.common.collect.ImmutableList;
import io.kelpline.core.store.Fingerprint;
import java.time.Instant;
import java.util.List;

/** Records for tests. */
final class Samples {
  static final Instant NOON = Instant.parse("2026-05-01T12:00:00Z");
  static final Times TIMES =
      new Times(
          NOON, NOON.plusMillis(3), NOON.plusMillis(40), NOON.plusMillis(90), NOON.plusMillis(120));

  private Samples() {}

  static FileRecord loaded(String path, long sequence, long origin) {
    String version = Fingerprint.of(origin * 31 + sequence);
    Content content = new Content(origin ^ 0x5555, null, true, List.of(new RowSet(path, version)));
    return new FileRecord(
        path,
        sequence,
        version,
        Fingerprint.of(origin),
        1200,
        Status.LOADED,
        10,
        0,
        null,
        TIMES,
        7,
        content,
        null);
  }

  static FileRecord withSize(FileRecord record, long size) {
    return new FileRecord(
        record.path(),
        record.sequence(),
        record.version(),
        record.origin(),
        size,
        record.status(),
        record.rows(),
        record.rescuedRows(),
        record.reason(),
        record.times(),
        record.tableVersion(),
        record.content(),
        record.goneAt());
  }

  static Change put(String path, long sequence, long origin) {
    return new Change.Put(loaded(path, sequence, origin));
  }

  static List<FileRecord> drain(RecordCursor cursor) {
    try (cursor) {
      return ImmutableList.copyOf(cursor);
    }
  }
}
