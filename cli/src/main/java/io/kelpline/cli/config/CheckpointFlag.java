package io.kelpline.cli.config;

import io.kelpline.core.UsageException;
import io.kelpline.core.store.Location;
import io.kelpline.engine.spec.PipelineSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a table's checkpoint is. */
public final class CheckpointFlag {
  @Option(
      names = "--checkpoint",
      paramLabel = "FOLDER",
      description =
          "Where the ledger is kept. Default: TABLE/_kelpline. A table in a catalog has none.")
  @Nullable String folder;

  /** Refuses a table or checkpoint beside a file that gives each pipeline its own. */
  public void refuseBesidePipelines(@Nullable String table) {
    if (table != null || folder != null) {
      throw new UsageException(
          "The file gives each of its pipelines a table and a checkpoint: drop TABLE and --checkpoint, and pick one with --pipeline NAME.");
    }
  }

  /** The words that name a table in another command. */
  public static List<String> words(Location table, Location checkpoint, Config config) {
    return Stream.concat(words(table, checkpoint).stream(), config.fileArguments().stream())
        .toList();
  }

  /** The same without a configuration file. */
  public static List<String> words(Location table, Location checkpoint) {
    List<String> words = new ArrayList<>(List.of(table.toString()));
    if (!checkpoint.equals(PipelineSpec.defaultCheckpoint(table))) {
      words.addAll(List.of("--checkpoint", checkpoint.toString()));
    }
    return words;
  }

  public Location of(Location table, Config config) {
    return config
        .find("checkpoint", folder)
        .map(text -> Location.parse("The checkpoint", text))
        .orElseGet(() -> PipelineSpec.requireDefaultCheckpoint(table));
  }
}
