package io.kelpline.engine.identity;

import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.checkpoint.RowSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * What an unload takes of one record: a held version, or the rows that were loaded in its time. A
 * record also stands for the rows of the versions that it grew from, which may be older.
 *
 * @param rows how many the history counts for those row sets
 */
public record Unloading(FileRecord record, List<RowSet> rowSets, long rows) {
  /**
   * Empty if the order is not for this record.
   *
   * @param named see {@link Order#paths}
   */
  public static Optional<Unloading> of(
      FileRecord record, Order order, Predicate<String> named, LedgerView ledger) {
    List<RowSet> all = RecordRules.rowSets(record);
    // The table shows a renamed file under the name that it was loaded with, so that counts too.
    if (!named.test(record.path()) && all.stream().map(RowSet::path).noneMatch(named)) {
      return Optional.empty();
    }
    if (all.isEmpty()) {
      return Optional.of(new Unloading(record, all, 0))
          .filter(held -> record.hold() != null && order.covers(record));
    }
    boolean isRenamed = RecordRules.hasCause(record, Cause.RENAMED_FROM);
    // Most records brought their rows themselves, and a long history need not be read for each.
    boolean isPlain = !isRenamed && record.rows() > 0 && all.size() == 1;
    Map<RowSet, FileRecord> loads = isPlain ? Map.of() : loadsOf(all, ledger);
    List<RowSet> since =
        all.stream()
            .filter(
                set ->
                    !loads.getOrDefault(set, record).times().committedAt().isBefore(order.since()))
            .toList();
    // What it has grown by since the order was given goes too.
    if (since.stream().noneMatch(set -> order.covers(loads.getOrDefault(set, record)))) {
      return Optional.empty();
    }
    long rows = since.stream().mapToLong(set -> loads.getOrDefault(set, record).rows()).sum();
    return Optional.of(new Unloading(record, since, rows + (isRenamed ? record.rows() : 0)));
  }

  /** The records that brought these rows. One that was renamed has passed its count on. */
  private static Map<RowSet, FileRecord> loadsOf(List<RowSet> rowSets, LedgerView ledger) {
    Map<RowSet, FileRecord> loads = new HashMap<>();
    for (String path : rowSets.stream().map(RowSet::path).distinct().toList()) {
      try (var history = ledger.history(path)) {
        history.forEachRemaining(
            each -> {
              if ((each.rows() > 0 && !RecordRules.hasCause(each, Cause.RENAMED_FROM))
                  || RecordRules.hasCause(each, Cause.RENAMED_TO)) {
                loads.putIfAbsent(new RowSet(path, each.version()), each);
              }
            });
      }
    }
    return loads;
  }
}
