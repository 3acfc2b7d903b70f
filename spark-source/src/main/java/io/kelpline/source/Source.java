package io.kelpline.source;

import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.UsageException;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.engine.spec.Preflight;
import io.kelpline.notifier.Topic;
import io.kelpline.tables.stage.Stages;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.StructType;

/**
 * One {@code load}: a folder with its options and its schema. Any number of queries may start from
 * it, each with a checkpoint of its own.
 *
 * @param loadedAt files from before then are the existing ones. A query's start returns before
 *     Spark tells its sources
 */
record Source(SparkSession spark, SourceOptions options, SourceSchema schema, Instant loadedAt) {

  /** Refuses at once what can be told without a checkpoint. */
  static Source open(SparkSession spark, Map<String, String> given, Optional<StructType> declared) {
    Instant now = Instant.now();
    ZoneId zone = DateTimeUtils.getZoneId(spark.sessionState().conf().sessionLocalTimeZone());
    var options = SourceOptions.of(given, declared, spark.sessionState().newHadoopConf(), zone);
    Location folder = options.folder();
    try (FileStore store = PipelineSpec.openStore(folder, options.engine())) {
      Preflight.source(store);
      Preflight.noGlob(folder, options.engine());
      requireTopic(options);
      SourceOptions all = SourceSchema.withFolderColumns(options, store);
      return new Source(spark, all, SourceSchema.of(all, declared, store), now);
    } catch (IOException e) {
      throw new KelplineException("Cannot open %s: %s.".formatted(folder, Outages.describe(e)), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Stopped while looking at " + folder);
    }
  }

  /** Under a mistyped name, only the hourly scans would find files. */
  private static void requireTopic(SourceOptions options) throws IOException {
    try (Topic topic = options.newTopic().orElse(null)) {
      if (topic != null && !topic.exists()) {
        throw new UsageException(
            "Kafka at %s has no topic %s. Start `kelpline notify` first, or name its topic in the option topic. Without kafka.bootstrap.servers, the query follows the store itself."
                .formatted(topic.bootstrapServers(), topic.name()));
      }
    }
  }

  /** With its stage in the folder that Spark gives it, which is CHECKPOINT/sources/N. */
  PipelineSpec pipelineIn(Location own) {
    Location stage = Stages.of(own);
    var spec =
        new PipelineSpec(
            options.folder(), stage, PipelineSpec.defaultCheckpoint(stage), options.engine());
    Location checkpoint = own.parent().parent();
    if (checkpoint
        .child("offsets/0")
        .possiblePathIn(options.folder())
        .filter(spec.filter()::accepts)
        .isPresent()) {
      throw new UsageException(
          "The checkpoint %s is inside SOURCE, where its files would be read as data. Move it out, or start its folder's name with _."
              .formatted(checkpoint));
    }
    return spec;
  }

  @Override
  public String toString() {
    return "Kelpline[%s]".formatted(options.folder());
  }
}
