package io.kelpline.engine.read;

import com.google.common.collect.Sets;
import io.kelpline.tables.parquet.RowHashes.Profile;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * The columns that could make a delivery differ from an earlier one in every row, though it repeats
 * it.
 */
final class DoubtfulColumns {
  private DoubtfulColumns() {}

  /**
   * Those that only one of the two has, as when an export gains, loses or renames a column, and
   * those that an operator has changed since the earlier one was loaded.
   */
  static SortedSet<String> of(Profile fresh, Profile earlier, Map<String, Instant> editedAt) {
    SortedSet<String> doubtful = new TreeSet<>();
    if (areOfAKind(fresh.columns(), earlier.columns())) {
      doubtful.addAll(Sets.symmetricDifference(fresh.columns(), earlier.columns()));
    }
    editedAt.forEach(
        (column, at) -> {
          if (!at.isBefore(earlier.ingestedAt())
              && (fresh.columns().contains(column) || earlier.columns().contains(column))) {
            doubtful.add(column);
          }
        });
    if (doubtful.containsAll(Sets.intersection(fresh.columns(), earlier.columns()))) {
      // Nothing would be left to compare.
      doubtful.clear();
    }
    return doubtful;
  }

  /** Whether one has all of the other's columns, or they share most of them. */
  private static boolean areOfAKind(Set<String> some, Set<String> others) {
    int shared = Sets.intersection(some, others).size();
    return shared > 0
        && (shared == Math.min(some.size(), others.size())
            || 2 * shared > Math.max(some.size(), others.size()));
  }
}
