package io.kelpline.cli.command;

import io.kelpline.core.UsageException;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.filer.FilerOptions;
import io.kelpline.formats.FormatOptions;
import io.kelpline.tables.TableOptions;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Tells the options that go into a request from those that stay the command's own. */
final class RequestOptions {
  private static final List<String> OWN_PREFIXES = List.of("spark.hadoop.", TableOptions.CATALOG);

  /** How the command reaches the store and the table. Some are secrets. */
  private static final List<Option<?>> OWN =
      Stream.concat(
              FilerOptions.ALL.stream(),
              Stream.of(IngestOptions.OUTAGE_DEADLINE, TableOptions.ATOMIC_CATALOG))
          .toList();

  private static final List<Option<?>> FOR_FILES =
      Stream.concat(FormatOptions.FOR_ONE_FILE.stream(), Stream.of(IngestOptions.ON_CHANGE))
          .toList();

  private RequestOptions() {}

  /** The flags that hold for the request's files. It refuses one that can have no effect. */
  static Map<String, String> forFiles(
      Map<String, String> flags, String command, boolean readsFiles) {
    Map<String, String> forFiles = new TreeMap<>();
    flags.forEach(
        (name, value) -> {
          if (readsFiles && isAmong(FOR_FILES, name)) {
            forFiles.put(name, value);
          } else if (!isAmong(OWN, name) && OWN_PREFIXES.stream().noneMatch(name::startsWith)) {
            throw new UsageException(
                "-o %s can have no effect on %s: it is an option of the whole pipeline. %s"
                    .formatted(name, command, wayOut(name)));
          }
        });
    return forFiles;
  }

  private static String wayOut(String name) {
    String start = "Leave it out here, and give it to `kelpline run` or `ingest`.";
    return isAmong(List.of(FormatOptions.SCHEMA, FormatOptions.SCHEMA_HINTS), name)
        ? start + " `kelpline retype` changes the type of a column that exists."
        : start;
  }

  private static boolean isAmong(List<Option<?>> options, String name) {
    return options.stream().anyMatch(option -> option.name().equals(name));
  }

  /** What a command stands in for the pipeline with: that one's options, and its own. */
  static Options ofStandIn(Map<String, String> pipelines, Options command) {
    Map<String, String> all = new TreeMap<>(pipelines);
    OWN.forEach(option -> command.text(option).ifPresent(text -> all.put(option.name(), text)));
    for (String prefix : OWN_PREFIXES) {
      command.under(prefix).forEach((name, value) -> all.put(prefix + name, value));
    }
    return Options.of(all);
  }
}
