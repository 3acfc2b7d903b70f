package io.kelpline.cli.config;

import io.kelpline.core.store.Location;
import io.kelpline.engine.spec.PipelineSpec;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a table's checkpoint is. */
public final class CheckpointFlag {
  @Option(
      names = "--checkpoint",
      paramLabel = "FOLDER",
      description = "Where the ledger is kept. Default: TABLE/_kelpline.")
  @Nullable String folder;

  public Location of(Location table, Config config) {
    return config
        .find("checkpoint", folder)
        .map(text -> Location.parse("The checkpoint", text))
        .orElseGet(() -> PipelineSpec.defaultCheckpoint(table));
  }
}
