package io.kelpline.source;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.core.KelplineException;
import io.kelpline.core.store.Location;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.formats.ColumnRetyper;
import io.kelpline.formats.OwnColumns;
import io.kelpline.tables.LoadedFile;
import io.kelpline.tables.parquet.ColumnBatches;
import io.kelpline.tables.stage.StageSink;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatchRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Gives a task its rows from the stage, in the columns of the run. */
final class StagedRows implements PartitionReader<InternalRow> {

  record Factory(TaskResources resources) implements PartitionReaderFactory {
    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      return new StagedRows(resources, (StagedPartition) partition);
    }
  }

  private final TaskResources resources;
  private final WantedColumns wanted;
  private final Iterator<StagedPartition.Piece> pieces;
  private final Map<String, WantedColumns.Reading> readings = new HashMap<>();
  private @Nullable OpenPiece open;

  private StagedRows(TaskResources resources, StagedPartition partition) {
    this.resources = resources;
    wanted = partition.wanted();
    pieces = partition.pieces().iterator();
  }

  @Override
  public boolean next() throws IOException {
    while (open == null || !open.next()) {
      close();
      if (!pieces.hasNext()) {
        return false;
      }
      open = new OpenPiece(pieces.next());
    }
    return true;
  }

  @Override
  public InternalRow get() {
    return requireNonNull(open).get();
  }

  @Override
  public void close() throws IOException {
    if (open != null) {
      open.batches.close();
      open = null;
    }
  }

  private ColumnBatches batchesOf(StagedPartition.Piece piece, StructType columns)
      throws IOException {
    Location part = resources.spec().table().child(piece.part());
    try {
      return ColumnBatches.open(
          HadoopInputFile.fromPath(HadoopSettings.path(part), resources.hadoop()),
          columns,
          piece.from(),
          piece.to());
    } catch (FileNotFoundException e) {
      throw new KelplineException(
          "%s is not there. The checkpoint must be where the driver and every executor reach it. If the file was deleted, restore it, or %s"
              .formatted(part, StageSink.START_OVER),
          e);
    }
  }

  private final class OpenPiece {
    private final ColumnBatches batches;
    private final ColumnarBatchRow read;
    private final @Nullable ColumnRetyper retyper;
    private final Map<RowSet, LoadedFile> files;
    private final int width = wanted.columns().size();
    // The same vectors, without those that are only read on the way.
    private final ColumnarBatchRow asWanted;
    private final GenericInternalRow metadata = new GenericInternalRow(1);
    private final JoinedRow withMetadata = new JoinedRow();
    private final int pathAt;
    private final int versionAt;
    private UTF8String path = UTF8String.EMPTY_UTF8;
    private UTF8String version = UTF8String.EMPTY_UTF8;
    private int rows;

    OpenPiece(StagedPartition.Piece piece) throws IOException {
      WantedColumns.Reading reading =
          readings.computeIfAbsent(
              piece.schema(), json -> wanted.from((StructType) DataType.fromJson(json)));
      retyper =
          reading
              .converted()
              .map(to -> new ColumnRetyper(resources.spec().options(), reading.read(), to))
              .orElse(null);
      files = Maps.uniqueIndex(piece.files(), file -> new RowSet(file.path(), file.version()));
      List<String> names = List.of(reading.read().fieldNames());
      pathAt = names.indexOf(OwnColumns.FILE_PATH);
      versionAt = names.indexOf(OwnColumns.FILE_VERSION);
      batches = batchesOf(piece, reading.read());
      ColumnVector[] vectors = batches.vectors();
      read = new ColumnarBatchRow(vectors);
      asWanted = new ColumnarBatchRow(Arrays.copyOf(vectors, width));
    }

    boolean next() throws IOException {
      if (++read.rowId >= rows) {
        rows = batches.next();
        read.rowId = 0;
      }
      return rows > 0;
    }

    InternalRow get() {
      asWanted.rowId = read.rowId;
      InternalRow row =
          retyper == null
              ? asWanted
              : new GenericInternalRow(Arrays.copyOf(retyper.convert(read), width));
      if (!wanted.metadata()) {
        return row;
      }
      if (!version.equals(read.getUTF8String(versionAt))
          || !path.equals(read.getUTF8String(pathAt))) {
        path = read.getUTF8String(pathAt).copy();
        version = read.getUTF8String(versionAt).copy();
        LoadedFile file =
            requireNonNull(files.get(new RowSet(path.toString(), version.toString())));
        metadata.update(0, FileMetadata.of(file, resources.spec().source()));
      }
      return withMetadata.apply(row, metadata);
    }
  }
}
