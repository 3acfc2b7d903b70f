package io.kelpline.cli.config;

import io.kelpline.core.UsageException;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.engine.commit.StoredOptions;
import java.util.ArrayList;
import java.util.List;

/** The remembered options that a start returns to their defaults. */
public final class ResetFlag {
  @picocli.CommandLine.Option(
      names = "--reset",
      paramLabel = "NAME",
      description = "Returns an option that an earlier start set to its default.")
  List<String> names = new ArrayList<>();

  /** Their canonical names. Refuses a reset that can have no effect. */
  public List<String> names(Config config, Options given) {
    return names.stream().map(name -> checked(name, config, given)).toList();
  }

  private static String checked(String name, Config config, Options given) {
    Option<?> option = OptionTable.find(name).filter(StoredOptions::remembers).orElse(null);
    if (option == null) {
      throw new UsageException(
          "%s is never remembered, so there is nothing to reset: just leave it out."
              .formatted(OptionTable.canonical(name)));
    }
    if (config.hasFile()) {
      throw new UsageException(
          "With a YAML file nothing is remembered: drop --reset, and take %s out of the file."
              .formatted(option.name()));
    }
    if (given.isSet(option)) {
      throw new UsageException(
          "%s is both set with -o and reset: drop one of them.".formatted(option.name()));
    }
    return option.name();
  }
}
