package io.kelpline.benchmarks;

import io.kelpline.notifier.Topic;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.streaming.StreamingQuery;
import scala.reflect.ClassTag;
import scala.runtime.AbstractFunction2;

/**
 * A peer: Spark's Kafka source with no pause between micro-batches, and one job for each. That job
 * has one task, for the topic's one partition, so the session's spare slots are nothing to it.
 */
final class MicroBatchReader implements FloorBenchmark.Reader {
  private final StreamingQuery query;

  MicroBatchReader(Kelpline kelpline, Topic topic, RowTable table) throws TimeoutException {
    query =
        messages(kelpline.spark(), topic)
            .writeStream()
            .option("checkpointLocation", "file:" + kelpline.scratch("query-" + topic.name()))
            .foreachBatch(
                (VoidFunction2<Dataset<Row>, Long>) (batch, id) -> table.append(collect(batch)))
            .start();
  }

  static Dataset<Row> messages(SparkSession spark, Topic topic) {
    return spark
        .readStream()
        .format("kafka")
        .option("kafka.bootstrap.servers", topic.bootstrapServers())
        // Kafka's default of 500 ms would stall each batch behind the last one's fetch.
        .option("kafka.fetch.max.wait.ms", "10")
        .option("subscribe", topic.name())
        .option("startingOffsets", "earliest")
        .load()
        .select("value");
  }

  /** Without {@code collectAsList}, which would plan a second query. */
  private static List<byte[]> collect(Dataset<Row> batch) {
    RDD<InternalRow> rows = batch.queryExecution().toRdd();
    var partitions =
        (byte[][][]) rows.context().runJob(rows, new Values(), ClassTag.apply(byte[][].class));
    return Stream.of(partitions).flatMap(Stream::of).toList();
  }

  /** A class and not a lambda, whose bytecode Spark would parse again for every job. */
  private static final class Values
      extends AbstractFunction2<TaskContext, scala.collection.Iterator<InternalRow>, byte[][]>
      implements Serializable {
    @Override
    public byte[][] apply(TaskContext context, scala.collection.Iterator<InternalRow> rows) {
      List<byte[]> values = new ArrayList<>();
      while (rows.hasNext()) {
        values.add(rows.next().getBinary(0));
      }
      return values.toArray(byte[][]::new);
    }
  }

  @Override
  public void close() throws TimeoutException {
    query.stop();
  }
}
