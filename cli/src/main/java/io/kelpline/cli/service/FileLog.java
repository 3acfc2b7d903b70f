package io.kelpline.cli.service;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.core.Terminal;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.ShellWord;
import io.kelpline.engine.Effect;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.identity.Landed;
import io.kelpline.engine.operate.Advice;
import io.kelpline.engine.operate.History;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Logs what happens to files. In each period the first few commits, and the first few files of each
 * kind, are logged at once; the rest are summed up at its end, so a flood makes few lines.
 */
final class FileLog implements CommitListener {
  private static final Logger LOG = LoggerFactory.getLogger(FileLog.class);
  private static final int MOST_COMMITS_A_PERIOD = 5;
  private static final int MOST_NAMED_A_PERIOD = 10;

  /** A period's files of one kind. */
  private record Seen(long count, FileRecord last) {}

  private final Level commitLevel;
  private final Advice advice;
  private final Map<Effect, Seen> seen = new EnumMap<>(Effect.class);
  private Tally unlogged = new Tally();
  private int commits;
  private long tableVersion;

  /** The sums of commits are logged at this level. */
  FileLog(Level commitLevel, Advice advice) {
    this.advice = advice;
    this.commitLevel = commitLevel;
  }

  @Override
  public synchronized void committed(List<Landed> files, Instant at) {
    for (Landed file : files) {
      name(Effect.of(file), file.record());
      tableVersion = Math.max(tableVersion, file.record().tableVersion());
    }
    unlogged.committed(files, at);
    if (!files.isEmpty() && ++commits <= MOST_COMMITS_A_PERIOD) {
      logSum();
    }
  }

  private void name(Effect effect, FileRecord record) {
    Seen before = seen.get(effect);
    long count = before == null ? 1 : before.count() + 1;
    seen.put(effect, new Seen(count, record));
    if (count <= MOST_NAMED_A_PERIOD) {
      LOG.atLevel(levelOf(effect)).log("{} {}", Option.spelling(effect), withReason(record));
    }
  }

  private static Level levelOf(Effect effect) {
    return switch (effect) {
      case HELD, FAILED, SKIPPED, MISSING -> Level.WARN;
      case REPLACED, EXTENDED, UNLOADED, SUPERSEDED -> Level.INFO;
      case LOADED, MOVED, UNCHANGED, EMPTY -> Level.DEBUG;
    };
  }

  private String withReason(FileRecord record) {
    String reason = History.reason(record, advice);
    return reason == null ? record.path() : record.path() + ": " + reason;
  }

  private void logSum() {
    if (unlogged.allFiles() > 0) {
      LOG.atLevel(commitLevel)
          .log("{}. The table is at version {}.", unlogged.inWords(), tableVersion);
      unlogged = new Tally();
    }
  }

  synchronized void endPeriod() {
    seen.forEach(
        (effect, files) -> {
          if (files.count() > MOST_NAMED_A_PERIOD) {
            LOG.atLevel(levelOf(effect))
                .log(
                    "{} {}, which `{}` lists. The last is {}",
                    Option.spelling(effect),
                    Terminal.count(files.count() - MOST_NAMED_A_PERIOD, "more file"),
                    ShellWord.command("files", advice.table()),
                    withReason(files.last()));
          }
        });
    seen.clear();
    logSum();
    commits = 0;
  }
}
