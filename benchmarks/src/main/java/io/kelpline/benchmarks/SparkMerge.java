package io.kelpline.benchmarks;

import io.kelpline.tables.RowKeys;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;

/**
 * The peer for keys: the tuned file source, and a Delta MERGE for each batch. It forgets deleted
 * keys, which spares it work.
 */
final class SparkMerge implements AutoCloseable {
  private static final int MOST_LISTED_KEYS = 10_000;

  private final SparkSession spark;
  private final ChangeFiles.Keys keys;
  private final String table;

  SparkMerge(ChangeFiles.Keys keys, Path table) {
    this.keys = keys;
    this.table = "delta.`" + table + "`";
    spark =
        DeltaSession.builder(Path.of(table + ".warehouse"))
            // The batch is kept in memory already.
            .config("spark.databricks.delta.merge.materializeSource", "none")
            .config("spark.sql.join.preferSortMergeJoin", false)
            .config("spark.sql.files.maxRecordsPerFile", RowKeys.ROWS_IN_A_FILE)
            .getOrCreate();
  }

  SparkSession spark() {
    return spark;
  }

  /** In files as small as Kelpline's, and in the snapshot's order. */
  void create(Path snapshot, boolean deletionVectors) {
    spark
        .read()
        .schema(keys.schema())
        .json(snapshot.toString())
        .createOrReplaceTempView("snapshot");
    spark.sql(
        "CREATE TABLE %s USING delta TBLPROPERTIES ('delta.enableDeletionVectors' = '%s', 'delta.checkpointInterval' = '100') AS SELECT * FROM snapshot"
            .formatted(table, deletionVectors));
  }

  StreamingQuery start(Path source, Path checkpoint) throws TimeoutException {
    return spark
        .readStream()
        .schema(keys.schema())
        .json(source.toString())
        .writeStream()
        .foreachBatch((VoidFunction2<Dataset<Row>, Long>) (batch, id) -> merge(batch))
        .trigger(Trigger.ProcessingTime(0))
        .option("checkpointLocation", checkpoint.toString())
        .start();
  }

  private void merge(Dataset<Row> batch) {
    SparkSession session = batch.sparkSession();
    batch.createOrReplaceTempView("batch");
    Dataset<Row> latest =
        session
            .sql(
                "SELECT last.* FROM (SELECT max_by(struct(*), seq) AS last FROM batch GROUP BY id)")
            .localCheckpoint();
    List<Row> ids = latest.select("id").takeAsList(MOST_LISTED_KEYS + 1);
    boolean isSmall = ids.size() <= MOST_LISTED_KEYS;
    latest.hint(isSmall ? "broadcast" : "shuffle_hash").createOrReplaceTempView("changes");
    // As literals, the keys let Delta skip files, and Spark drop rows before it shuffles them.
    String listed =
        ids.stream()
            .map(id -> Literal$.MODULE$.apply(id.get(0)).sql())
            .collect(Collectors.joining(",", "AND t.id IN (", ")"));
    session.sql(
        """
        MERGE INTO %s t USING changes s ON t.id = s.id %s
        WHEN MATCHED AND s.seq >= t.seq AND s.op = 'D' THEN DELETE
        WHEN MATCHED AND s.seq >= t.seq THEN UPDATE SET *
        WHEN NOT MATCHED AND s.op <> 'D' THEN INSERT *"""
            .formatted(table, isSmall ? listed : ""));
  }

  @Override
  public void close() {
    spark.stop();
  }
}
