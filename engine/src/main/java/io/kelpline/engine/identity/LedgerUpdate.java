package io.kelpline.engine.identity;

import io.kelpline.checkpoint.Change;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.checkpoint.Status;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.StoredFile;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What one decision does to the ledger, and which rows it takes out of the table. */
public final class LedgerUpdate {
  private final Occasion occasion;
  private final Instant admittedAt;
  private final List<FileRecord> amendments = new ArrayList<>(0);
  private final List<Landed> entries = new ArrayList<>(1);
  private final List<RowSet> removed = new ArrayList<>(0);

  public LedgerUpdate(Occasion occasion, Instant admittedAt) {
    this.occasion = occasion;
    this.admittedAt = admittedAt;
  }

  void add(Notice.File notice, FileRecord record) {
    entries.add(new Landed(notice, occasion, record));
  }

  /** Changes a record that the ledger has. */
  void amend(FileRecord record) {
    amendments.add(record);
  }

  void removeRowsOf(FileRecord holder) {
    remove(RecordRules.rowSets(holder));
    amend(holder.withContent(null));
  }

  void remove(List<RowSet> rows) {
    removed.addAll(rows);
  }

  /** The paths whose records it writes. */
  public Stream<String> paths() {
    return Stream.concat(amendments.stream(), entries.stream().map(Landed::record))
        .map(FileRecord::path);
  }

  public List<RowSet> removed() {
    return removed;
  }

  /** The versions that bring rows. */
  public Stream<StoredFile> withRows() {
    return entries.stream()
        .filter(entry -> entry.effect() == Status.LOADED)
        .map(entry -> entry.notice().file());
  }

  public boolean isEmpty() {
    return amendments.isEmpty() && entries.isEmpty();
  }

  public boolean hasContent() {
    return entries.stream().anyMatch(entry -> entry.record().content() != null);
  }

  /** The size of the versions that it has entries for. */
  public long bytes() {
    return entries.stream().mapToLong(entry -> entry.record().size()).sum();
  }

  /** Adds its changes to a commit's, and its new entries as they stand in that commit. */
  public void commit(
      Instant readAt, Instant now, long tableVersion, List<Change> changes, List<Landed> landed) {
    // Amendments come first, so that an origin ends up with the record that now holds it.
    amendments.forEach(record -> changes.add(new Change.Put(record)));
    for (Landed entry : entries) {
      FileRecord record = Entries.committed(entry.record(), admittedAt, readAt, now, tableVersion);
      changes.add(new Change.Put(record));
      landed.add(new Landed(entry.notice(), occasion, record));
    }
  }
}
