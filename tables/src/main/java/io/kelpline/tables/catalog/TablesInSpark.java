package io.kelpline.tables.catalog;

import io.kelpline.core.KelplineException;
import io.kelpline.core.store.Location;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableState;
import io.kelpline.tables.delta.DeltaInSpark;
import io.kelpline.tables.iceberg.IcebergInSpark;
import io.kelpline.tables.versioned.ListedFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tables of any format in a Spark session, for SQL. */
public final class TablesInSpark {

  private static final Logger LOG = LoggerFactory.getLogger(TablesInSpark.class);
  private static final int MOST_TRIES = 10;

  // Spark looks each of them up, one after another. With more, the log is quicker.
  private static final int MOST_LOCAL_FILES_WITHOUT_LOG = 500;
  private static final int MOST_REMOTE_FILES_WITHOUT_LOG = 32;

  private TablesInSpark() {}

  /** What a session needs to read and write them. */
  public static Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>(DeltaInSpark.settings());
    settings.put(
        "spark.sql.sources.parallelPartitionDiscovery.threshold",
        Integer.toString(MOST_LOCAL_FILES_WITHOUT_LOG));
    return settings;
  }

  /** A version of a table, in a session that has the {@link #settings}. */
  public static Dataset<Row> rows(SparkSession spark, Location table, TableState state) {
    return IcebergInSpark.has(state)
        ? IcebergInSpark.rows(spark, state)
        : DeltaInSpark.rows(spark, table, state);
  }

  /**
   * The same for one query. Delta's connector takes seconds to replay a log in a new process, which
   * a small and plain table can do without.
   */
  public static Dataset<Row> rowsToQuery(SparkSession spark, Location table, TableState state)
      throws IOException {
    TableLayout layout = state.layout();
    if (IcebergInSpark.has(state) || layout.mapsColumns() || !layout.partitionColumns().isEmpty()) {
      return rows(spark, table, state);
    }
    int most = table.isLocal() ? MOST_LOCAL_FILES_WITHOUT_LOG : MOST_REMOTE_FILES_WITHOUT_LOG;
    List<ListedFile> files = new ArrayList<>();
    state.forEachFile(
        file -> {
          if (files.size() <= most) {
            files.add((ListedFile) file);
          }
        });
    if (files.isEmpty()
        || files.size() > most
        || files.stream()
            .anyMatch(live -> live.hasDeletedRows() || !DataFile.isOwn(live.file().path()))) {
      return rows(spark, table, state);
    }
    return spark
        .read()
        .schema(layout.schema())
        .option(DataSource.GLOB_PATHS_KEY(), false)
        .parquet(
            files.stream().map(live -> live.file().in(table).toString()).toArray(String[]::new));
  }

  /**
   * Runs a statement that changes rows, beside a driver's commits. It acts on the rows that were
   * there when it began, and is run again if another commit rewrote them first.
   *
   * @param name what the statement calls the table
   * @return the numbers of rows that it affected
   */
  public static Dataset<Row> change(
      SparkSession spark, Location table, TableState state, String name, LogicalPlan statement) {
    for (int tries = 1; ; tries++) {
      Optional<Dataset<Row>> affected =
          IcebergInSpark.has(state)
              ? IcebergInSpark.tryChange(spark, state, name, statement)
              : DeltaInSpark.tryChange(spark, table, name, statement);
      if (affected.isPresent()) {
        return affected.get();
      }
      if (tries == MOST_TRIES) {
        throw new KelplineException(
            "Nothing was changed: %d times, another commit to %s rewrote the same data files or changed the schema first, or more than maxSnapshots commits came meanwhile. Leave out the newest rows with a condition on _ingested_at, or stop the pipeline meanwhile."
                .formatted(MOST_TRIES, table));
      }
      LOG.info("Another commit rewrote the same data files or changed the schema. Trying again.");
    }
  }
}
