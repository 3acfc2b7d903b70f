package io.kelpline.engine.identity;

import com.google.common.collect.Lists;
import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Reason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Tells by their counts which of the rows that a rebuilt ledger found under a name are a file's.
 */
final class StandIns {
  private StandIns() {}

  static Reason inDoubt(FileRecord last) {
    return new Reason(
        Cause.UNEXPLAINED,
        "it now gives another number of rows than the table has of it, so the rebuilt ledger cannot tell whether it grew from earlier versions of %s. If it did, first unload that path, with the _ingested_at of its first rows as --since. In either case, then run `kelpline retry --path`."
            .formatted(last.path()));
  }

  /**
   * The stand-ins that hold a file's rows, oldest first. If it grew, they are its version's and
   * those loaded just before under its name, up to its number of rows. Empty if there are earlier
   * ones and the counts do not meet, as after a changed filter or another writer's DELETE.
   */
  static Optional<List<FileRecord>> ofFile(FileRecord last, List<FileRecord> holders, long rows) {
    Comparator<FileRecord> byTime = Comparator.comparing(record -> record.times().committedAt());
    List<FileRecord> earlier =
        holders.stream()
            .filter(record -> RecordRules.isStandIn(record) && byTime.compare(record, last) < 0)
            .sorted(byTime.reversed())
            .toList();
    List<FileRecord> pieces = new ArrayList<>(List.of(last));
    long found = last.rows();
    for (int i = 0; found < rows && i < earlier.size(); i++) {
      pieces.add(earlier.get(i));
      found += earlier.get(i).rows();
    }
    return found == rows || earlier.isEmpty()
        ? Optional.of(Lists.reverse(pieces))
        : Optional.empty();
  }
}
