package io.kelpline.cli.config;

import io.kelpline.core.UsageException;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.filer.FilerOptions;
import io.kelpline.notifier.CompletionModes;
import io.kelpline.notifier.NotifierOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The options of what a file's pipelines share: Spark, Kafka, the store and the notifier. The
 * notifier uses this class, so it must not need Spark.
 */
final class SharedOptions {
  private static final List<String> OF_THE_PROCESS =
      Stream.concat(
              Stream.concat(
                      FilerOptions.ALL.stream(),
                      Stream.of(NotifierOptions.QUIET_PERIOD, NotifierOptions.MAX_QUIET_WAIT))
                  .map(Option::name),
              Stream.of("ledgerCacheSize"))
          .toList();

  private final Options options;
  private final Map<String, UsageException> disagreements = new HashMap<>();

  /** The given options are the file's top-level ones, with the flags. */
  SharedOptions(Config config, Options given) {
    CompletionModes shared = CompletionModes.NONE;
    List<String> tableFolders = new ArrayList<>();
    for (PipelineEntry entry : config.entries()) {
      try {
        shared = withRulesOf(entry, config.layered(entry), shared);
        tableFolders.add(tableFolder(entry, Options.of(config.layered(entry))));
      } catch (UsageException e) {
        disagreements.put(entry.name(), e);
      }
    }
    // The filters are relative to each pipeline's folder, which applies them itself.
    options =
        given
            .without(NotifierOptions.PATH_GLOB_FILTER)
            .without(NotifierOptions.EXCLUDE)
            .without(NotifierOptions.MODIFIED_AFTER)
            .with(NotifierOptions.TABLE_FOLDERS.name(), String.join(",", tableFolders))
            .with(NotifierOptions.COMPLETION.name(), shared.toString());
  }

  private static String tableFolder(PipelineEntry entry, Options options) {
    String folder = entry.folder();
    if (!options.get(NotifierOptions.TABLE_PER_FOLDER)) {
      return folder;
    }
    return folder.isEmpty() ? "*" : folder + "/*";
  }

  private static CompletionModes withRulesOf(
      PipelineEntry entry, Map<String, String> options, CompletionModes shared) {
    String folder = entry.folder();
    return shared
        .joinedWith(folder, Options.of(options).get(NotifierOptions.COMPLETION))
        .orElseThrow(
            () ->
                new UsageException(
                    "Its completion differs from that of an earlier pipeline whose folder overlaps its own. They share the notices, so give the outer one the rule of the inner one too, as in completion=auto,FOLDER=marker."));
  }

  /** The pipelines whose rules the notifier cannot follow, and why. */
  Map<String, UsageException> leftOut() {
    return disagreements;
  }

  Options options() {
    return options;
  }

  /** Refuses a pipeline that wants something else of the shared parts than the others have. */
  void requireAgreement(PipelineEntry entry, Map<String, String> topLevel) {
    Map<String, String> top = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    top.putAll(topLevel);
    entry
        .options()
        .forEach(
            (name, value) -> {
              if (isOfTheProcess(OptionTable.canonical(name)) && !value.equals(top.get(name))) {
                throw new UsageException(
                    "%s holds for the whole process: move it to the top-level options."
                        .formatted(name));
              }
            });
    UsageException disagreement = disagreements.get(entry.name());
    if (disagreement != null) {
      throw disagreement;
    }
  }

  private static boolean isOfTheProcess(String name) {
    return OptionTable.isPassedThrough(name) || OF_THE_PROCESS.contains(name);
  }
}
