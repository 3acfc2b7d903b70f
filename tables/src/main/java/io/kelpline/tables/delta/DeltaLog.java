package io.kelpline.tables.delta;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import io.delta.kernel.Operation;
import io.delta.kernel.TableManager;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.exceptions.KernelException;
import io.delta.kernel.exceptions.TableNotFoundException;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.TransactionImpl;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.Format;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.Protocol;
import io.delta.kernel.internal.actions.SetTransaction;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.data.GenericRow;
import io.delta.kernel.internal.tablefeatures.TableFeatures;
import io.delta.kernel.internal.types.DataTypeJsonSerDe;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.StringType;
import io.delta.kernel.utils.CloseableIterable;
import io.kelpline.checkpoint.RecordId;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.store.Location;
import io.kelpline.ingest.table.AtomicLogStore;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.ParquetOutputFormat;
import org.jspecify.annotations.Nullable;

/**
 * A table's log through Delta Kernel, one attempt at a time. It builds Kernel's transactions
 * itself: the public builder cannot remove files, adds columns only under column mapping, and reads
 * the log again for each transaction id.
 */
final class DeltaLog {
  /** The application id of Kelpline's transactions. Stored, so it must never change. */
  static final String APPLICATION = "kelpline";

  private final Location location;
  private final Configuration hadoop;
  private final Engine engine;
  private volatile @Nullable FileSystem fileSystem;

  DeltaLog(Location location, Configuration hadoop) {
    this.location = location;
    this.hadoop = new Configuration(hadoop);
    for (String scheme : AtomicLogStore.SCHEMES) {
      this.hadoop.set(
          "io.delta.kernel.logStore." + scheme + ".impl", AtomicLogStore.class.getName());
    }
    // For checkpoints of the log, which Kernel would buffer 128 MB at a time, uncompressed.
    this.hadoop.set(ParquetOutputFormat.COMPRESSION, "SNAPPY");
    this.hadoop.setInt(ParquetOutputFormat.BLOCK_SIZE, 8 << 20);
    engine = DefaultEngine.create(this.hadoop);
  }

  Location location() {
    return location;
  }

  /** The newest version; empty if there is no table. */
  Optional<DeltaState> latest() throws IOException {
    try {
      return reading(
          () -> {
            var builder = TableManager.loadSnapshot(HadoopSettings.path(location).toString());
            return Optional.of(DeltaState.of(engine, (SnapshotImpl) builder.build(engine)));
          });
    } catch (TableNotFoundException e) {
      return Optional.empty();
    } catch (KernelException | IllegalArgumentException e) {
      // Kernel throws the second for a table whose commits go through a catalog.
      throw new KelplineException(
          "Cannot open the Delta table %s: %s.".formatted(location, Outages.describe(e)), e);
    }
  }

  /** Commits version 0. If it throws, look whether the table is there all the same. */
  void create(DeltaLayout layout) throws IOException {
    Metadata metadata = metadata(layout, Optional.empty());
    var plainest = new Protocol(1, 2);
    Optional<Protocol> protocol = upgrade(plainest, metadata).or(() -> Optional.of(plainest));
    write(Optional.empty(), protocol, Optional.of(metadata), Optional.empty(), List.of());
  }

  /**
   * Tries once to commit the version after {@code tip}. If it throws, the commit may have landed.
   *
   * @param record empty for upkeep, which moves rows between files and changes none
   */
  DeltaState commit(DeltaState tip, TableChange change, Optional<RecordId> record)
      throws IOException {
    SnapshotImpl snapshot = tip.snapshot();
    requireStillTheTip(snapshot);
    var layout = (DeltaLayout) change.layout();
    Optional<Metadata> metadata =
        layout.equals(tip.layout())
            ? Optional.empty()
            : Optional.of(metadata(layout, Optional.of(snapshot.getMetadata())));
    long now = System.currentTimeMillis();
    List<Row> actions = new ArrayList<>();
    for (LiveFile file : change.removes()) {
      Row remove =
          ((DeltaFile) file).action().toRemoveFileRow(record.isPresent(), Optional.of(now));
      actions.add(SingleAction.createRemoveFileSingleAction(remove));
    }
    List<AddFile> adds = change.adds().stream().map(file -> add(file, record, now)).toList();
    adds.forEach(add -> actions.add(SingleAction.createAddFileSingleAction(add.toRow())));
    SnapshotImpl next =
        write(
            Optional.of(snapshot),
            metadata.flatMap(changed -> upgrade(snapshot.getProtocol(), changed)),
            metadata,
            record.map(
                id -> new SetTransaction(APPLICATION, id.transactionVersion(), Optional.of(now))),
            actions);
    var state = new DeltaState(engine, next, layout, record.orElse(tip.lastRecord()));
    state.inheritKeyRanges(
        tip, change, Lists.transform(adds, add -> new DeltaFile(add, state.number())));
    return state;
  }

  private static Metadata metadata(DeltaLayout layout, Optional<Metadata> before) {
    var schema = DataTypeJsonSerDe.deserializeStructType(layout.schema().json());
    return new Metadata(
        before.map(Metadata::getId).orElseGet(() -> UUID.randomUUID().toString()),
        before.flatMap(Metadata::getName),
        before.flatMap(Metadata::getDescription),
        before.map(Metadata::getFormat).orElseGet(Format::new),
        schema.toJson(),
        schema,
        VectorUtils.buildArrayValue(layout.partitionColumns(), StringType.STRING),
        before.map(Metadata::getCreatedTime).orElse(Optional.of(System.currentTimeMillis())),
        VectorUtils.stringStringMapValue(layout.properties()));
  }

  // The next version's name is also free if the log was cleaned up past it, or replaced.
  private void requireStillTheTip(SnapshotImpl snapshot) throws IOException {
    long size = fileSystem().getFileStatus(commitFile(snapshot.getVersion())).getLen();
    if (size != snapshot.getLogSegment().getDeltaFileAtEndVersion().getSize()) {
      throw new IOException("the table's log was replaced");
    }
  }

  private static Optional<Protocol> upgrade(Protocol current, Metadata metadata) {
    return TableFeatures.autoUpgradeProtocolBasedOnMetadata(metadata, Set.of(), current)
        .map(upgraded -> upgraded._1);
  }

  private static AddFile add(DataFile file, Optional<RecordId> record, long now) {
    Map<String, @Nullable String> partition = new HashMap<>(file.partition());
    partition.replaceAll((name, value) -> "".equals(value) ? null : value);
    var schema = AddFile.FULL_SCHEMA;
    Map<Integer, Object> fields =
        Map.of(
            schema.indexOf("path"), new Path(null, null, file.path()).toUri().toString(),
            schema.indexOf("partitionValues"), VectorUtils.stringStringMapValue(partition),
            schema.indexOf("size"), file.size(),
            schema.indexOf("modificationTime"), now,
            schema.indexOf("dataChange"), record.isPresent(),
            schema.indexOf("stats"), file.stats());
    return new AddFile(new GenericRow(schema, fields));
  }

  private SnapshotImpl write(
      Optional<SnapshotImpl> base,
      Optional<Protocol> protocol,
      Optional<Metadata> metadata,
      Optional<SetTransaction> transaction,
      List<Row> actions)
      throws IOException {
    Operation update =
        transaction.isPresent() ? Operation.STREAMING_UPDATE : Operation.MANUAL_UPDATE;
    var attempt =
        new TransactionImpl(
            /* isCreateOrReplace= */ base.isEmpty(),
            new io.delta.kernel.internal.fs.Path(HadoopSettings.path(location).toUri()),
            base,
            "Kelpline",
            base.isEmpty() ? Operation.CREATE_TABLE : update,
            protocol,
            metadata,
            new LogCommitter(fileSystem()),
            transaction,
            /* newClusteringColumnsOpt= */ Optional.empty(),
            // A retry would step over another driver's fence.
            /* maxRetriesOpt= */ Optional.of(0),
            /* logCompactionInterval= */ 0,
            System::currentTimeMillis) {
          // Kernel asks only for its report of the commit, and would replay the whole log for it.
          @Override
          public Optional<List<Column>> getEffectiveClusteringColumns() {
            return Optional.empty();
          }
        };
    var rows = CloseableIterable.inMemoryIterable(Utils.toCloseableIterator(actions.iterator()));
    return reading(
        () -> (SnapshotImpl) attempt.commit(engine, rows).getPostCommitSnapshot().orElseThrow());
  }

  Path commitFile(long version) {
    return HadoopSettings.path(
        location.child(String.format(Locale.ROOT, "_delta_log/%020d.json", version)));
  }

  FileSystem fileSystem() throws IOException {
    FileSystem fs = fileSystem;
    if (fs == null) {
      fs = HadoopSettings.path(location).getFileSystem(hadoop);
      fileSystem = fs;
    }
    return fs;
  }

  Engine engine() {
    return engine;
  }

  /** Kernel wraps I/O errors in unchecked ones of many kinds; this takes them out again. */
  static <T> T reading(Outages.Call<T> call) throws IOException {
    try {
      return call.call();
    } catch (TableNotFoundException e) {
      throw e;
    } catch (RuntimeException e) {
      for (Throwable cause : Throwables.getCausalChain(e)) {
        if (cause instanceof IOException outage) {
          throw outage;
        }
      }
      throw e;
    }
  }
}
