package io.kelpline.cli.config;

import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.engine.commit.FolderTablesRecord;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.notifier.NotifierOptions;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;

/** Finds the table that a command's arguments mean, or the pipelines that they leave open. */
public final class TableArguments {
  /** What the arguments come to. */
  public sealed interface Choice {}

  /** One table, which need not exist. It has no pipeline if it was named by its path alone. */
  public record One(ChosenTable table, Optional<NamedPipeline> pipeline) implements Choice {}

  /** Some of these may be folders of tables, or misconfigured. */
  public record Several(List<NamedPipeline> pipelines) implements Choice {}

  @Mixin CheckpointFlag checkpoint = new CheckpointFlag();
  @Mixin PipelineFlag pipeline = new PipelineFlag();

  /** {@code table} is the argument TABLE, if there is one. */
  public Choice resolve(@Nullable String table, Config config, Options given) {
    return config.hasPipelines() ? listed(table, config, given) : plain(table, config, given);
  }

  private Choice listed(@Nullable String table, Config config, Options given) {
    Pipelines all = ListedPipelines.of(config, fileSource(config), given);
    if (table != null && pipeline.name().isEmpty()) {
      return choice(withTable(Location.parseTable("TABLE", table), all));
    }
    checkpoint.refuseBesidePipelines(table);
    return pipeline
        .name()
        .map(name -> choice(ListedPipelines.pick(all, name)))
        .orElseGet(() -> new Several(all.all()));
  }

  /** A command that a message gave names TABLE, and may need the file for its secrets. */
  private static NamedPipeline withTable(Location table, Pipelines all) {
    List<NamedPipeline> sound =
        all.all().stream().filter(each -> each.problem().isEmpty()).toList();
    return sound.stream()
        .filter(each -> each.spec().table().equals(table))
        .findFirst()
        .or(
            () ->
                sound.stream()
                    .filter(each -> each.folders().isPresent())
                    .filter(each -> each.spec().table().equals(table.parent()))
                    .map(each -> each.folder(table.parent().relative(table.path())))
                    .findFirst())
        .orElseThrow(
            () ->
                new UsageException(
                    "None of the file's pipelines can write %s. Drop TABLE and pick one with --pipeline NAME, or drop -c."
                        .formatted(table)));
  }

  private Choice plain(@Nullable String table, Config config, Options given) {
    Location location =
        Checkpoints.stageOr(Location.parseTable("TABLE", config.require("table", table)), given);
    if (table != null
        && checkpoint.folder == null
        && pipeline.name().isEmpty()
        && sourceOfTablesInFile(location.parent(), config, given).isPresent()) {
      // The file's globs are relative to the SOURCE of all its tables.
      var all = (Several) plain(null, config, given);
      return choice(all.pipelines().get(0).folder(location.parent().relative(location.path())));
    }
    Location folder = checkpoint.of(location, config);
    List<String> words = CheckpointFlag.words(location, folder, config);
    CheckpointStorage storage = Checkpoints.open(folder, given);
    Optional<Location> source =
        sourceOfTables(storage, folder).or(() -> sourceOfTablesInFile(location, config, given));
    if (source.isEmpty()) {
      if (pipeline.name().isPresent()) {
        throw new UsageException(
            "--pipeline has nothing to choose from: no start with tablePerFolder has used the checkpoint %s. Drop --pipeline, or check TABLE and --checkpoint."
                .formatted(folder));
      }
      Options own = given.without(NotifierOptions.TABLE_PER_FOLDER);
      return new One(new ChosenTable("", location, folder, own, words), Optional.empty());
    }
    Options options =
        RememberedOptions.read(folder, storage, config, given, List.of())
            .merged()
            .with(NotifierOptions.TABLE_PER_FOLDER.name(), "true");
    var whole =
        NamedPipeline.lone(new PipelineSpec(source.get(), location, folder, options), words);
    return choice(pipeline.name().map(whole::folder).orElse(whole));
  }

  private static Optional<Location> sourceOfTables(CheckpointStorage storage, Location folder) {
    try {
      return FolderTablesRecord.source(storage);
    } catch (IOException e) {
      throw new KelplineException(
          "Cannot read the checkpoint %s: %s.".formatted(folder, Outages.describe(e)), e);
    }
  }

  private static Optional<Location> sourceOfTablesInFile(
      Location table, Config config, Options given) {
    return config
        .find("table", null)
        .filter(text -> given.get(NotifierOptions.TABLE_PER_FOLDER))
        .filter(text -> Location.parseTable("TABLE", text).equals(table))
        .map(text -> fileSource(config));
  }

  // A command on a table also works where a local SOURCE is not mounted.
  private static Location fileSource(Config config) {
    String text =
        config
            .find("source", null)
            .orElseThrow(() -> new UsageException("The file needs `source:` for this command."));
    return text.startsWith("seaweedfs:")
        ? Location.parseSource(text)
        : Location.parse("SOURCE", text);
  }

  private static Choice choice(NamedPipeline picked) {
    return picked.folders().isPresent()
        ? new Several(List.of(picked))
        : new One(ChosenTable.of(picked), Optional.of(picked));
  }
}
