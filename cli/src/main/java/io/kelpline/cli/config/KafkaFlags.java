package io.kelpline.cli.config;

import io.kelpline.core.UsageException;
import io.kelpline.core.options.Options;
import io.kelpline.notifier.Topic;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which Kafka, and which topic. */
public final class KafkaFlags {
  @Option(
      names = "--kafka",
      paramLabel = "HOSTS",
      description = "Kafka's host:port, or several with commas.")
  @Nullable String hosts;

  @Option(
      names = "--topic",
      paramLabel = "NAME",
      description = "The topic of notices. Default: kelpline.files.")
  @Nullable String name;

  public Optional<Topic> find(Config config, Options options) {
    return config.find("kafka", hosts).map(servers -> at(servers, config, options));
  }

  public Topic require(Config config, Options options) {
    return find(config, options)
        .orElseThrow(
            () ->
                new UsageException(
                    "--kafka HOSTS is missing. Only `kelpline run` can start a Kafka of its own."));
  }

  public Topic at(String servers, Config config, Options options) {
    return new Topic(servers, config.find("topic", name).orElse(Topic.DEFAULT_NAME), options);
  }
}
