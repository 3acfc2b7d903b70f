package io.kelpline.notifier;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Which files wait for a marker: the value of the {@code completion} option. */
public final class CompletionModes {
  private enum Mode {
    AUTO,
    MARKER
  }

  /** Before any pipeline's rules are {@linkplain #joinedWith joined}. */
  public static final CompletionModes NONE = new CompletionModes(Map.of());

  // By folder below SOURCE, with a trailing slash. SOURCE itself is the empty text.
  private final Map<String, Mode> modes;

  private CompletionModes(Map<String, Mode> modes) {
    this.modes = modes;
  }

  static CompletionModes parse(String text) {
    Map<String, Mode> modes = new HashMap<>();
    for (String rule : Splitter.on(',').trimResults().split(text)) {
      // The last one, since a folder may be named key=value.
      int equals = rule.lastIndexOf('=');
      String folder = equals < 0 ? "" : folder(rule.substring(0, equals).strip());
      Mode mode = Mode.valueOf(rule.substring(equals + 1).strip().toUpperCase(Locale.ROOT));
      checkArgument(modes.put(folder, mode) == null);
    }
    modes.putIfAbsent("", Mode.AUTO);
    return new CompletionModes(modes);
  }

  // An absolute path or a glob would match nothing, and files would load before their marker.
  private static String folder(String text) {
    String folder = text.endsWith("/") ? text : text + "/";
    checkArgument(folder.matches("((?!\\.\\.?/)[^/*]+/)+"));
    return folder;
  }

  public boolean usesMarkers() {
    return modes.containsValue(Mode.MARKER);
  }

  public boolean needsMarker(String relativePath) {
    return usesMarkers() && modeOf(relativePath).equals(Optional.of(Mode.MARKER));
  }

  /** The rule of the deepest folder that holds the path decides. */
  private Optional<Mode> modeOf(String relativePath) {
    return modes.entrySet().stream()
        .filter(rule -> relativePath.startsWith(rule.getKey()))
        .max(Comparator.comparingInt(rule -> rule.getKey().length()))
        .map(Map.Entry::getValue);
  }

  /** The same rules for a pipeline whose SOURCE is a folder below this one. */
  public CompletionModes within(String folder) {
    String prefix = folder + "/";
    Map<String, Mode> inner = new HashMap<>(Map.of("", modeOf(prefix).orElse(Mode.AUTO)));
    modes.forEach(
        (ruled, mode) -> {
          if (ruled.startsWith(prefix)) {
            inner.put(ruled.substring(prefix.length()), mode);
          }
        });
    return new CompletionModes(inner);
  }

  /**
   * Adds the rules of a pipeline on a folder below SOURCE, or with the empty text on SOURCE. Empty
   * if they and these differ for any file.
   */
  public Optional<CompletionModes> joinedWith(String folder, CompletionModes own) {
    Map<String, Mode> moved = new HashMap<>();
    own.modes.forEach(
        (ruled, mode) -> moved.put(folder.isEmpty() ? ruled : folder + "/" + ruled, mode));
    var added = new CompletionModes(moved);
    Map<String, Mode> all = new HashMap<>(modes);
    all.putAll(moved);
    for (String ruled : all.keySet()) {
      Optional<Mode> before = modeOf(ruled);
      if (before.isPresent()
          && added.modeOf(ruled).filter(mode -> mode != before.get()).isPresent()) {
        return Optional.empty();
      }
    }
    return Optional.of(new CompletionModes(all));
  }

  /** As the option is written. */
  @Override
  public String toString() {
    if (!usesMarkers()) {
      return "auto";
    }
    return new TreeMap<>(modes)
        .entrySet().stream()
            .map(
                rule ->
                    rule.getKey().replaceFirst("/$", "=")
                        + rule.getValue().name().toLowerCase(Locale.ROOT))
            .collect(Collectors.joining(","));
  }
}
