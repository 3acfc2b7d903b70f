package io.kelpline.engine.read;

import io.kelpline.formats.Drift;
import io.kelpline.formats.FileBytes;
import io.kelpline.formats.OwnColumns;
import io.kelpline.formats.Part;
import io.kelpline.formats.PartReader;
import io.kelpline.formats.ReadResult;
import io.kelpline.formats.Reshape;
import io.kelpline.formats.RowJson;
import io.kelpline.formats.RowSink;
import io.kelpline.formats.Schemas;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Takes all rows of a grown file, and passes on those that its earlier version did not give. The
 * earlier bytes are the file's first, so parsing them again tells which those are.
 */
final class ResumedRows implements RowSink {
  private static final String COMPLETED = "_completed_record";
  private static final String WAS_CUT =
      "its last row had been given before it was whole, and is whole in _rescued_data. A longer quietPeriod waits for such a writer";

  private final RowSink sink;
  private final StructType schema;
  private final int rescuedAt;

  private long earlierRows;
  private @Nullable Object[] lastEarlier = {};
  private long seen;
  private boolean wasCut;
  private long rows;
  private long rescuedRows;

  ResumedRows(RowSink sink, StructType schema) {
    this.sink = sink;
    this.schema = schema;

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
    if (++seen > earlierRows) {
      give(row);
    } else if (seen < earlierRows || json(row).equals(json(lastEarlier))) {
      progressed();
    } else if (isUnparsed(lastEarlier)) {
      give(row);
    } else {
      // In its columns it would count twice, and without it the rest of its values would be lost.
      wasCut = true;
      @Nullable Object[] completed = new Object[row.length];
      completed[rescuedAt] = RowJson.rescued(List.of(new RowJson.Entry(COMPLETED, json(row))));
      give(completed);
    }
  }

  private String json(@Nullable Object[] row) {
    var data =
        new StructType(
            Arrays.stream(schema.fields())
                .filter(
                    field ->
                        !Schemas.isOwn(field.name())
                            || row[schema.fieldIndex(field.name())] != null)
                .toArray(StructField[]::new));
    return RowJson.of(new Reshape(schema, data).apply(row), data);
  }

  private void give(@Nullable Object[] row) throws IOException {
    rows++;
    rescuedRows += row[rescuedAt] == null ? 0 : 1;
    sink.accept(row);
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

  /** What was passed on of a whole reading. */
  ReadResult.Rows of(ReadResult.Rows whole) {
    return new ReadResult.Rows(
        rows, rescuedRows, whole.resumable(), wasCut ? WAS_CUT : whole.leftOut());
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
