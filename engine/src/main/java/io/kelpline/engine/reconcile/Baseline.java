package io.kelpline.engine.reconcile;

import io.kelpline.checkpoint.Change;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Status;
import io.kelpline.checkpoint.Times;
import io.kelpline.core.Outages;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.commit.Settings;
import io.kelpline.engine.read.Workplace;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.ingest.batch.Known;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * For {@code includeExistingFiles=false}: records the files from before the first start as skipped,
 * so that no later scan loads them and a later arrival loads whatever its modification time.
 */
public final class Baseline {
  private static final int FILES_PER_COMMIT = 10_000;

  private Baseline() {}

  /** Does its work at the very first start, and again if that was cut short. */
  public static void establish(
      Workplace workplace, Committer committer, Outages outages, Instant startedAt) {
    Optional<String> state = committer.ledger().setting(Settings.BASELINE);
    if (state.equals(Optional.of(Settings.DONE))) {
      return;
    }
    if (workplace.spec().options().get(IngestOptions.INCLUDE_EXISTING_FILES)) {
      committer.note(Settings.BASELINE, Settings.DONE);
      return;
    }
    Instant cutoff = state.map(Instant::parse).orElse(startedAt);
    commit(committer, outages, List.of(new Change.Setting(Settings.BASELINE, cutoff.toString())));
    List<Change> changes = new ArrayList<>();
    Walk.Visitor leaveOut =
        file -> {
          if (file.changedAt().isBefore(cutoff)) {
            changes.add(
                new Change.Put(leftOut(file, cutoff, committer.table().tip().number() + 1)));
          }
          if (changes.size() >= FILES_PER_COMMIT) {
            committer.commit(changes);
            changes.clear();
          }
        };
    new Walk(workplace.store(), workplace.spec().filter(), outages, leaveOut).all();
    changes.add(new Change.Setting(Settings.BASELINE, Settings.DONE));
    commit(committer, outages, changes);
  }

  private static void commit(Committer committer, Outages outages, List<Change> changes) {
    outages.run("note the existing files", () -> committer.commit(changes));
  }

  private static FileRecord leftOut(StoredFile file, Instant at, long tableVersion) {
    return new FileRecord(
        file.path(),
        0,
        file.version(),
        file.origin(),
        file.size(),
        Status.SKIPPED,
        0,
        0,
        Known.LEFT_OUT,
        new Times(file.changedAt(), at, at, at, at),
        tableVersion,
        null,
        null);
  }
}
