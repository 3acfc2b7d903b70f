package io.kelpline.source;

import io.kelpline.core.KelplineException;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** What Spark finds under the name {@code kelpline}. It makes one for each {@code load}. */
public final class KelplineProvider implements TableProvider, DataSourceRegister {
  private @Nullable Source inferred;

  @Override
  public String shortName() {
    return "kelpline";
  }

  @Override
  public boolean supportsExternalMetadata() {
    return true;
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    inferred = open(options.asCaseSensitiveMap(), Optional.empty());
    return inferred.schema().output();
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    return new SourceTable(inferred != null ? inferred : open(options, Optional.of(schema)));
  }

  private static Source open(Map<String, String> options, Optional<StructType> schema) {
    SparkSession spark = SparkSession.active();
    // For a session that was made before the jar was added.
    KelplineExtensions.registerFileSystem(spark.sparkContext());
    try {
      return Source.open(spark, options, schema);
    } catch (KelplineException e) {
      // PySpark shows this kind as a message, without Java's stack.
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }
}
