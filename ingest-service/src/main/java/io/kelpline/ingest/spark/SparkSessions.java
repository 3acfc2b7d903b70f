package io.kelpline.ingest.spark;

import static java.util.Objects.requireNonNullElse;

import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.options.Options;
import io.kelpline.tables.catalog.TablesInSpark;
import io.kelpline.tables.storage.HadoopSettings;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.Utils;

/**
 * Kelpline's Spark sessions: local and on loopback, unless {@code spark.*} options say otherwise.
 */
public final class SparkSessions {
  private static final long HEAP_PER_TASK = 384L << 20;
  private static final Pattern LOCAL_MASTER =
      Pattern.compile("local(?:\\[(\\d+|\\*)(\\s*,\\s*\\d+)?])?");
  // A real-time query holds a task slot for each partition of the topic, and next to no CPU.
  private static final int LOCAL_QUERY_SLOTS = 16;

  private SparkSessions() {}

  /**
   * For the job, which plans no query on the table and so starts faster without the table format's
   * rules.
   */
  public static SparkSession forIngest(Options options, ScratchFolder scratch) {
    Map<String, String> own = new HashMap<>(options.under("spark."));
    Matcher local = LOCAL_MASTER.matcher(own.getOrDefault("master", defaultMaster()));
    if (local.matches()) {
      String asked = requireNonNullElse(local.group(1), "1");
      int tasks =
          asked.equals("*") ? Runtime.getRuntime().availableProcessors() : Integer.parseInt(asked);
      own.put(
          "master",
          "local[" + (tasks + LOCAL_QUERY_SLOTS) + requireNonNullElse(local.group(2), "") + "]");
      own.putIfAbsent("default.parallelism", Integer.toString(tasks));
    }
    own.merge("plugins", DriverLink.class.getName(), (theirs, ours) -> theirs + "," + ours);
    return create(Map.of(), own, options, scratch);
  }

  /**
   * For SQL on tables, always in this process: a pipeline's cluster has no core to spare, and
   * cannot read a command's copy of the history.
   */
  public static SparkSession forQueries(Options options, ScratchFolder scratch) {
    Map<String, String> own = new HashMap<>(options.under("spark."));
    if (!own.getOrDefault("master", "local").startsWith("local")) {
      own.keySet().removeIf(key -> !key.matches("(sql|hadoop|io|delta|databricks)\\..*"));
    }
    return create(TablesInSpark.settings(), own, options, scratch);
  }

  private static SparkSession create(
      Map<String, String> extra, Map<String, String> own, Options options, ScratchFolder scratch) {
    String master = own.getOrDefault("master", defaultMaster());
    SparkConf conf =
        new SparkConf()
            .setAppName("kelpline")
            .setMaster(master)
            .set("spark.ui.enabled", "false")
            .set("spark.ui.showConsoleProgress", "false")
            .set("spark.sql.session.timeZone", "UTC")
            .set("spark.sql.variable.substitute", "false")
            .set("spark.sql.datetime.java8API.enabled", "true")
            .set(
                "spark.sql.shuffle.partitions",
                Integer.toString(Runtime.getRuntime().availableProcessors()))
            .set("spark.sql.warehouse.dir", "file:" + scratch.resolve("warehouse"))
            .set("spark.sql.artifact.isolation.enabled", "false")
            .set("spark.local.dir", scratch.resolve("spark").toString())
            .set("spark.sql.streaming.stopTimeout", "15s")
            .set("spark.sql.streaming.minBatchesToRetain", "2")
            // The default goes through an API for which Hadoop has its own, forking, local disk.
            .set(
                "spark.sql.streaming.checkpointFileManagerClass",
                "org.apache.spark.sql.execution.streaming.checkpointing.FileSystemBasedCheckpointFileManager")
            // Kafka's cached consumers make it worth nothing to wait for one executor.
            .set("spark.locality.wait", "0")
            .set("spark.ui.retainedJobs", "100")
            .set("spark.ui.retainedStages", "100")
            .set("spark.sql.ui.retainedExecutions", "20");
    if (master.startsWith("local")) {
      // Or Spark looks up the machine's name, which fails in many containers.
      Utils.setCustomHostname("127.0.0.1");
      conf.set("spark.driver.host", "127.0.0.1").set("spark.driver.bindAddress", "127.0.0.1");
    }
    HadoopSettings.overrides(options)
        .forEach((key, value) -> conf.set("spark.hadoop." + key, value));
    extra.forEach(conf::set);
    own.forEach((key, value) -> conf.set("spark." + key, value));
    try {
      return SparkSession.builder().config(conf).getOrCreate();
    } catch (Exception e) { // Scala throws checked exceptions without declaring them.
      throw new KelplineException(
          "Cannot start Spark: %s. Check the spark.* options.".formatted(Outages.describe(e)), e);
    }
  }

  private static String defaultMaster() {
    return "local[" + localTasks() + "]";
  }

  /** As many tasks as this process's cores and heap allow. */
  public static int localTasks() {
    Runtime jvm = Runtime.getRuntime();
    return (int) Math.max(1, Math.min(jvm.availableProcessors(), jvm.maxMemory() / HEAP_PER_TASK));
  }
}
