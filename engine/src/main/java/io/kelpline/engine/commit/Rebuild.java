package io.kelpline.engine.commit;

import com.google.common.collect.Iterators;
import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.Change;
import io.kelpline.checkpoint.Content;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.checkpoint.Reason;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.checkpoint.Status;
import io.kelpline.checkpoint.Times;
import io.kelpline.core.store.Fingerprint;
import io.kelpline.engine.merge.DeletedKeys;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableState;
import io.kelpline.tables.parquet.DataFiles;
import io.kelpline.tables.parquet.RowSets;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Fills an empty ledger from the table's own rows. The table gives only paths and versions, so each
 * becomes a stand-in, which the file's real record replaces when a scan has found and read it.
 */
public final class Rebuild {
  private static final int CHANGES_PER_COMMIT = 10_000;

  private Rebuild() {}

  /** Does nothing unless the start asked for a rebuild, or an earlier one was cut short. */
  public static void finishIfPending(Committer committer, TaskResources resources)
      throws IOException {
    LedgerView ledger = committer.ledger();
    if (!ledger.setting(Settings.REBUILT).equals(Optional.of(Settings.PENDING))) {
      return;
    }
    try (var leftOver = ledger.latestUnder("/", "")) {
      for (var some = Iterators.partition(leftOver, CHANGES_PER_COMMIT); some.hasNext(); ) {
        List<FileRecord> records = some.next();
        committer.commitToLedger(
            () -> records.stream().<Change>map(r -> new Change.Forget(r.path())).toList());
      }
    }
    TableLayout layout = committer.table().current().layout();
    List<Change> last = new ArrayList<>(standInsForAll(committer, resources.dataFiles(layout)));
    if (layout.keys().isPresent()) {
      String deleted = DeletedKeys.found(resources, layout.keys().get()).json();
      last.add(new Change.Setting(Settings.DELETED_KEYS, deleted));
    }
    last.add(new Change.Setting(Settings.REBUILT_AT, Instant.now().toString()));
    last.add(new Change.Setting(Settings.REBUILT, Settings.DONE));
    last.add(new Change.Setting(Settings.BASELINE, Settings.DONE));
    committer.commitToLedger(() -> last);
  }

  /** Commits most of them, and gives the last ones. */
  private static List<Change> standInsForAll(Committer committer, DataFiles files)
      throws IOException {
    Map<RowSet, RowSets.Count> rows = new LinkedHashMap<>();
    TableState table = committer.table().current();
    table.forEachFile(
        live -> {
          RowSets.count(files, table.rowsOf(live).file(), rows);
          if (rows.size() >= CHANGES_PER_COMMIT) {
            committer.commitToLedger(() -> standIns(rows, committer));
            rows.clear();
          }
        });
    return standIns(rows, committer);
  }

  private static List<Change> standIns(Map<RowSet, RowSets.Count> rows, Committer committer) {
    LedgerView ledger = committer.ledger();

    Map<String, Long> lastSequence = new HashMap<>();
    List<Change> changes = new ArrayList<>();
    rows.forEach(
        (set, count) -> {
          if (!Fingerprint.isValid(set.version())) {
            return;
          }
          // A stand-in's origin is its version, by which it is found again even after a rename.
          Optional<FileRecord> known =
              ledger.holderOf(set.version()).filter(record -> record.path().equals(set.path()));
          long sequence =
              known.isPresent()
                  ? known.get().sequence()
                  : lastSequence.merge(
                      set.path(),
                      ledger.latest(set.path()).map(record -> record.sequence() + 1).orElse(0L),
                      (last, first) -> last + 1);
          Instant at = count.ingestedAt();
          changes.add(
              new Change.Put(
                  new FileRecord(
                      set.path(),
                      sequence,
                      set.version(),
                      set.version(),
                      0,
                      Status.LOADED,
                      count.rows() + known.map(FileRecord::rows).orElse(0L),
                      0,
                      new Reason(Cause.STAND_IN, "found in the table when the ledger was rebuilt"),
                      new Times(at, at, at, at, at),
                      committer.table().current().number(),
                      new Content(0, null, false, List.of(set)),
                      null)));
        });
    return changes;
  }
}
