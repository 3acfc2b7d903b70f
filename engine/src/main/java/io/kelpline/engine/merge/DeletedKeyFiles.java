package io.kelpline.engine.merge;

import io.kelpline.core.store.Location;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.KeyRanges;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.parquet.DataFiles;
import io.kelpline.tables.parquet.LiveRows;
import io.kelpline.tables.parquet.RowWriter;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Reads and writes the files of {@link DeletedKeys}. A row has the deleting row's key, sequence,
 * time and path, all as text so that they outlast a change of type, and when it was merged. One
 * that a later row has beaten is harmless, and stays until it expires. For one thread.
 */
final class DeletedKeyFiles {
  private static final long MOST_ROWS_TO_JOIN = 1 << 20;

  private final TaskResources resources;
  private final int texts;
  private final TableLayout layout;
  private final UnsafeProjection asText;
  private final UnsafeProjection asTyped;
  private final Duration retention;

  DeletedKeyFiles(TaskResources resources, TableSink table, KeyColumns columns) {
    this.resources = resources;
    retention = resources.spec().options().get(IngestOptions.LEDGER_RETENTION);
    StructType stored = columns.stored();
    texts = stored.size() - 1;
    var schema = new StructType();
    for (int i = 0; i < texts; i++) {
      schema = schema.add("c" + i, DataTypes.StringType);
    }
    layout = table.newLayout(schema.add("deleted_at_ms", DataTypes.LongType), List.of());
    asText =
        KeyColumns.projection(
            IntStream.range(0, texts)
                .mapToObj(i -> cast(i, stored.apply(i).dataType(), DataTypes.StringType)));
    List<String> names = List.of(stored.fieldNames());
    asTyped =
        KeyColumns.projection(
            columns.names().stream()
                .map(names::indexOf)
                .map(
                    i ->
                        i == texts
                            ? Literal.create(0L, DataTypes.LongType)
                            : cast(i, DataTypes.StringType, stored.apply(i).dataType())));
  }

  private static Expression cast(int column, DataType from, DataType to) {
    return new Cast(
        new BoundReference(column, from, true), to, Option.apply("UTC"), EvalMode.TRY());
  }

  private DataFiles filesIn(Location folder) {
    return new DataFiles(
        folder,
        resources.hadoop(),
        layout,
        resources.spec().options().get(IngestOptions.COMPRESSION));
  }

  private Location folder() {
    return resources.spec().besideTable().child(DeletedKeys.FOLDER);
  }

  /** The next list of deleted keys, while it is made. Closing it early deletes what it wrote. */
  final class Update implements AutoCloseable {
    private final DeletedKeys before;
    private final List<DeletedKeys.Part> parts;
    private final int epoch;
    private final long now;
    private final RowWriter writer;
    private long rows;

    Update(DeletedKeys before, int epoch, long now) {
      this.before = before;
      this.epoch = epoch;
      this.now = now;
      parts = new ArrayList<>(before.parts());
      parts.removeIf(part -> hasExpired(part.writtenAt()));
      writer = new RowWriter(filesIn(folder().child(Integer.toString(epoch))));
    }

    private boolean hasExpired(long deletedAt) {
      return Duration.ofMillis(now - deletedAt).compareTo(retention) > 0;
    }

    /** The keys that were deleted before, and are still remembered. */
    List<KeyFile> remembered() {
      return parts.stream()
          .map(
              part ->
                  new KeyFile(
                      part.path(),
                      part.rows(),
                      visitor -> forEach(part, (row, at) -> visitor.visit(asTyped.apply(row), at))))
          .toList();
    }

    private void forEach(DeletedKeys.Part part, LiveRows.PositionVisitor visitor)
        throws IOException {
      LiveRows.allOf(part.file())
          .forEach(
              filesIn(folder()),
              List.of(layout.schema().fieldNames()),
              (row, position) -> {
                if (!hasExpired(row.getLong(texts))) {
                  visitor.visit(row, position);
                }
              });
    }

    void add(InternalRow entry) throws IOException {
      write(asText.apply(entry), now);
    }

    private void write(InternalRow text, long deletedAt) throws IOException {
      @Nullable Object[] row = new Object[texts + 1];
      for (int i = 0; i < texts; i++) {
        row[i] = text.isNullAt(i) ? null : text.getUTF8String(i).copy();
      }
      row[texts] = deletedAt;
      writer.write(row);
      rows++;
    }

    /** The new file takes in the last ones that are no larger, so that there are only a few. */
    DeletedKeys finish() throws IOException {
      while (rows > 0 && rows < MOST_ROWS_TO_JOIN && !parts.isEmpty()) {
        DeletedKeys.Part last = parts.get(parts.size() - 1);
        if (last.rows() > 2 * rows || last.rows() >= MOST_ROWS_TO_JOIN) {
          break;
        }
        forEach(last, (row, position) -> write(row, row.getLong(texts)));
        parts.remove(parts.size() - 1);
      }
      for (DataFile file : writer.finish()) {
        long count = KeyRanges.of(file, layout).rows();
        parts.add(new DeletedKeys.Part(epoch + "/" + file.path(), file.size(), count, now));
      }
      return new DeletedKeys(before.keys(), List.copyOf(parts));
    }

    @Override
    public void close() {
      writer.close();
    }
  }
}
