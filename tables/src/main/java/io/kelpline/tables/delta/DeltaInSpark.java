package io.kelpline.tables.delta;

import io.delta.exceptions.DeltaConcurrentModificationException;
import io.kelpline.core.KelplineException;
import io.kelpline.core.store.Location;
import io.kelpline.ingest.table.AtomicLogStore;
import io.kelpline.tables.TableState;
import io.kelpline.tables.storage.HadoopSettings;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Delta tables in a Spark session, through Delta's own connector. */
public final class DeltaInSpark {
  private static final Logger LOG = LoggerFactory.getLogger(DeltaInSpark.class);
  private static final int MOST_TRIES = 10;

  private DeltaInSpark() {}

  public static Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>();
    settings.put("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension");
    settings.put(
        "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog");
    settings.put("spark.databricks.delta.snapshotPartitions", "1");
    // A folder may be named like orders@v2.
    settings.put("spark.databricks.delta.timeTravel.resolveOnIdentifier.enabled", "false");
    // As in Kelpline's own data files. Spark's default is the deprecated INT96.
    settings.put("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");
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

  public static Dataset<Row> liveRows(SparkSession spark, Location table) {
    return spark.read().format("delta").load(HadoopSettings.path(table).toString());
  }

  public static <T> T change(Location table, Supplier<T> statement) {
    for (int tries = 1; ; tries++) {
      try {
        return SnapshotTransactions.during(statement);
      } catch (DeltaConcurrentModificationException e) {
        if (tries == MOST_TRIES) {
          throw new KelplineException(
              "Nothing was changed: %d times, another commit to %s rewrote the same data files or changed the schema first. Leave out the newest rows with a condition on _ingested_at, or stop the pipeline meanwhile."
                  .formatted(MOST_TRIES, table),
              e);
        }
        LOG.info("Another commit rewrote the same data files or changed the schema. Trying again.");
      }
    }
  }
}
