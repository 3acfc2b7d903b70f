package io.kelpline.engine.read;

import io.kelpline.formats.Drift;
import io.kelpline.formats.FileBytes;
import io.kelpline.formats.OwnColumns;
import io.kelpline.formats.Part;
import io.kelpline.formats.PartReader;
import io.kelpline.formats.ReadResult;
import io.kelpline.formats.RowJson;
import io.kelpline.formats.RowSink;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Takes all rows of a grown file, and passes on those that its earlier version did not give. The
 * earlier bytes are the file's first, so parsing them again tells which those are.
 */
final class ResumedRows implements RowSink {
  private final RowSink sink;
  private final StructType schema;
  private final int rescuedAt;
  private final boolean completesCutRow;
  private long earlierRows;
  private @Nullable Object[] lastEarlier = {};
  private long seen;
  private boolean wasCut;
  private long rows;
  private long rescuedRows;

  /** Unless it {@code completesCutRow}, it passes on no row of a file that had one. */
  ResumedRows(RowSink sink, StructType schema, boolean completesCutRow) {
    this.sink = sink;
    this.schema = schema;
    this.completesCutRow = completesCutRow;
    rescuedAt = schema.fieldIndex(OwnColumns.RESCUED_DATA);
  }

  /** First of all. */
  ReadResult readEarlier(PartReader reader, FileBytes file, long size) throws IOException {
    return reader.read(
        new Beginning(file, size),
        new Part(0, size),
        Drift.RESCUE,
        new RowSink() {
          @Override
          public void accept(@Nullable Object[] row) throws IOException {
            earlierRows++;
            lastEarlier = row;
            progressed();
          }

          @Override
          public void progressed() throws IOException {
            sink.progressed();
          }
        });
  }

  @Override
  public void accept(@Nullable Object[] row) throws IOException {
    seen++;
    boolean isOtherNow =
        seen == earlierRows && !RowJson.of(row, schema).equals(RowJson.of(lastEarlier, schema));
    wasCut |= isOtherNow && !isUnparsed(lastEarlier);
    if ((seen > earlierRows || isOtherNow) && (completesCutRow || !wasCut)) {
      rows++;
      rescuedRows += row[rescuedAt] == null ? 0 : 1;
      sink.accept(row);
    } else {
      progressed();
    }
  }

  /** Such a line gave no values, so nothing is doubled if it comes again as a row. */
  private boolean isUnparsed(@Nullable Object[] row) {
    return row[rescuedAt] instanceof UTF8String rescued
        && RowJson.entries(rescued).stream()
            .anyMatch(entry -> entry.key().equals(RowJson.BAD_RECORD));
  }

  @Override
  public void progressed() throws IOException {
    sink.progressed();
  }

  boolean hadCutRow() {
    return wasCut;
  }

  /** What was passed on of a whole reading. */
  ReadResult.Rows of(ReadResult.Rows whole) {
    return new ReadResult.Rows(rows, rescuedRows, whole.resumable(), whole.leftOut());
  }

  private record Beginning(FileBytes file, long size) implements FileBytes {
    @Override
    public String path() {
      return file.path();
    }

    @Override
    public String relativePath() {
      return file.relativePath();
    }

    @Override
    public Instant modifiedAt() {
      return file.modifiedAt();
    }

    @Override
    public InputStream open(long from, long to) throws IOException {
      return file.open(from, to);
    }
  }
}
