package io.kelpline.source;

import io.kelpline.core.store.Location;
import io.kelpline.tables.LoadedFile;
import io.kelpline.tables.storage.HadoopSettings;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** The column {@code _metadata}, with the fields and spellings of Spark's file source. */
final class FileMetadata implements MetadataColumn {
  private static final StructType TYPE =
      new StructType()
          .add("file_path", DataTypes.StringType, false)
          .add("file_name", DataTypes.StringType, false)
          .add("file_size", DataTypes.LongType, false)
          .add("file_block_start", DataTypes.LongType, false)
          .add("file_block_length", DataTypes.LongType, false)
          .add("file_modification_time", DataTypes.TimestampType, false);

  static InternalRow of(LoadedFile file, Location source) {
    String uri = HadoopSettings.path(source.withPath(file.path())).toUri().toString();
    return new GenericInternalRow(
        new Object[] {
          UTF8String.fromString(uri),
          UTF8String.fromString(uri.substring(uri.lastIndexOf('/') + 1)),
          file.size(),
          0L,
          file.size(),
          TimeUnit.MILLISECONDS.toMicros(file.modifiedAt())
        });
  }

  @Override
  public String name() {
    return "_metadata";
  }

  @Override
  public DataType dataType() {
    return TYPE;
  }

  @Override
  public boolean isNullable() {
    return false;
  }
}
