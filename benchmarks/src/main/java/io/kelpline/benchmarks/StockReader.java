package io.kelpline.benchmarks;

import io.kelpline.notifier.Topic;
import java.nio.file.Path;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;

/** A peer with nothing of Kelpline's: Spark's Kafka source into Delta's own sink. */
final class StockReader implements FloorBenchmark.Reader {
  private final StreamingQuery query;

  StockReader(Kelpline kelpline, Topic topic, Path table) throws TimeoutException {
    SparkSession spark = DeltaSession.builder(kelpline.scratch("warehouse")).getOrCreate();
    // As seldom as Kelpline writes a checkpoint of the log.
    spark.sql(
        "CREATE TABLE delta.`%s` (%s) USING delta TBLPROPERTIES ('delta.checkpointInterval' = '100')"
            .formatted(table, Events.SCHEMA));
    query =
        MicroBatchReader.messages(spark, topic)
            .selectExpr("explode(split(rtrim('\\n', string(value)), '\\n')) AS line")
            .selectExpr("inline(array(from_json(line, '%s')))".formatted(Events.SCHEMA))
            .writeStream()
            .format("delta")
            .option("checkpointLocation", "file:" + kelpline.scratch("query-" + topic.name()))
            .start(table.toString());
  }

  @Override
  public void close() throws TimeoutException {
    query.stop();
  }
}
