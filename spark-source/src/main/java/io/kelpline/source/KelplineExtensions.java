package io.kelpline.source;

import io.kelpline.hadoop.SeaweedFileSystem;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.Option;
import scala.runtime.BoxedUnit;

/** What the jar adds to each new session by being there. */
public final class KelplineExtensions implements SparkSessionExtensionsProvider {

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    // Hadoop has looked for file systems before Spark adds a job's jars.
    Option<SparkContext> context = SparkContext$.MODULE$.getActive();
    if (context.isDefined()) {
      registerFileSystem(context.get());
    }
    extensions.injectPostHocResolutionRule(session -> new OptionHiding());
    extensions.injectPreCBORule(session -> new ColumnPruning());
    return BoxedUnit.UNIT;
  }

  static void registerFileSystem(SparkContext context) {
    SeaweedFileSystem.register(context.hadoopConfiguration());
  }
}
