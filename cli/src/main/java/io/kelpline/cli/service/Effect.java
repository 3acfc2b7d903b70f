package io.kelpline.cli.service;

import static io.kelpline.engine.identity.RecordRules.hasCause;

import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.engine.identity.Landed;
import org.slf4j.event.Level;

/** What a commit did with a file, in the words of the log. */
public enum Effect {
  LOADED(Level.DEBUG),
  /** It loaded, and earlier rows left the table for it. */
  REPLACED(Level.INFO),
  /** It holds every row of an earlier delivery, and more. */
  EXTENDED(Level.INFO),
  MOVED(Level.DEBUG),
  UNLOADED(Level.INFO),
  UNCHANGED(Level.DEBUG),
  EMPTY(Level.DEBUG),
  HELD(Level.WARN),
  FAILED(Level.WARN),
  SKIPPED(Level.WARN),
  SUPERSEDED(Level.INFO),
  MISSING(Level.WARN);

  /** At which level such a file is logged by name, with its reason. */
  final Level level;

  Effect(Level level) {
    this.level = level;
  }

  static Effect of(Landed file) {
    FileRecord record = file.record();
    return switch (file.effect()) {
      case LOADED -> {
        if (hasCause(record, Cause.EXTENDS)) {
          yield EXTENDED;
        }
        yield hasCause(record, Cause.REPLACED) ? REPLACED : LOADED;
      }
      case UNCHANGED -> hasCause(record, Cause.RENAMED_FROM) ? MOVED : UNCHANGED;
      case SKIPPED -> hasCause(record, Cause.UNLOADED) ? UNLOADED : SKIPPED;
      case EMPTY -> EMPTY;
      case HELD -> HELD;
      case FAILED -> FAILED;
      case SUPERSEDED -> SUPERSEDED;
      case MISSING -> MISSING;
    };
  }
}
