package io.kelpline.tables.delta;

import com.google.common.collect.Maps;
import io.delta.kernel.internal.actions.AddFile;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.RowKeys;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Chooses small data files to merge. Only files of a like size are merged, so a row is rewritten a
 * few times in its life, however long the table lives.
 */
final class Compaction {
  private static final int FEWEST_FILES = 16;
  private static final long SMALLEST_TIER_BYTES = 128L << 10;
  private static final long SMALL_BYTES = 32L << 20;
  private static final long MOST_BYTES = 128L << 20;

  // With keys, a merge writes a whole file again for one row.
  private static final int SMALLER_WITH_KEYS = 32;
  private static final int MOST_FILES_A_ROUND = 50_000;
  // So that, with so many files, some tier has enough to merge.
  private static final int MOST_TIERS_A_ROUND = MOST_FILES_A_ROUND / FEWEST_FILES;

  private record Tier(Map<String, String> partition, int level) {}

  private Compaction() {}

  static List<List<DeltaFile>> plan(DeltaState table) throws IOException {
    if (!TableRules.letsRowsMove(table.layout())) {
      return List.of();
    }
    List<List<DeltaFile>> groups = new ArrayList<>();
    for (List<DeltaFile> tier : crowdedTiers(table)) {
      tier.sort(Comparator.comparingLong(live -> live.action().getModificationTime()));
      List<DeltaFile> group = new ArrayList<>();
      long bytes = 0;
      for (DeltaFile live : tier) {
        group.add(live);
        bytes += live.file().size();
        if (bytes >= limit(MOST_BYTES, table)) {
          groups.add(group);
          group = new ArrayList<>();
          bytes = 0;
        }
      }
      if (group.size() >= FEWEST_FILES) {
        groups.add(group);
      }
    }
    return groups;
  }

  /** In two passes, since most small files of an old table lie in partitions that are done with. */
  private static Collection<List<DeltaFile>> crowdedTiers(DeltaState table) throws IOException {
    Set<LiveFile> full = fullOfKeys(table);
    Map<Tier, LongSummaryStatistics> sizes = new HashMap<>();
    table.forEachAction(
        /* withStats= */ false,
        add -> {
          if (isMergeable(add, table, full)) {
            sizes
                .computeIfAbsent(tier(add), tier -> new LongSummaryStatistics())
                .accept(add.getSize());
          }
        });
    sizes
        .values()
        .removeIf(
            tier -> tier.getCount() < FEWEST_FILES && tier.getSum() < limit(MOST_BYTES, table));
    Map<Tier, List<DeltaFile>> tiers = new HashMap<>();
    var taken = new AtomicInteger();
    if (!sizes.isEmpty()) {
      table.forEachAction(
          /* withStats= */ false,
          add -> {
            if (!isMergeable(add, table, full)) {
              return;
            }
            Tier tier = tier(add);
            if (sizes.containsKey(tier)
                && (tiers.containsKey(tier) || tiers.size() < MOST_TIERS_A_ROUND)
                && taken.incrementAndGet() <= MOST_FILES_A_ROUND) {
              tiers
                  .computeIfAbsent(tier, key -> new ArrayList<>())
                  .add(new DeltaFile(add, table.number()));
            }
          });
    }
    return tiers.values();
  }

  private static long limit(long bytes, DeltaState table) {
    return table.layout().keys().isPresent() ? bytes / SMALLER_WITH_KEYS : bytes;
  }

  /** However small these are, joining them would give as many files again. */
  private static Set<LiveFile> fullOfKeys(DeltaState table) throws IOException {
    return table.layout().keys().isEmpty()
        ? Set.of()
        : Maps.filterValues(table.keyRanges(), keys -> keys.rows() > RowKeys.ROWS_IN_A_FILE / 2)
            .keySet();
  }

  private static boolean isMergeable(AddFile add, DeltaState table, Set<LiveFile> full) {
    return DataFile.isOwn(add.getPath())
        && add.getSize() < limit(SMALL_BYTES, table)
        && add.getDeletionVector().isEmpty()
        && (full.isEmpty() || !full.contains(new DeltaFile(add, table.number())));
  }

  private static Tier tier(AddFile add) {
    DataFile file = DeltaFile.describe(add);
    int level = 0;
    for (long limit = SMALLEST_TIER_BYTES; file.size() >= limit; limit *= FEWEST_FILES) {
      level++;
    }
    return new Tier(file.partition(), level);
  }
}
