package io.kelpline.tables.versioned;

import com.google.common.collect.Maps;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.RowKeys;
import io.kelpline.tables.TableState;
import io.kelpline.tables.parquet.RowWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Chooses small data files to merge. Only files of a like size are merged, so a row is rewritten a
 * few times in its life, however long the table lives.
 *
 * <p>Replacing a file's rows writes their data file again, and most corrections come soon. So the
 * newest rows stay in files of a few megabytes.
 */
final class CompactionPlan {
  private static final int FEWEST_FILES = 16;
  private static final long SMALLEST_TIER_BYTES = 128L << 10;
  private static final long RIPE_BYTES = RowWriter.SHARED_FILE_BYTES / 2;
  private static final int RIPE_LEVEL = levelOf(RIPE_BYTES);
  private static final int RIPE_FILES_KEPT = 128;
  private static final long SMALL_BYTES = 32L << 20;
  private static final long MOST_BYTES = 128L << 20;

  // With keys, a merge writes a whole file again for one row.
  private static final int SMALLER_WITH_KEYS = 32;
  private static final int MOST_FILES_A_ROUND = 50_000;
  // So that, with so many files, some tier has enough to merge.
  private static final int MOST_TIERS_A_ROUND = MOST_FILES_A_ROUND / FEWEST_FILES;

  private record Tier(Map<String, String> partition, int level) {}

  private final TableState table;
  private final Set<LiveFile> full;
  private final Set<LiveFile> newestRipe;

  private CompactionPlan(TableState table) throws IOException {
    this.table = table;
    // However small these are, joining them would give as many files again.
    full =
        table.layout().keys().isEmpty()
            ? Set.of()
            : Maps.filterValues(table.keyRanges(), keys -> keys.rows() > RowKeys.ROWS_IN_A_FILE / 2)
                .keySet();
    Queue<ListedFile> newest = new PriorityQueue<>(Comparator.comparingLong(ListedFile::age));
    table.forEachFile(
        live -> {
          long size = live.file().size();
          if (size >= RIPE_BYTES && size < 4 * RIPE_BYTES) {
            newest.add((ListedFile) live);
            if (newest.size() > RIPE_FILES_KEPT) {
              newest.remove();
            }
          }
        });
    newestRipe = Set.copyOf(newest);
  }

  static List<List<ListedFile>> of(TableState table) throws IOException {
    return new CompactionPlan(table).groups();
  }

  private List<List<ListedFile>> groups() throws IOException {
    List<List<ListedFile>> groups = new ArrayList<>();
    for (List<ListedFile> tier : crowdedTiers()) {
      tier.sort(Comparator.comparingLong(ListedFile::age));
      List<ListedFile> group = new ArrayList<>();
      long bytes = 0;
      long enough = enoughFor(tier(tier.get(0).file()));
      for (ListedFile live : tier) {
        group.add(live);
        bytes += live.file().size();
        if (bytes >= enough) {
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
  private Collection<List<ListedFile>> crowdedTiers() throws IOException {
    Map<Tier, LongSummaryStatistics> sizes = new HashMap<>();
    forEachMergeable(
        live ->
            sizes
                .computeIfAbsent(tier(live.file()), tier -> new LongSummaryStatistics())
                .accept(live.file().size()));
    sizes
        .entrySet()
        .removeIf(
            tier ->
                tier.getValue().getCount() < FEWEST_FILES
                    && tier.getValue().getSum() < enoughFor(tier.getKey()));

    Map<Tier, List<ListedFile>> tiers = new HashMap<>();
    var taken = new AtomicInteger();
    if (!sizes.isEmpty()) {
      forEachMergeable(
          live -> {
            Tier tier = tier(live.file());
            if (sizes.containsKey(tier)
                && (tiers.containsKey(tier) || tiers.size() < MOST_TIERS_A_ROUND)
                && taken.incrementAndGet() <= MOST_FILES_A_ROUND) {
              tiers.computeIfAbsent(tier, key -> new ArrayList<>()).add(live);
            }
          });
    }
    return tiers.values();
  }

  /** The bytes at which a group is complete. */
  private long enoughFor(Tier tier) {
    return tier.level < RIPE_LEVEL && table.layout().keys().isEmpty()
        ? 3 * RIPE_BYTES / 2
        : limit(MOST_BYTES);
  }

  private long limit(long bytes) {
    return table.layout().keys().isPresent() ? bytes / SMALLER_WITH_KEYS : bytes;
  }

  private void forEachMergeable(Consumer<ListedFile> visitor) throws IOException {
    long small = limit(SMALL_BYTES);
    table.forEachFile(
        file -> {
          var live = (ListedFile) file;
          if (DataFile.isOwn(live.file().path())
              && live.file().size() < small
              && !live.hasDeletedRows()
              && !full.contains(live)
              && !newestRipe.contains(live)) {
            visitor.accept(live);
          }
        });
  }

  private static Tier tier(DataFile file) {
    return new Tier(file.partition(), levelOf(file.size()));
  }

  private static int levelOf(long bytes) {
    int level = 0;
    for (long limit = SMALLEST_TIER_BYTES; bytes >= limit; limit *= FEWEST_FILES) {
      level++;
    }
    return level;
  }
}
