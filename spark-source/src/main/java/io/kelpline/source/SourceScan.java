package io.kelpline.source;

import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;

/** A source as a plan shows it, with the columns that are read. */
record SourceScan(Source source, StructType readSchema) implements Scan {

  @Override
  public String description() {
    return "%s ReadSchema: %s".formatted(source, readSchema.simpleString());
  }

  @Override
  public MicroBatchStream toMicroBatchStream(String checkpointLocation) {
    return new FileStream(source, checkpointLocation);
  }
}
