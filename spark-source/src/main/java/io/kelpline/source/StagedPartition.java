package io.kelpline.source;

import com.google.common.primitives.Longs;
import io.kelpline.tables.LoadedFile;
import io.kelpline.tables.stage.StageEntry;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.connector.read.InputPartition;

/** One task's share of a batch. */
record StagedPartition(WantedColumns wanted, List<Piece> pieces) implements InputPartition {
  private static final long COST_OF_OPENING = 16L << 10;
  private static final long LEAST_BYTES = 512L << 10;
  private static final long MOST_BYTES = 64L << 20;
  private static final long ROW_GROUP_BYTES = 4L << 20;

  /**
   * The row groups of a part whose middle lies between two offsets.
   *
   * @param schema its entry's, as JSON
   * @param files its entry's, if their metadata is wanted
   */
  record Piece(String part, long from, long to, String schema, List<LoadedFile> files)
      implements Serializable {}

  /** In the order of the entries, and of equal size as far as that is worth a task. */
  static List<StagedPartition> plan(List<StageEntry> entries, WantedColumns wanted, int cores) {
    long total =
        entries.stream()
            .flatMap(entry -> entry.parts().stream())
            .mapToLong(part -> part.size() + COST_OF_OPENING)
            .sum();
    long share = Longs.constrainToRange(total / cores + 1, LEAST_BYTES, MOST_BYTES);
    List<StagedPartition> partitions = new ArrayList<>();
    long filled = 0;
    for (StageEntry entry : entries) {
      List<LoadedFile> files = wanted.metadata() ? entry.files() : List.of();
      for (StageEntry.Part part : entry.parts()) {
        long count =
            Math.max(1, Math.round((double) part.size() / Math.max(share, ROW_GROUP_BYTES)));
        for (long i = 0; i < count; i++) {
          var piece =
              new Piece(
                  part.name(),
                  part.size() * i / count,
                  part.size() * (i + 1) / count,
                  entry.schema(),
                  files);
          long cost = piece.to - piece.from + COST_OF_OPENING;
          if (partitions.isEmpty() || filled + cost / 2 > share) {
            partitions.add(new StagedPartition(wanted, new ArrayList<>()));
            filled = 0;
          }
          partitions.get(partitions.size() - 1).pieces.add(piece);
          filled += cost;
        }
      }
    }
    return partitions;
  }
}
