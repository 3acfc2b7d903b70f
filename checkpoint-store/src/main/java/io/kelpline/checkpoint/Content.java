package io.kelpline.checkpoint;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Bytes that were loaded.
 *
 * @param lastBlockSeed the digest of the whole 256 KiB blocks before the one that holds the last
 *     byte, from which the digest can go on when the file grows. Null for a file of one block, and
 *     in records of format 1.
 * @param resumable whether they ended with a whole row, so that a grown file can go on from there
 * @param rowSets where their rows stand: nearly always just the record's own path and version, and
 *     none once they were taken out
 */
public record Content(
    long digest, @Nullable Long lastBlockSeed, boolean resumable, List<RowSet> rowSets)
    implements Serializable {
  public Content {
    rowSets = List.copyOf(rowSets);
  }
}
