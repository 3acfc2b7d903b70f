package io.kelpline.tables.delta;

import io.kelpline.core.store.Location;
import io.kelpline.ingest.table.AtomicLogStore;
import io.kelpline.tables.TableState;
import io.kelpline.tables.storage.HadoopSettings;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Delta tables in a Spark session, through Delta's own connector. */
public final class DeltaInSpark {
  private DeltaInSpark() {}

  public static Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>();
    settings.put("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension");
    settings.put(
        "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog");
    settings.put("spark.databricks.delta.snapshotPartitions", "1");
    for (String scheme : AtomicLogStore.SCHEMES) {
      settings.put("spark.delta.logStore." + scheme + ".impl", AtomicLogStore.class.getName());
    }
    return settings;
  }

  public static Dataset<Row> rows(SparkSession spark, Location table, TableState state) {
    return spark
        .read()
        .format("delta")
        .option("versionAsOf", state.number())
        .load(HadoopSettings.path(table).toString());
  }
}
