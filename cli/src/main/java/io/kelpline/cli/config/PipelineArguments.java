package io.kelpline.cli.config;

import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.engine.spec.PipelineSpec;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The arguments that describe a whole pipeline. */
public final class PipelineArguments {
  public static final String SOURCE_HELP = "seaweedfs://host:8888/path, or a local folder.";
  public static final String TABLE_HELP =
      "A local path, seaweedfs://host:8888/path, s3a://bucket/path or iceberg:NAMESPACE.NAME.";

  @Parameters(index = "0", arity = "0..1", paramLabel = "SOURCE", description = SOURCE_HELP)
  @Nullable String source;

  @Parameters(index = "1", arity = "0..1", paramLabel = "TABLE", description = TABLE_HELP)
  @Nullable String table;

  @Mixin CheckpointFlag checkpoint = new CheckpointFlag();

  /** For a file with {@code pipelines:}. */
  public Pipelines listed(Config config, Options given) {
    checkpoint.refuseBesidePipelines(table);
    return ListedPipelines.of(
        config, Location.parseSource(config.require("source", source)), given);
  }

  /** For any other file, or none. */
  public PipelineSpec spec(Config config, Options options) {
    String sourceText = config.require("source", source);
    Location location = Location.parseTable("TABLE", config.require("table", table));
    return new PipelineSpec(
        Location.parseSource(sourceText), location, checkpoint.of(location, config), options);
  }
}
