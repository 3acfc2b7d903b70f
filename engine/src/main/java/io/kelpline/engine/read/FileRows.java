package io.kelpline.engine.read;

import io.kelpline.core.Outages;
import io.kelpline.core.store.StoredFile;
import io.kelpline.formats.OwnColumns;
import io.kelpline.formats.RowSink;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.RowSize;
import io.kelpline.tables.parquet.DataFiles;
import io.kelpline.tables.parquet.RowWriter;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * One file's rows, held back until it is known to be sound. A few wait in memory and then join
 * other files' rows; more than that get data files of their own, which can be dropped whole.
 */
final class FileRows implements RowSink, AutoCloseable {
  private static final long MOST_WAITING_BYTES = 16L << 20;

  /** The table will not take a row. */
  static final class RefusedException extends IOException {
    RefusedException(String reason) {
      super(reason);
    }
  }

  /** Writing failed, which is no fault of the file or of its store. */
  static final class WriteException extends IOException {
    WriteException(IOException cause) {
      super(Outages.describe(cause), cause);
    }
  }

  /** What is the same for all files of a task. */
  static final class Shape {
    private final StructType schema;
    private final int path;
    private final int version;
    private final int ingestedAt;
    private final int[] required;
    private final Long ingestedMicros;

    Shape(StructType schema, Instant ingested) {
      this.schema = schema;
      path = schema.fieldIndex(OwnColumns.FILE_PATH);
      version = schema.fieldIndex(OwnColumns.FILE_VERSION);
      ingestedAt = schema.fieldIndex(OwnColumns.INGESTED_AT);
      required =
          IntStream.range(0, schema.size()).filter(i -> !schema.apply(i).nullable()).toArray();
      ingestedMicros = ChronoUnit.MICROS.between(Instant.EPOCH, ingested);
    }
  }

  private final Shape shape;
  private final DataFiles files;
  private final UTF8String path;
  private final UTF8String version;
  private final List<@Nullable Object[]> waiting = new ArrayList<>();
  private long waitingBytes;
  private long rows;
  private @Nullable RowWriter own;

  FileRows(Shape shape, DataFiles files, StoredFile file) {
    this.shape = shape;
    this.files = files;
    path = UTF8String.fromString(file.path());
    version = UTF8String.fromString(file.version());
  }

  @Override
  public void accept(@Nullable Object[] row) throws IOException {
    row[shape.path] = path;
    row[shape.version] = version;
    row[shape.ingestedAt] = shape.ingestedMicros;
    rows++;
    for (int column : shape.required) {
      if (row[column] == null) {
        throw new RefusedException(
            "row %d has no usable value for %s, which the table declares NOT NULL. Send the file again with that value, or drop the constraint and run `kelpline retry`."
                .formatted(rows, shape.schema.apply(column).name()));
      }
    }
    try {
      if (own != null) {
        own.write(row);
        return;
      }
      waiting.add(row);
      waitingBytes += RowSize.of(row);
      if (waitingBytes > MOST_WAITING_BYTES) {
        own = new RowWriter(files);
        moveTo(own);
      }
    } catch (IOException e) {
      throw new WriteException(e);
    }
  }

  /** Keeps the rows: in the shared writer if they are few, else in the files that are returned. */
  List<DataFile> keep(RowWriter shared) throws WriteException {
    try {
      moveTo(shared);
      return own == null ? List.of() : own.finish();
    } catch (IOException e) {
      throw new WriteException(e);
    }
  }

  private void moveTo(RowWriter writer) throws IOException {
    for (@Nullable Object[] row : waiting) {
      writer.write(row);
    }
    waiting.clear();
  }

  @Override
  public void close() {
    if (own != null) {
      own.close();
    }
  }
}
