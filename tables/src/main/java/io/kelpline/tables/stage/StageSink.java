package io.kelpline.tables.stage;

import static java.util.Objects.requireNonNull;

import io.kelpline.checkpoint.RecordId;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.core.KelplineException;
import io.kelpline.core.UsageException;
import io.kelpline.core.store.Location;
import io.kelpline.tables.CommitResult;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableState;
import io.kelpline.tables.TableUpkeep;
import io.kelpline.tables.Widening;
import io.kelpline.tables.parquet.DataFiles;
import io.kelpline.tables.parquet.RowRemoval;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Keeps committed rows for a Spark query. So a batch that Spark runs again has the same rows,
 * whatever has become of their files.
 */
public final class StageSink implements TableSink {
  /** Ends every message about a checkpoint that a query cannot go on from. */
  public static final String START_OVER =
      "start the query with a new checkpointLocation, from which it reads every file again.";

  private final StageFolder folder;
  private final Optional<StructType> schemaOfRun;
  private final StageQueue queue = new StageQueue();
  private final ReadWriteLock rewriteLock = new ReentrantReadWriteLock();
  private volatile @Nullable StageState current;

  /** For a command, which goes on with the schema that the stage has. */
  public StageSink(Location location, Configuration hadoop) {
    this(location, hadoop, Optional.empty());
  }

  /** For a query, which starts from its own schema. */
  public StageSink(Location location, Configuration hadoop, Optional<StructType> schemaOfRun) {
    folder = new StageFolder(location, hadoop);
    this.schemaOfRun = schemaOfRun;
  }

  /** It is empty until {@link #readQueue} or the fence. */
  public StageQueue queue() {
    return queue;
  }

  /** Changes nothing in the stage, and gives its newest version, if it exists. */
  public Optional<TableState> readQueue() throws IOException {
    Optional<StageEntry> tip = folder.newest();
    if (tip.isPresent()) {
      queue.catchUp(tip.get(), folder);
    }
    return tip.map(this::atStart);
  }

  @Override
  public Location location() {
    return folder.location();
  }

  @Override
  public String noun() {
    return "checkpoint";
  }

  @Override
  public String wayOutOfDamage() {
    return START_OVER;
  }

  @Override
  public void awaitRoom() throws InterruptedException {
    queue.awaitRoom();
  }

  @Override
  public boolean hasDelivered(long version) {
    return queue.isDoneThrough(version);
  }

  @Override
  public Optional<TableState> latest() throws IOException {
    return folder.newest().map(this::atStart);
  }

  private TableState atStart(StageEntry entry) {
    return new StageState(entry, new StageLayout(schemaOfRun.orElseGet(entry::columns)), folder);
  }

  @Override
  public TableLayout newLayout(StructType schema, List<String> partitionBy) {
    return new StageLayout(schemaOfRun.orElse(schema)).partitionedBy(partitionBy, schema);
  }

  @Override
  public TableLayout draftLayout(TableLayout layout, StructType schema) {
    return layout.widenedTo(schema);
  }

  @Override
  public Set<Widening> waysToWiden(TableState state, StructType wider) {
    return Set.of(Widening.IN_PLACE);
  }

  @Override
  public TableState create(TableLayout layout) throws IOException {
    try {
      folder.create(StageEntry.first(layout));
    } catch (FileAlreadyExistsException madeByAnother) {
      // The fence decides between the two.
    }
    return latest().orElseThrow(() -> new IOException("what was written is not listed"));
  }

  @Override
  public void requireWritable(TableState state) {
    // Only Kelpline writes here.
  }

  @Override
  public Optional<String> rewindSinceLastRecord(TableState state) {
    return Optional.empty();
  }

  @Override
  public void makeDurable() throws IOException {
    folder.makeDurable();
  }

  @Override
  public void fence(TableChange change, RecordId first) throws IOException {
    // Listed before the fence, so that none is a later driver's.
    List<String> earlier = folder.partsOlderThan(Instant.MAX);
    StageEntry entry = ((StageState) change.base()).entry().followedBy(change, first);
    folder.create(entry);
    if (isOvertaken(entry.version())) {
      throw new IOException("another driver has started");
    }
    queue.catchUp(entry, folder);
    current = new StageState(entry, change.layout(), folder);
    deleteUnlessQueued(earlier);
  }

  void deleteUnlessQueued(List<String> parts) throws IOException {
    Set<String> queued = queue.parts();
    for (String part : parts) {
      if (!queued.contains(part)) {
        folder.deletePart(part);
      }
    }
  }

  /** Old entries are deleted, so winning a version does not show that nobody has gone past it. */
  private boolean isOvertaken(long version) throws IOException {
    return folder.versions().higher(version) != null;
  }

  @Override
  public TableState current() {
    return requireNonNull(current);
  }

  @Override
  public TableState refresh() throws IOException {
    if (isOvertaken(current().number())) {
      throw fenced();
    }
    return current();
  }

  @Override
  public CommitResult commit(TableChange change, RecordId record, Preparation preparation) {
    if (!change.removes().isEmpty()) {
      throw cannotRemove();
    }
    StageEntry entry = requireNonNull(current).entry().followedBy(change, record);
    try {
      preparation.before(entry.version());
      if (!wins(entry) || isOvertaken(entry.version())) {
        throw fenced();
      }
    } catch (IOException e) {
      return new CommitResult.Unknown(e);
    }
    // In this order, whatever is older than the current version is in the queue if it has rows.
    queue.add(entry);
    current = new StageState(entry, change.layout(), folder);
    return new CommitResult.Committed();
  }

  private boolean wins(StageEntry entry) throws IOException {
    try {
      folder.create(entry);
      return true;
    } catch (FileAlreadyExistsException e) {
      // It may be an earlier attempt's.
      makeDurable();
      return folder.read(entry.version()).filter(entry::equals).isPresent();
    }
  }

  private KelplineException fenced() {
    return new KelplineException(
        "Another run of the query, or a kelpline command, has taken over the checkpoint %s. Let one query use it at a time; nothing is lost."
            .formatted(location()));
  }

  @Override
  public TableUpkeep upkeep(
      Lock commitLock, Function<TableLayout, DataFiles> dataFiles, Path scratch) {
    return new StageUpkeep(this, folder, commitLock);
  }

  /** Deletes what Spark has released, and the entries that nothing needs. */
  public synchronized void prune() throws IOException {
    for (StageEntry entry : queue.released()) {
      for (StageEntry.Part part : entry.parts()) {
        folder.deletePart(part.name());
      }
      queue.forgetThrough(entry.version());
    }
    // Two stay, so that a listing beside the next commit and its pruning finds one.
    long kept = current().number() - 1;
    for (long version : folder.versions().headSet(kept, false)) {
      if (!queue.has(version)) {
        folder.deleteEntry(version);
      }
    }
  }

  @Override
  public ReadWriteLock rewriteLock() {
    return rewriteLock;
  }

  @Override
  public void requireRowsRemovable(TableLayout layout) {
    throw cannotRemove();
  }

  @Override
  public Map<LiveFile, RowRemoval> planRemoval(TableState state, Set<RowSet> unwanted) {
    throw cannotRemove();
  }

  @Override
  public TableLayout rewrittenLayout(TableLayout layout, StructType schema) {
    throw hasNoTable();
  }

  private static UsageException cannotRemove() {
    return new UsageException(
        "A Spark query cannot be made to give rows back. Settle a held file with `kelpline retry --as append`, or leave it out with `kelpline retry -o onChange=ignore`.");
  }

  /** For whatever needs the rows that were loaded. */
  public static UsageException hasNoTable() {
    return new UsageException(
        "This is a Spark query's checkpoint, and its rows are in the query's sink. Only `kelpline files`, `status` and `retry` work on it.");
  }
}
