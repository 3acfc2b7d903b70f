package io.kelpline.engine.identity;

import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Status;

/** What a single record of the history means. */
public final class RecordRules {
  private RecordRules() {}

  /** Whether a path's latest record leaves nothing to do for this version. */
  public static boolean settles(FileRecord latest, String version) {
    if (!latest.version().equals(version) || latest.goneAt() != null) {
      return false;
    }
    return switch (latest.status()) {
      // Without content it was renamed away, and may have been renamed back.
      case LOADED, UNCHANGED -> latest.content() != null && !isStandIn(latest);
      case EMPTY, FAILED, HELD, SKIPPED -> true;
      case SUPERSEDED, MISSING -> false;
    };
  }

  /** Whether a record stands for rows whose file has not been seen since the ledger was rebuilt. */
  static boolean isStandIn(FileRecord record) {
    return record.content() != null && record.size() == 0;
  }

  static boolean isLoad(FileRecord record) {
    return record.status() == Status.LOADED || record.status() == Status.UNCHANGED;
  }

  public static boolean hasCause(FileRecord record, Cause cause) {
    return record.reason() != null && record.reason().cause() == cause;
  }
}
