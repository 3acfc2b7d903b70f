package io.kelpline.shipping;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.cli.config.Config;
import io.kelpline.cli.config.HttpFlags;
import io.kelpline.cli.config.KafkaFlags;
import io.kelpline.cli.config.ListedPipelines;
import io.kelpline.cli.config.NamedPipeline;
import io.kelpline.cli.config.PipelineArguments;
import io.kelpline.cli.config.Pipelines;
import io.kelpline.core.options.Options;
import io.kelpline.engine.spec.PipelineSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** A rendered file, as {@code kelpline} reads and checks it before it connects to anything. */
final class ParsedConfig {
  @Mixin private final Config config = new Config();
  @Mixin private final PipelineArguments arguments = new PipelineArguments();
  @Mixin private final KafkaFlags kafka = new KafkaFlags();
  @Mixin private final HttpFlags http = new HttpFlags();
  private final Options options;

  ParsedConfig(Path folder, String text) throws IOException {
    Path file = Files.writeString(Files.createTempFile(folder, "", ".yaml"), text);
    new CommandLine(this).parseArgs("--config=" + file);
    options = config.load();
    assertThat(kafka.require(config, options).name()).isEqualTo("kelpline.files");
    assertThat(http.find(config, "off").orElseThrow()).hasToString("0.0.0.0:9470");
  }

  String option(String name) {
    return options.under(name).get("");
  }

  /** One of a file's {@code pipelines:}, or KEY/FOLDER. It throws that pipeline's problem. */
  NamedPipeline listed(String name) {
    return ListedPipelines.pick(listed(), name);
  }

  Pipelines listed() {
    return arguments.listed(config, options);
  }

  PipelineSpec pipeline() {
    return arguments.spec(config, options);
  }
}
