package io.kelpline.cli.command;

import io.kelpline.cli.config.CheckpointFlag;
import io.kelpline.cli.config.PipelineArguments;
import io.kelpline.cli.config.RememberedOptions;
import io.kelpline.cli.output.OutputFlag;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.engine.commit.TableCopy;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.tables.catalog.Tables;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command on a table, which works on its own copy and so also while the pipeline runs. */
abstract class TableCommand extends BaseCommand {
  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "TABLE",
      description = PipelineArguments.TABLE_HELP)
  @Nullable String table;

  @Mixin CheckpointFlag checkpoint = new CheckpointFlag();
  @Mixin OutputFlag output = new OutputFlag();

  @Override
  int run(Options given) throws Exception {
    try (ScratchFolder scratch = ScratchFolder.create();
        TableCopy copy = open(given, scratch)) {
      var options =
          RememberedOptions.read(copy.checkpoint(), copy.storage(), config, given, List.of());
      return run(copy, options.merged(), scratch);
    }
  }

  /** The options are those given, and the remembered ones that were left out. */
  abstract int run(TableCopy copy, Options options, ScratchFolder scratch) throws Exception;

  TableCopy open(Options options, ScratchFolder scratch) throws IOException {
    Location location = Location.parse("TABLE", config.require("table", table));
    return TableCopy.open(
        hadoop -> Tables.open(location, hadoop), checkpoint.of(location, config), options, scratch);
  }

  /** The pipeline that writes the table, as far as its checkpoint and these options tell. */
  static PipelineSpec pipeline(TableCopy copy, Options options) throws IOException {
    return new PipelineSpec(copy.source(), copy.table(), copy.checkpoint(), options);
  }
}
