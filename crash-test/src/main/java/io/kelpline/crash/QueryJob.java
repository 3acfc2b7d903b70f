package io.kelpline.crash;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;

/**
 * A user's job, on stock Spark: one query from the topic into Delta, and one without Kafka into
 * Parquet. It may use no other class of Kelpline's.
 */
public final class QueryJob {
  private QueryJob() {}

  /**
   * SOURCE, Kafka's address, the folder for sinks and checkpoints, the largest record, and whether
   * to end.
   */
  public static void main(String[] args) {
    try {
      run(args);
    } catch (Exception e) {
      System.err.println(
          "The job failed: " + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
      // Spark's threads would keep it alive.
      Runtime.getRuntime().halt(1);
    }
    System.exit(0);
  }

  private static void run(String[] args) throws Exception {
    SparkSession spark = SparkSession.builder().getOrCreate();
    spark.sparkContext().setLogLevel("WARN");
    boolean ends = Boolean.parseBoolean(args[4]);
    List<StreamingQuery> queries = new ArrayList<>();
    for (String sink : List.of("parquet", "delta")) {
      DataStreamReader reader =
          spark
              .readStream()
              .format("kelpline")
              .option("cloudFiles.format", "json")
              .option("schemaLocation", args[2] + "/" + sink + "-checkpoint")
              .option("quietPeriod", "1s")
              .option("maxRecordSize", args[3])
              // A driver lives for a few batches, in which it is to take snapshots and prune too.
              .option("checkpointSnapshotBatches", "20")
              .option("checkpointGracePeriod", "20s");
      if (sink.equals("delta")) {
        reader = reader.option("kafka.bootstrap.servers", args[1]);
      }
      queries.add(
          loadPastOutages(reader, args[0])
              .select("file", "row", "check")
              .writeStream()
              .format(sink)
              .option("checkpointLocation", args[2] + "/" + sink + "-checkpoint")
              .trigger(ends ? Trigger.AvailableNow() : Trigger.ProcessingTime(500))
              .start(args[2] + "/" + sink + "-table"));
    }
    if (ends) {
      for (StreamingQuery query : queries) {
        query.awaitTermination();
      }
    } else {
      spark.streams().awaitAnyTermination();
    }
    spark.stop();
  }

  /** A new process would take half a minute to come back to this point. */
  private static Dataset<Row> loadPastOutages(DataStreamReader reader, String source)
      throws InterruptedException {
    while (true) {
      try {
        return reader.load(source);
      } catch (IllegalArgumentException e) {
        System.err.println("Loading again: " + e.getMessage());
        Thread.sleep(500);
      }
    }
  }
}
