package io.kelpline.source;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Status;
import io.kelpline.core.Terminal;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.ShellWord;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.identity.Landed;
import io.kelpline.engine.operate.Advice;
import io.kelpline.engine.operate.History;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Names the files that have not loaded in the log. */
final class Troubles implements CommitListener {
  private static final Logger LOG = LoggerFactory.getLogger(Troubles.class);
  private static final int MOST_NAMED_A_MINUTE = 20;
  private static final Set<Status> WORTH_A_WARNING =
      Set.of(Status.FAILED, Status.HELD, Status.SKIPPED, Status.MISSING);

  private final Advice advice;
  private Instant minuteEnds = Instant.MIN;
  private int named;

  Troubles(Advice advice) {
    this.advice = advice;
  }

  @Override
  public synchronized void committed(List<Landed> files, Instant at) {
    for (Landed file : files) {
      if (WORTH_A_WARNING.contains(file.record().status())) {
        warnOf(file.record(), at);
      }
    }
  }

  private void warnOf(FileRecord record, Instant at) {
    if (at.isAfter(minuteEnds)) {
      minuteEnds = at.plusSeconds(60);
      named = 0;
    }
    if (++named <= MOST_NAMED_A_MINUTE) {
      // On one line, so that a file's name cannot pass for a line of the log. JSON's escapes would
      // break the quoting of a command in the reason.
      LOG.warn(
          "{} {}: {}",
          Option.spelling(record.status()),
          Terminal.plain(record.path()),
          Terminal.plain(String.valueOf(History.reason(record, advice))));
    } else if (named == MOST_NAMED_A_MINUTE + 1) {
      LOG.warn(
          "More files have not loaded. `{}` lists them.",
          ShellWord.command("files", advice.table()));
    }
  }
}
