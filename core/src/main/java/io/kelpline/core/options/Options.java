package io.kelpline.core.options;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the user set. Names ignore case, as in Spark. It can hold secrets: never log or store it.
 */
public final class Options implements Serializable {
  private static final long serialVersionUID = 1;

  private final TreeMap<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private Options(Map<String, String> values) {
    this.values.putAll(values);
  }

  public static Options of(Map<String, String> values) {
    return new Options(values);
  }

  public static Options defaults() {
    return of(Map.of());
  }

  public Options with(String name, String value) {
    return with(Map.of(name, value));
  }

  /** These options, with others laid over them. */
  public Options with(Map<String, String> others) {
    Options changed = of(values);
    changed.values.putAll(others);
    return changed;
  }

  public Options without(Option<?> option) {
    Options changed = of(values);
    changed.values.remove(option.name());
    return changed;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Options options && values.equals(options.values);
  }

  @Override
  public int hashCode() {
    // The names' hashes would tell letter cases apart.
    return List.copyOf(values.values()).hashCode();
  }

  /** The value of an option that has a default. It is parsed on each call. */
  public <T> T get(Option<T> option) {
    return find(option).orElseThrow();
  }

  /** The user's value, else the default, if there is one. */
  public <T> Optional<T> find(Option<T> option) {
    String text = values.get(option.name());
    return text == null ? option.defaultValue() : Optional.of(option.parse(text));
  }

  /** The user's value as it was written. */
  public Optional<String> text(Option<?> option) {
    return Optional.ofNullable(values.get(option.name()));
  }

  public boolean isSet(Option<?> option) {
    return values.containsKey(option.name());
  }

  /** The settings whose names start with a prefix such as {@code kafka.}, without that prefix. */
  public Map<String, String> under(String prefix) {
    Map<String, String> found = new TreeMap<>();
    values.forEach(
        (name, value) -> {
          if (name.regionMatches(true, 0, prefix, 0, prefix.length())) {
            found.put(name.substring(prefix.length()), value);
          }
        });
    return found;
  }

  @Override
  public String toString() {
    return "Options" + values.keySet();
  }
}
