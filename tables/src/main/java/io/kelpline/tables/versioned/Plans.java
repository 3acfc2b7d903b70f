package io.kelpline.tables.versioned;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Spark's way from a plan to its rows, which its public API lacks. */
public final class Plans {

  private Plans() {}

  /** A command runs at once. */
  @CanIgnoreReturnValue
  public static Dataset<Row> run(SparkSession spark, LogicalPlan plan) {
    return org.apache.spark.sql.classic.Dataset.ofRows(
        (org.apache.spark.sql.classic.SparkSession) spark, plan);
  }
}
