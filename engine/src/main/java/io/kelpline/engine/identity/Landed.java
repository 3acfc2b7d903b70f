package io.kelpline.engine.identity;

import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Status;
import io.kelpline.core.notice.Notice;

/** A file's new entry in the history, with the notice that led to it. */
public record Landed(Notice.File notice, Occasion occasion, FileRecord record) {
  /** What this commit did: a renamed file's entry stays {@code loaded}, but brought no rows now. */
  public Status effect() {
    return RecordRules.hasCause(record, Cause.RENAMED_FROM) ? Status.UNCHANGED : record.status();
  }

  /** Whether other rows left the table for it. */
  public boolean replacedRows() {
    return RecordRules.hasCause(record, Cause.REPLACED);
  }
}
