package io.kelpline.checkpoint;

import io.kelpline.core.options.Options;
import io.kelpline.core.store.Fingerprint;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Journal records, and within them file records as the database stores them too. */
class JournalFuzzTest extends SealedFileTarget<JournalRecord> {
  private static final Layout.Link LINK = new Layout.Link(new RecordId(2, 8), new RecordId(2, 7));

  @Override
  JournalRecord sample() {
    List<RowSet> others = List.of(new RowSet("/b", Fingerprint.of(8)));
    FileRecord withEverything =
        Samples.loaded("/é", 3, -2)
            .withoutRows(Status.HELD, new Reason(Cause.COPY, "a copy"))
            .withGoneAt(Samples.NOON)
            .withContent(new Content(9, 7L, false, others))
            .withFolderDelivery(3)
            .withHold(new Hold(9, Samples.NOON, "/c", others))
            .withOptions(Map.of("a", "1", "b", "2"));
    return new JournalRecord(
        LINK.id(),
        LINK.parent(),
        List.of(
            Samples.put("/a", 0, 1),
            new Change.Put(withEverything),
            new Change.Forget("/f"),
            new Change.Setting("k", "v"),
            new Change.Setting("u", null)));
  }

  @Override
  void write(JournalRecord record, CheckpointStorage storage, Compression codec)
      throws IOException {
    String name = codec.name().toLowerCase(Locale.ROOT);
    new Journal(storage, Options.defaults().with("checkpointCompression", name)).write(record);
  }

  @Override
  JournalRecord read(CheckpointStorage storage) throws IOException {
    return Journal.read(storage, LINK);
  }
}
