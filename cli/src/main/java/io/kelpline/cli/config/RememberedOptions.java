package io.kelpline.cli.config;

import com.google.common.collect.Maps;
import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.engine.commit.StoredOptions;
import java.io.IOException;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a checkpoint remembers, beside what one command was given.
 *
 * @param stored the last start's options, if it stored any
 * @param used those of them that fill in for options left out
 */
public record RememberedOptions(
    Options given, Optional<Map<String, String>> stored, Map<String, String> used) {

  /** With a YAML file none is used. Nor is one that is reset, by its canonical name. */
  public static RememberedOptions read(
      Location checkpoint,
      CheckpointStorage storage,
      Config config,
      Options given,
      Collection<String> resets) {
    try {
      if (config.hasFile()) {
        return new RememberedOptions(given, StoredOptions.readIfIntact(storage), Map.of());
      }
      Optional<Map<String, String>> stored = StoredOptions.read(storage);
      Map<String, String> used = new TreeMap<>(stored.orElse(Map.of()));
      used.keySet().removeAll(StoredOptions.partOf(given).keySet());
      resets.forEach(used::remove);
      used.forEach(RememberedOptions::requireValid);
      return new RememberedOptions(given, stored, used);
    } catch (IOException e) {
      throw new KelplineException(
          "Cannot read the checkpoint %s: %s.".formatted(checkpoint, Outages.describe(e)), e);
    }
  }

  private static void requireValid(String name, String value) {
    if (isMark(name)) {
      return;
    }
    try {
      var unused = OptionTable.named(name).parse(value);
    } catch (UsageException e) {
      throw new UsageException(
          "%s That value is remembered: start with another, or with --reset %s."
              .formatted(e.getMessage(), name));
    }
  }

  /** Without those that no user can set or reset. */
  public static Map<String, String> shown(Map<String, String> remembered) {
    return Maps.filterKeys(remembered, name -> !isMark(name));
  }

  private static boolean isMark(String name) {
    return StoredOptions.MARKS.stream().anyMatch(mark -> mark.name().equals(name));
  }

  /** The options that count. */
  public Options merged() {
    return given.with(used);
  }
}
