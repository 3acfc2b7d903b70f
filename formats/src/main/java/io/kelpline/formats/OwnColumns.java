package io.kelpline.formats;

import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The columns that Kelpline adds to every row. */
public final class OwnColumns {
  public static final String FILE_PATH = "_file_path";
  public static final String FILE_VERSION = "_file_version";
  public static final String INGESTED_AT = "_ingested_at";
  public static final String RESCUED_DATA = "_rescued_data";

  public static final StructType SCHEMA =
      new StructType()
          .add(FILE_PATH, DataTypes.StringType)
          .add(FILE_VERSION, DataTypes.StringType)
          .add(INGESTED_AT, DataTypes.TimestampType)
          .add(RESCUED_DATA, DataTypes.StringType);

  private OwnColumns() {}
}
