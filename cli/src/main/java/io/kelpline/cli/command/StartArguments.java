package io.kelpline.cli.command;

import io.kelpline.cli.config.Config;
import io.kelpline.cli.config.IneffectiveOptions;
import io.kelpline.cli.config.PipelineArguments;
import io.kelpline.cli.config.RememberedOptions;
import io.kelpline.cli.config.ResetFlag;
import io.kelpline.cli.service.Preflight;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.options.Options;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.tables.storage.CountedStorage;
import io.kelpline.tables.storage.HadoopSettings;
import java.util.List;
import picocli.CommandLine.Mixin;

/** The arguments of a start, or of its dry run, joined with what the checkpoint remembers. */
final class StartArguments {
  /** A pipeline with the options that count, and where they came from. */
  record Start(PipelineSpec pipeline, RememberedOptions options) {}

  @Mixin PipelineArguments arguments = new PipelineArguments();
  @Mixin ResetFlag reset = new ResetFlag();

  Start resolve(Config config, Options given) {
    List<String> resets = reset.names(config, given);
    PipelineSpec asGiven = arguments.spec(config, given);
    Preflight.writable(asGiven);
    var storage = new CountedStorage(asGiven.checkpoint(), HadoopSettings.of(given), new Metrics());
    var options = RememberedOptions.read(asGiven.checkpoint(), storage, config, given, resets);
    IneffectiveOptions.refuse(options);
    return new Start(asGiven.with(options.merged()), options);
  }
}
