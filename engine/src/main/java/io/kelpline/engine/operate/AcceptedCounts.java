package io.kelpline.engine.operate;

import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.checkpoint.DamagedCheckpointException;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.engine.commit.StoredJson;
import io.kelpline.engine.identity.Lineage;
import java.io.IOException;
import java.util.List;
import org.slf4j.LoggerFactory;

/**
 * The row counts that an operator has accepted in place of the ledger's. Only audits read them, so
 * they are a file of their own and need no driver.
 *
 * @param tableVersion the version in which they were counted
 */
public record AcceptedCounts(int format, long tableVersion, List<Count> counts) {
  private static final int FORMAT = 1;
  private static final String NAME = "pipeline/accepted.json";

  /**
   * The table's rows under one path and version.
   *
   * @param stray whether the ledger counted none there
   */
  public record Count(String path, String version, long rows, boolean stray) {
    public RowSet rowSet() {
      return new RowSet(path, version);
    }
  }

  /** Replaces all that were accepted before. */
  public static void write(CheckpointStorage storage, long tableVersion, List<Count> counts)
      throws IOException {
    StoredJson.write(storage, NAME, new AcceptedCounts(FORMAT, tableVersion, counts));
  }

  /** Those whose rows have not been loaded again since. */
  public static List<Count> standing(CheckpointStorage storage, LedgerView ledger)
      throws IOException {
    try {
      return StoredJson.read(storage, NAME, FORMAT, AcceptedCounts.class).stream()
          .flatMap(
              all ->
                  all.counts.stream()
                      .filter(
                          count ->
                              Lineage.lastWritten(ledger, count.rowSet()).orElse(0L)
                                  <= all.tableVersion))
          .toList();
    } catch (DamagedCheckpointException e) {
      LoggerFactory.getLogger(AcceptedCounts.class)
          .warn("Ignoring the accepted row counts: {}. Accept them again.", e.getMessage());
      return List.of();
    }
  }
}
