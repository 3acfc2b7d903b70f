package io.kelpline.tables;

import io.kelpline.checkpoint.RecordId;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.core.KelplineException;
import io.kelpline.core.UsageException;
import io.kelpline.core.store.Location;
import io.kelpline.tables.parquet.DataFiles;
import io.kelpline.tables.parquet.RowRemoval;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.function.Function;
import org.apache.spark.sql.types.StructType;

/**
 * A table that one driver loads, in any format. Every commit is for the version after the one that
 * this sink last saw, so once another driver has fenced it, it can never commit again.
 *
 * <p>An {@link IOException} is an outage. A {@link KelplineException} means that the table was
 * fenced, replaced, taken back or made unfit. Callers take turns to commit and to refresh.
 */
public interface TableSink {
  /** What must be durable before a commit is tried as a version. */
  interface Preparation {
    void before(long version) throws IOException;
  }

  Location location();

  /** What users call it. */
  default String noun() {
    return "table";
  }

  /** Ends a message about a ledger that is damaged or lost. */
  default String wayOutOfDamage() {
    return howToRebuild(location());
  }

  /** Waits until it wants more rows. A table always does. */
  default void awaitRoom() throws InterruptedException {}

  /** Whether the rows committed up to a version are where they were meant to go. */
  default boolean hasDelivered(long version) {
    return true;
  }

  /** Reads the newest version, and changes nothing; empty if there is no table. */
  Optional<TableState> latest() throws IOException;

  /** The layout that a new table would have. A partition column that the schema lacks is text. */
  TableLayout newLayout(StructType schema, List<String> partitionBy);

  /**
   * The layout in which to write data files with this schema. Fields that exist keep their ids. If
   * one has another type, the table has to get that type before it can take such files.
   */
  TableLayout draftLayout(TableLayout layout, StructType schema);

  /**
   * The layout for a commit that gives the table this schema and replaces all of its data files.
   *
   * @throws UsageException if the table cannot have those types
   */
  TableLayout rewrittenLayout(TableLayout layout, StructType schema);

  /** The ways to wider types that the table's size and settings allow. There may be none. */
  Set<Widening> waysToWiden(TableState state, StructType wider) throws IOException;

  /** Makes the table, unless another starter has just done so. */
  TableState create(TableLayout layout) throws IOException;

  /** Refuses a table with a rule that Kelpline could break. */
  void requireWritable(TableState state);

  /** Refuses a table from which Kelpline may not remove rows. */
  void requireRowsRemovable(TableLayout layout);

  /** In words, a commit since Kelpline's last record that took rows of that record back. */
  Optional<String> rewindSinceLastRecord(TableState state) throws IOException;

  /**
   * Sees to it that a power cut cannot take back a version that has been read. On a local disk, a
   * commit is visible before it is synced, and its writer may have died in between.
   */
  void makeDurable() throws IOException;

  /**
   * Takes the table over with a commit that holds no rows. After an error, even one that came after
   * the commit, start again from the next epoch: a rival's commit looks just the same.
   */
  void fence(TableChange change, RecordId first) throws IOException;

  /** The version that this sink last saw or made, from its fence on. */
  TableState current();

  /** Reads the table again. Not for use while the outcome of a commit is unknown. */
  TableState refresh() throws IOException;

  /**
   * Commits a change together with its journal record's id. It goes past other writers' appends,
   * unless their files would not fit its layout.
   */
  CommitResult commit(TableChange change, RecordId record, Preparation preparation);

  /** The data files that may hold any of these rows, each with the work that takes them out. */
  Map<LiveFile, RowRemoval> planRemoval(TableState state, Set<RowSet> unwanted) throws IOException;

  /**
   * Held for writing during a rewrite of all data files, and for reading by whatever replaces or
   * deletes some, so that it cannot undo that work. Taken before the commit lock.
   */
  ReadWriteLock rewriteLock();

  /**
   * Prepares the table's upkeep.
   *
   * @param commitLock held by whoever commits or refreshes
   */
  TableUpkeep upkeep(Lock commitLock, Function<TableLayout, DataFiles> dataFiles, Path scratch);

  /** Ends every message about a ledger and a table that no longer agree. */
  static String howToRebuild(Location table) {
    return (table.isInCatalog()
            ? "move all but _held and _deleted_keys out of the checkpoint folder"
            : "move the checkpoint folder away")
        + " and start with -o rebuildLedger=true, which takes the table's rows as loaded and loads the rest.";
  }

  static KelplineException rewound(Location table, String how) {
    return new KelplineException(
        "The table %s was taken back (%s), so it lacks rows that the ledger counts as loaded. To go on, %s"
            .formatted(table, how, howToRebuild(table)));
  }
}
