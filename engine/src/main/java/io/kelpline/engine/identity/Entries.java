package io.kelpline.engine.identity;

import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.Content;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Reason;
import io.kelpline.checkpoint.Status;
import io.kelpline.checkpoint.Times;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.VersionGoneException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Makes history records. Their commit's times and table version are filled in last. */
final class Entries {
  private Entries() {}

  /** A record that brings no rows. */
  static FileRecord of(Notice.File notice, long sequence, Status status, @Nullable Reason reason) {
    return of(notice, sequence, status, 0, 0, reason, null);
  }

  static FileRecord of(
      Notice.File notice,
      long sequence,
      Status status,
      long rows,
      long rescuedRows,
      @Nullable Reason reason,
      @Nullable Content content) {
    StoredFile file = notice.file();
    Instant published = notice.publishedAt();
    return new FileRecord(
        file.path(),
        sequence,
        file.version(),
        file.lastingOrigin(),
        file.size(),
        status,
        rows,
        rescuedRows,
        reason,
        new Times(file.changedAt(), published, published, published, published),
        0,
        content,
        null);
  }

  static FileRecord gone(Notice.File notice, long sequence, VersionGoneException.Fate fate) {
    return fate == VersionGoneException.Fate.DELETED
        ? of(
            notice,
            sequence,
            Status.MISSING,
            new Reason(Cause.DELETED_UNREAD, "it was deleted or renamed before it was read"))
        : of(
            notice,
            sequence,
            Status.SUPERSEDED,
            new Reason(Cause.OVERWRITTEN_UNREAD, "it was written again before it was read"));
  }

  static FileRecord committed(
      FileRecord draft, Instant admitted, Instant read, Instant committed, long version) {
    Times times = draft.times();
    return new FileRecord(
        draft.path(),
        draft.sequence(),
        draft.version(),
        draft.origin(),
        draft.size(),
        draft.status(),
        draft.rows(),
        draft.rescuedRows(),
        draft.reason(),
        new Times(times.completedAt(), times.publishedAt(), admitted, read, committed),
        version,
        draft.content(),
        // With a history, the deletion has more to do, and is recorded by itself.
        draft.status() == Status.MISSING && draft.sequence() == 0 ? committed : draft.goneAt(),
        draft.folderDelivery(),
        draft.hold(),
        draft.options());
  }
}
