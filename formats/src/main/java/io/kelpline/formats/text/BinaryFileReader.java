package io.kelpline.formats.text;

import io.kelpline.formats.Part;
import io.kelpline.formats.input.Guard;
import io.kelpline.formats.input.Ranges;
import io.kelpline.formats.limit.BrokenFileException;
import io.kelpline.formats.limit.Limits;
import io.kelpline.formats.row.FormatReader;
import io.kelpline.formats.row.RowBuilder;
import io.kelpline.formats.row.TypedRows;
import io.kelpline.formats.value.Scalars;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Each file is one row, with its bytes as they are, in the columns of Spark's binaryFile source.
 */
public record BinaryFileReader(Scalars scalars, Limits limits) implements FormatReader {
  public static final StructType SCHEMA =
      new StructType()
          .add("path", DataTypes.StringType)
          .add("modificationTime", DataTypes.TimestampType)
          .add("length", DataTypes.LongType)
          .add("content", DataTypes.BinaryType);

  @Override
  public boolean read(Guard file, Part part, RowBuilder rows) throws IOException {
    if (file.size() > limits.recordSize()) {
      throw BrokenFileException.tooLarge("the file", limits.recordSize());
    }
    Instant modified = file.modifiedAt();
    new TypedRows(SCHEMA, scalars, rows)
        .add(
            new Object[] {
              UTF8String.fromString(file.path()),
              DateTimeUtils.instantToMicros(modified),
              file.size(),
              Ranges.read(file, 0, file.size())
            });
    return false;
  }

  @Override
  public List<Part> split(Guard file, long targetBytes) {
    return List.of(new Part(0, file.size()));
  }
}
