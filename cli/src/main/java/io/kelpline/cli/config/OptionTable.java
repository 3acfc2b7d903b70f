package io.kelpline.cli.config;

import io.kelpline.checkpoint.CheckpointOptions;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.engine.spec.OptionNames;
import io.kelpline.filer.FilerOptions;
import io.kelpline.formats.FormatOptions;
import io.kelpline.notifier.NotifierOptions;
import io.kelpline.tables.TableOptions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Every option there is. It feeds the checks of the command line and YAML, and the reference. */
public final class OptionTable {
  private static final List<String> PASSED_THROUGH =
      List.of("kafka.", "spark.", TableOptions.CATALOG);

  private OptionTable() {}

  private static List<Option<?>> ofNotifier() {
    return Stream.concat(NotifierOptions.ALL.stream(), FilerOptions.ALL.stream()).toList();
  }

  /** By the heading under which the reference lists them. */
  public static Map<String, List<Option<?>>> groups() {
    Map<String, List<Option<?>>> groups = new LinkedHashMap<>();
    groups.put("Which files, and when", NotifierOptions.ALL);
    groups.put("Reading files", FormatOptions.ALL);
    groups.put("The job and its table", IngestOptions.ALL);
    groups.put("The checkpoint", CheckpointOptions.ALL);
    groups.put("SeaweedFS", FilerOptions.ALL);
    return groups;
  }

  /** Refuses an unknown name or a bad value. */
  static Options checked(Map<String, String> given) {
    given.forEach(
        (name, value) -> {
          if (name.equalsIgnoreCase("kafka.bootstrap.servers")) {
            throw new UsageException(
                "%s has no effect: name the brokers with --kafka HOSTS, or as `kafka:` in the YAML file."
                    .formatted(name));
          }
          if (!isPassedThrough(name)) {
            var unused = named(name).parse(value);
          }
        });
    return Options.of(given);
  }

  static boolean isPassedThrough(String name) {
    return PASSED_THROUGH.stream().anyMatch(name::startsWith);
  }

  /** A name as the reference spells it. Refuses an unknown one. */
  static String canonical(String name) {
    return isPassedThrough(name) ? name : named(name).name();
  }

  // The notifier's own come first, as the others need Spark on the classpath.
  static Optional<Option<?>> find(String name) {
    return findIn(ofNotifier(), name).or(() -> findIn(all(), name));
  }

  static Option<?> named(String name) {
    return find(name)
        .orElseThrow(
            () ->
                new UsageException(
                    "There is no option %s. Did you mean %s? `kelpline options` lists them."
                        .formatted(
                            name,
                            OptionNames.nearest(name, all().stream().map(Option::name).toList()))));
  }

  private static List<Option<?>> all() {
    return groups().values().stream().flatMap(List::stream).toList();
  }

  private static Optional<Option<?>> findIn(List<Option<?>> options, String name) {
    return options.stream().filter(option -> option.name().equalsIgnoreCase(name)).findFirst();
  }
}
