package io.kelpline.engine.reconcile;

import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.Change;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Reason;
import io.kelpline.checkpoint.Status;
import io.kelpline.checkpoint.Times;
import io.kelpline.core.Outages;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.commit.Settings;
import io.kelpline.engine.identity.RecordRules;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.spec.IngestOptions;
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
      TaskResources resources, Committer committer, Outages outages, Instant startedAt) {
    Optional<String> state = committer.ledger().setting(Settings.BASELINE);
    if (state.equals(Optional.of(Settings.DONE))) {
      return;
    }
    if (resources.spec().options().get(IngestOptions.INCLUDE_EXISTING_FILES)) {
      committer.note(Settings.BASELINE, Settings.DONE);
      return;
    }
    Instant cutoff = state.map(Instant::parse).orElse(startedAt);
    committer.commitToLedger(
        () -> List.of(new Change.Setting(Settings.BASELINE, cutoff.toString())));
    List<Change> changes = new ArrayList<>();
    Walk.Visitor leaveOut =
        file -> {
          if (file.changedAt().isBefore(cutoff)) {
            changes.add(
                new Change.Put(leftOut(file, cutoff, committer.table().current().number() + 1)));
          }
          if (changes.size() >= FILES_PER_COMMIT) {
            committer.commitToLedger(() -> changes);
            changes.clear();
          }
        };
    new Walk(resources.store(), resources.spec().filter(), outages, leaveOut).all();
    changes.add(new Change.Setting(Settings.BASELINE, Settings.DONE));
    committer.commitToLedger(() -> changes);
  }

  private static FileRecord leftOut(StoredFile file, Instant at, long tableVersion) {
    var record =
        new FileRecord(
            file.path(),
            0,
            file.version(),
            file.origin(),
            file.size(),
            Status.SKIPPED,
            0,
            0,
            new Reason(
                Cause.LEFT_OUT, "it was there before the first start (includeExistingFiles=false)"),
            new Times(file.changedAt(), at, at, at, at),
            tableVersion,
            null,
            null);
    return RecordRules.traceable(record, file);
  }
}
