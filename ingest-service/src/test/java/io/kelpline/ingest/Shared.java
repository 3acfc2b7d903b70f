package io.kelpline.ingest;

import com.google.common.base.Suppliers;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.options.Options;
import io.kelpline.ingest.spark.SparkSessions;
import io.kelpline.servers.EmbeddedKafka;
import io.kelpline.tables.catalog.TablesInSpark;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;

/** One Spark and one Kafka for all tests of a JVM. */
public final class Shared {
  private static final ScratchFolder SCRATCH = ScratchFolder.create();
  private static final Supplier<SparkSession> SPARK = Suppliers.memoize(Shared::startSpark);
  private static final Supplier<EmbeddedKafka> KAFKA =
      Suppliers.memoize(() -> EmbeddedKafka.start(SCRATCH.resolve("kafka")));

  private Shared() {}

  /** The job's session, which can also query tables. */
  private static SparkSession startSpark() {
    Map<String, String> settings = new HashMap<>(TablesInSpark.settings());
    settings.put("spark.master", "local[2]");
    // For Iceberg's connector as another engine, which would otherwise want Hive.
    settings.put("spark.sql.catalog.default_iceberg", "org.apache.iceberg.spark.SparkCatalog");
    settings.put("spark.sql.catalog.default_iceberg.type", "hadoop");
    settings.put(
        "spark.sql.catalog.default_iceberg.warehouse", SCRATCH.resolve("iceberg").toString());
    settings.put(
        "spark.sql.catalog.default_rewrite_catalog",
        "org.apache.iceberg.spark.SparkRewriteTableCatalog");
    settings.put("spark.sql.codegen.wholeStage", "false");
    return SparkSessions.forIngest(Options.of(settings), SCRATCH);
  }

  public static SparkSession spark() {
    // Each test has a thread of its own, and Iceberg's connector asks for that thread's session.
    SparkSession.setActiveSession(SPARK.get());
    return SPARK.get();
  }

  public static EmbeddedKafka kafka() {
    return KAFKA.get();
  }

  public static ScratchFolder scratch() {
    return SCRATCH;
  }
}
