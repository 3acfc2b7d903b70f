package io.kelpline.benchmarks;

import io.kelpline.tables.storage.DurableLocalFileSystem;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;

/**
 * Spark with Delta's own connector, tuned as the file source is, for the peers that write Delta.
 */
final class DeltaSession {
  private DeltaSession() {}

  static SparkSession.Builder builder(Path warehouse) {
    var builder =
        SparkSession.builder()
            .master("local[*]")
            .config("spark.ui.enabled", "false")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.sql.warehouse.dir", warehouse.toString())
            .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
            .config(
                "spark.sql.catalog.spark_catalog",
                "org.apache.spark.sql.delta.catalog.DeltaCatalog")
            .config("spark.hadoop.fs.file.impl", DurableLocalFileSystem.class.getName())
            .config("spark.sql.shuffle.partitions", Runtime.getRuntime().availableProcessors())
            .config("spark.databricks.delta.snapshotPartitions", 1)
            .config("spark.databricks.delta.allFilesInCrc.thresholdNumFiles", 1_000);
    FileSource.TUNING.forEach(builder::config);
    return builder;
  }
}
