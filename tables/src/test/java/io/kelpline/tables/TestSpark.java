package io.kelpline.tables;

import io.kelpline.core.options.Options;
import io.kelpline.tables.catalog.TablesInSpark;
import io.kelpline.tables.storage.HadoopSettings;
import org.apache.spark.sql.SparkSession;

/** One small Spark for all tests of a JVM, as a reader of what they write. */
public final class TestSpark {
  private static final SparkSession SESSION = start();

  private TestSpark() {}

  public static SparkSession session() {
    return SESSION;
  }

  private static SparkSession start() {
    var builder =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.log.level", "WARN")
            .config("spark.sql.warehouse.dir", "target/warehouse")
            .config("spark.sql.shuffle.partitions", 1)
            .config("spark.sql.codegen.wholeStage", false)
            .config("spark.sql.datetime.java8API.enabled", true);
    TablesInSpark.settings().forEach(builder::config);
    HadoopSettings.overrides(Options.defaults())
        .forEach((key, value) -> builder.config("spark.hadoop." + key, value));
    return builder.getOrCreate();
  }
}
