package io.kelpline.cli.service;

import static java.util.Objects.requireNonNull;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Status;
import io.kelpline.core.options.Option;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.identity.Landed;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** What one run has done, for its summary and its exit code. It logs the files that need a look. */
public final class Tally implements CommitListener {
  private static final Logger LOG = LoggerFactory.getLogger(Tally.class);
  private static final int MOST_NAMED_A_COMMIT = 20;

  private final Map<Status, Long> files = new EnumMap<>(Status.class);
  private final Level commits;
  private long rows;
  private long rescuedRows;

  /** Each commit with rows is logged at this level. */
  public Tally(Level commits) {
    this.commits = commits;
  }

  @Override
  public synchronized void committed(List<Landed> landed, Instant at) {
    long filesBefore = files(Status.LOADED);
    long rowsBefore = rows;
    int troubled = 0;
    for (Landed file : landed) {
      FileRecord record = file.record();
      Status status = file.effect();
      files.merge(status, 1L, Long::sum);
      if (status == Status.LOADED) {
        rows += record.rows();
        rescuedRows += record.rescuedRows();
      } else if ((status == Status.FAILED || status == Status.SKIPPED)
          && troubled++ < MOST_NAMED_A_COMMIT) {
        LOG.warn(
            "{} {}: {}",
            Option.spelling(status),
            record.path(),
            requireNonNull(record.reason()).text());
      }
    }
    if (rows > rowsBefore) {
      LOG.atLevel(commits)
          .log(
              "Committed version {}: files={} rows={}",
              landed.get(0).record().tableVersion(),
              files(Status.LOADED) - filesBefore,
              rows - rowsBefore);
    }
    if (troubled > MOST_NAMED_A_COMMIT) {
      LOG.warn(
          "{} more failed or were skipped: `kelpline files` lists them.",
          troubled - MOST_NAMED_A_COMMIT);
    }
  }

  public synchronized long files(Status status) {
    return files.getOrDefault(status, 0L);
  }

  public synchronized long allFiles() {
    return files.values().stream().mapToLong(Long::longValue).sum();
  }

  public synchronized long rows() {
    return rows;
  }

  public synchronized long rescuedRows() {
    return rescuedRows;
  }

  public synchronized boolean needsALook() {
    return files(Status.FAILED) > 0 || files.keySet().equals(Set.of(Status.SKIPPED));
  }
}
