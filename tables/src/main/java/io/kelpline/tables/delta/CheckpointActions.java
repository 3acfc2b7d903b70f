package io.kelpline.tables.delta;

import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.TableConfig;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.replay.CreateCheckpointIterator;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * What a checkpoint of the log holds: the table's state, and the files removed within its
 * retention. Kernel leaves out those removed before the last checkpoint, which a sweep or a VACUUM
 * would then delete while time travel still needs them.
 */
final class CheckpointActions implements CloseableIterator<FilteredColumnarBatch> {
  private static final int ADD = SingleAction.CHECKPOINT_SCHEMA.indexOf("add");
  private static final int REMOVE = SingleAction.CHECKPOINT_SCHEMA.indexOf("remove");

  private final Engine engine;
  private final CreateCheckpointIterator newestFirst;
  private final long retainedSince;
  private final Set<String> filesSeen = new HashSet<>();

  CheckpointActions(Engine engine, SnapshotImpl snapshot) {
    this.engine = engine;
    newestFirst = snapshot.getCreateCheckpointIterator(engine);
    retainedSince =
        System.currentTimeMillis()
            - TableConfig.TOMBSTONE_RETENTION.fromMetadata(snapshot.getMetadata());
  }

  @Override
  public boolean hasNext() {
    return newestFirst.hasNext();
  }

  @Override
  public FilteredColumnarBatch next() {
    FilteredColumnarBatch batch = newestFirst.next();
    ColumnVector kernelsChoice = batch.getSelectionVector().orElseThrow();
    ColumnVector adds = batch.getData().getColumnVector(ADD);
    ColumnVector removes = batch.getData().getColumnVector(REMOVE);
    boolean[] kept = new boolean[batch.getData().getSize()];
    for (int row = 0; row < kept.length; row++) {
      if (removes.isNullAt(row)) {
        kept[row] = kernelsChoice.getBoolean(row);
        if (kept[row] && !adds.isNullAt(row)) {
          filesSeen.add(identity(adds, row));
        }
      } else {
        ColumnVector removedAt = field(removes, "deletionTimestamp");
        kept[row] =
            !removedAt.isNullAt(row)
                && removedAt.getLong(row) > retainedSince
                && filesSeen.add(identity(removes, row));
      }
    }
    return new FilteredColumnarBatch(
        batch.getData(),
        Optional.of(engine.getExpressionHandler().createSelectionVector(kept, 0, kept.length)));
  }

  private static String identity(ColumnVector files, int row) {
    var deleted = DeletionVectorDescriptor.fromColumnVector(field(files, "deletionVector"), row);
    return field(files, "path").getString(row)
        + (deleted == null ? "" : "#" + deleted.getUniqueId());
  }

  private static ColumnVector field(ColumnVector struct, String name) {
    return struct.getChild(((StructType) struct.getDataType()).indexOf(name));
  }

  /** Known once this is closed. */
  long liveFiles() {
    return newestFirst.getNumberOfAddActions();
  }

  @Override
  public void close() throws IOException {
    newestFirst.close();
  }
}
