package io.kelpline.engine;

import static io.kelpline.engine.identity.RecordRules.hasCause;

import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.engine.identity.Landed;
import io.kelpline.engine.identity.Occasion;

/** What a commit did with a file, in a user's words. It is finer than the file's status. */
public enum Effect {
  LOADED,
  /** It loaded, and earlier rows left the table for it. */
  REPLACED,
  /** It holds every row of an earlier delivery, and more. */
  EXTENDED,
  MOVED,
  UNLOADED,
  UNCHANGED,
  EMPTY,
  HELD,
  FAILED,
  SKIPPED,
  SUPERSEDED,
  MISSING;

  public static Effect of(Landed file) {
    FileRecord record = file.record();
    if (file.occasion() == Occasion.UNLOAD || hasCause(record, Cause.UNLOADED)) {
      return UNLOADED;
    }
    return switch (file.effect()) {
      case LOADED -> {
        if (hasCause(record, Cause.EXTENDS)) {
          yield EXTENDED;
        }
        yield file.replacedRows() ? REPLACED : LOADED;
      }
      case UNCHANGED -> hasCause(record, Cause.RENAMED_FROM) ? MOVED : UNCHANGED;
      case SKIPPED -> SKIPPED;
      case EMPTY -> EMPTY;
      case HELD -> HELD;
      case FAILED -> FAILED;
      case SUPERSEDED -> SUPERSEDED;
      case MISSING -> MISSING;
    };
  }
}
