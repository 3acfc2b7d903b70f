package io.kelpline.cli.config;

import io.kelpline.core.ScratchFolder;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.core.options.ShellWord;
import io.kelpline.core.store.Location;
import io.kelpline.engine.commit.StoredOptions;
import io.kelpline.engine.commit.TableCopy;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.tables.TableOptions;
import io.kelpline.tables.catalog.Tables;
import java.io.IOException;
import java.util.List;

/**
 * The table that a command works on.
 *
 * @param pipeline its pipeline's name, or empty for a lone one
 * @param given the options before those that its checkpoint remembers
 * @param arguments the words that pick it in another command
 */
public record ChosenTable(
    String pipeline, Location table, Location checkpoint, Options given, List<String> arguments) {

  /** Throws the pipeline's problem, if it has one. */
  public static ChosenTable of(NamedPipeline pipeline) {
    PipelineSpec spec = pipeline.spec();
    return new ChosenTable(
        pipeline.name(), spec.table(), spec.checkpoint(), spec.options(), pipeline.arguments());
  }

  public TableCopy open(ScratchFolder scratch) throws IOException {
    Options options = table.isInCatalog() ? withHowItCommits() : given;
    return TableCopy.open(
        hadoop -> Tables.open(table, options, hadoop), checkpoint, given, scratch);
  }

  private Options withHowItCommits() throws IOException {
    Option<Boolean> atomic = TableOptions.ATOMIC_CATALOG;
    return StoredOptions.readIfIntact(Checkpoints.open(checkpoint, given))
        .map(stored -> stored.get(atomic.name()))
        .filter(stored -> !given.isSet(atomic))
        .map(stored -> given.with(atomic.name(), stored))
        .orElse(given);
  }

  /** A command on this table that can be pasted into a shell. */
  public String command(String name, String... more) {
    return ShellWord.command(name, arguments, more);
  }
}
