package io.kelpline.tables.catalog;

import io.kelpline.core.store.Location;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableState;
import io.kelpline.tables.delta.DeltaInSpark;
import io.kelpline.tables.delta.DeltaSink;
import io.kelpline.tables.stage.StageSink;
import io.kelpline.tables.stage.Stages;
import io.kelpline.tables.storage.HadoopSettings;
import io.kelpline.tables.storage.IoCount;
import io.kelpline.tables.storage.IoCounters;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The way to a table, for loading and for SQL. */
public final class Tables {
  private Tables() {}

  /** Does no I/O, so the table need not exist. What the sink writes is counted as output. */
  public static TableSink open(Location table, Configuration hadoop, IoCounters output) {
    return open(table, hadoop, output::add);
  }

  /** For readers: nothing is counted. */
  public static TableSink open(Location table, Configuration hadoop) {
    return open(table, hadoop, count -> {});
  }

  private static TableSink open(Location table, Configuration hadoop, Consumer<IoCount> output) {
    return Stages.isStage(table)
        ? new StageSink(table, hadoop)
        : new DeltaSink(table, hadoop, output);
  }

  /** The names of the tables directly in a folder, which need not exist. */
  public static List<String> namesIn(Location folder, Configuration hadoop) throws IOException {
    Path path = HadoopSettings.path(folder);
    FileSystem files = path.getFileSystem(hadoop);
    List<String> names = new ArrayList<>();
    if (files.exists(path)) {
      for (FileStatus entry : files.listStatus(path)) {
        if (entry.isDirectory() && files.exists(new Path(entry.getPath(), "_delta_log"))) {
          names.add(entry.getPath().getName());
        }
      }
    }
    return names;
  }

  /** What a Spark session needs to read and write these tables. */
  public static Map<String, String> sparkSettings() {
    return DeltaInSpark.settings();
  }

  /** A version of a table for SQL, in a session that has {@link #sparkSettings}. */
  public static Dataset<Row> rows(SparkSession spark, Location table, TableState state) {
    return DeltaInSpark.rows(spark, table, state);
  }

  /** As {@link #rows}, but the table itself, which a statement can change. */
  public static Dataset<Row> liveRows(SparkSession spark, Location table) {
    return DeltaInSpark.liveRows(spark, table);
  }

  /**
   * Runs a statement that changes rows, beside a driver's commits. It acts on the rows that were
   * there when it began, and is run again if another commit rewrote them first.
   */
  public static <T> T change(Location table, Supplier<T> statement) {
    return DeltaInSpark.change(table, statement);
  }
}
